// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// LIME, the container of ILDG and SciDAC files: records of a 144-byte header and a payload that is
// padded to 8 bytes.

#include <tercet/io/detail/input_file.hpp>

namespace tercet::io {

/// One record of a file.
struct LimeRecord {
  std::string type;
  std::int64_t offset = 0; ///< Of the payload.
  std::int64_t size = 0;

  /// Where the next record starts.
  [[nodiscard]] std::int64_t end() const { return offset + (size + 7) / 8 * 8; }
};

/// Whether a file starts with LIME's magic number.
bool is_lime(const detail::InputFile& file);

/// The record that starts at a byte. Its payload lies within the file.
LimeRecord read_lime_record(const detail::InputFile& file, std::int64_t start);

/// The flags of the first record of a message, and of its last.
inline constexpr unsigned lime_begins = 0x8000;
inline constexpr unsigned lime_ends = 0x4000;

/// What precedes a payload of `size` bytes.
std::string lime_record_header(std::string_view type, std::int64_t size, unsigned flags = 0);

/// A whole record that holds a text.
std::string lime_text_record(std::string_view type, std::string text, unsigned flags = 0);

} // namespace tercet::io
