// SPDX-License-Identifier: BSD-3-Clause

// MILC: a magic number, four extents, a date, the site order, two checksums, and links in float.

#include "io/lattice/formats/formats.hpp"

#include <tercet/core/error.hpp>

namespace tercet::io::detail {

std::optional<LatticeHeader> read_milc_header(const InputFile& file) {
  constexpr std::uint64_t milc_magic = 20103;
  const bool big_endian = integer_of(file.peek(0, 4), true) == milc_magic;
  if (file.size() < 4 || integer_of(file.peek(0, 4), big_endian) != milc_magic) {
    return std::nullopt;
  }
  std::string start(96, '\0');
  file.read(0, std::ssize(start), start.data());
  const auto word = [&](std::size_t at) {
    return static_cast<std::uint32_t>(integer_of(start.substr(at, 4), big_endian));
  };
  require(word(84) == 0, file.path(), ": byte 84: expected MILC's natural site order, 0, got ",
          word(84));
  const LatticeRecord record{.offset = std::ssize(start),
                             .site_bytes = 72 * sizeof(float),
                             .bits = 32,
                             .big_endian = big_endian,
                             .places = link_places(3),
                             .checksum = {LatticeChecksum::Kind::milc, word(88), word(92)},
                             .has_checksum = true};
  LatticeHeader header{"milc",
                       checked_dims(file.path(), {word(4), word(8), word(12), word(16)}),
                       {{Content::gauge, {record}, "three rows"}}};
  require_payload(file.path(), header, record, file.size() - record.offset);
  return header;
}

} // namespace tercet::io::detail
