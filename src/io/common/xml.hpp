// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The short XML texts that describe binary data.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tercet::io {

/// Names of elements, each with its text.
using XmlElements = std::vector<std::pair<std::string, std::string>>;

/// The elements of a text, whatever their depth. Names are in lower case, without a namespace.
class Xml {
public:
  /// Reads up to the first NUL. Files in use have broken attributes and stray '<' in their text, so
  /// of an ill-formed text it keeps what it can. `name` starts each message.
  Xml(std::string name, std::string_view text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_well_formed() const { return well_formed_; }

  /// The text of the first element of a name, in lower case and without blanks at its ends.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view element) const;

  /// The same, but empty if there is no such element.
  [[nodiscard]] std::string_view operator[](std::string_view element) const {
    return find(element).value_or("");
  }

  /// The texts of the elements that directly follow the first `parent` and are called `child`.
  [[nodiscard]] std::vector<std::string_view> list(std::string_view parent,
                                                   std::string_view child) const;

  /// Whether any text, inside an element or not, holds these lower-case words.
  [[nodiscard]] bool mentions(std::string_view words) const;

  /// The integer in an element, which must lie in a range.
  [[nodiscard]] std::int64_t integer(std::string_view element, std::int64_t low = 1,
                                     std::int64_t high = 1 << 20) const;

  /// Throws "name: <element>: expected ..., got <its text>".
  [[noreturn]] void refuse(std::string_view element, std::string_view expected) const;

private:
  std::string name_;
  XmlElements elements_; // in the order of the text; the first is the text outside all others
  bool well_formed_ = false;
};

/// One line of XML: an element with these children, whose texts are escaped, and perhaps a
/// namespace.
std::string format_xml(const std::string& root, const XmlElements& children,
                       const std::string& xmlns = "");

} // namespace tercet::io
