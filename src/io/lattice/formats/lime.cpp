// SPDX-License-Identifier: BSD-3-Clause

#include "io/lattice/formats/lime.hpp"

#include <tercet/core/error.hpp>

namespace tercet::io {

namespace {

constexpr std::string_view lime_magic = "\x45\x67\x89\xab";
constexpr std::int64_t lime_header_bytes = 144;

} // namespace

bool is_lime(const detail::InputFile& file) {
  return file.peek(0, 4) == lime_magic;
}

LimeRecord read_lime_record(const detail::InputFile& file, std::int64_t start) {
  std::string header(lime_header_bytes, '\0');
  file.read(start, lime_header_bytes, header.data());
  require(header.starts_with(lime_magic), file.path(), ": byte ", start,
          ": expected a LIME record, which starts with 0x456789ab");
  const std::string type = header.substr(16, header.find('\0', 16) - 16);
  const std::uint64_t size = detail::integer_of(header.substr(8, 8), true);
  const std::int64_t offset = start + lime_header_bytes;
  require(size <= static_cast<std::uint64_t>(file.size() - offset), file.path(),
          ": the file ends at byte ", file.size(), ", but its record ", type, " claims ", size,
          " bytes from byte ", offset, " on");
  return {type, offset, static_cast<std::int64_t>(size)};
}

std::string lime_record_header(std::string_view type, std::int64_t size, unsigned flags) {
  constexpr unsigned version = 1;
  std::string header(lime_magic);
  const auto append = [&](std::uint64_t value, unsigned bytes) {
    while (bytes-- > 0) {
      header += static_cast<char>(value >> (8 * bytes));
    }
  };
  append(version, 2);
  append(flags, 2);
  append(size, 8);
  header.append(type).resize(lime_header_bytes);
  return header;
}

std::string lime_text_record(std::string_view type, std::string text, unsigned flags) {
  const std::string header = lime_record_header(type, std::ssize(text), flags);
  text.resize((text.size() + 7) / 8 * 8);
  return header + text;
}

} // namespace tercet::io
