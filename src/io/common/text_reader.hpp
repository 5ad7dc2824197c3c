// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/error.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::io {

/// `text` without blanks at either end.
std::string_view trim(std::string_view text);

/// `text` with its ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// The runs of characters between separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t");

/// The finite number that is all of `text`, blanks aside. Fortran's D marks an exponent too.
std::optional<double> to_real(std::string_view text);

/// The integer that is all of `text`, blanks aside.
std::optional<std::int64_t> to_integer(std::string_view text);

/// Walks through the lines of a text, and names the file and line in errors. Lines end in LF, CRLF
/// or CR, and a UTF-8 byte-order mark is dropped. A copy of a reader looks ahead.
class TextReader {
public:
  /// Keeps views of both arguments.
  TextReader(std::string_view name, std::string_view text);

  /// The next line, or nothing at the end of the text.
  std::optional<std::string_view> next_line();

  /// The next line that is not blank, or nothing at the end of the text.
  std::optional<std::string_view> next_filled_line();

  /// The number in `field`, which is `what` in the error if it holds none.
  [[nodiscard]] double real(std::string_view field, std::string_view what) const;

  /// The coordinates in three fields of `width` columns, from column `start` (counted from 0).
  [[nodiscard]] std::array<double, 3> point_in_columns(std::size_t start, std::size_t width) const;

  /// The coordinates in a line that has lost its columns: three words, from the first with a
  /// decimal point that follows a serial number.
  [[nodiscard]] std::array<double, 3> point_in_words() const;

  /// Throws if the text seems to be cut within the last of these numbers: it ends there, without a
  /// line end, and with fewer decimals than all the others share.
  void require_whole_last(const std::vector<std::string_view>& numbers) const;

  /// Throws "name:line: expected <parts>, got <the current line>".
  template <class... Parts>
  [[noreturn]] void expected(const Parts&... parts) const {
    fail(name_, ':', number_, ": expected ", parts..., ", got ", current_text());
  }

private:
  [[nodiscard]] std::string current_text() const;

  std::string_view name_;
  std::string_view rest_;
  const char* end_;
  std::optional<std::string_view> line_;
  std::int64_t number_ = 0;
};

} // namespace tercet::io
