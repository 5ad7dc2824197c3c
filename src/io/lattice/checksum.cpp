// SPDX-License-Identifier: BSD-3-Clause

#include "io/lattice/formats/formats.hpp"

#include <tercet/core/error.hpp>

#include <zlib.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstring>

namespace tercet::io {

void LatticeChecksum::add(std::string_view bytes, std::int64_t first_site, std::int64_t site_bytes,
                          bool big_endian) {
  const std::int64_t step = kind == Kind::scidac ? site_bytes : 4;
  std::int64_t index = first_site * (site_bytes / step);
  for (std::size_t at = 0; at < bytes.size() && kind != Kind::none; at += step, ++index) {
    std::uint32_t word = 0;
    if (kind == Kind::scidac) {
      word = crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[at]), step);
    } else {
      std::memcpy(&word, &bytes[at], sizeof(word));
      word = big_endian ? __builtin_bswap32(word) : word;
    }
    if (kind == Kind::nersc) {
      a += word;
    } else {
      a ^= std::rotl(word, static_cast<int>(index % 29));
      b ^= std::rotl(word, static_cast<int>(index % 31));
    }
  }
}

void LatticeChecksum::combine(const Ranks& ranks) {
  const auto parts = ranks.gather(std::vector{a, b});
  a = b = 0;
  for (const auto& part : parts) {
    a = kind == Kind::nersc ? a + part[0] : a ^ part[0];
    b ^= part[1];
  }
}

std::string LatticeChecksum::text() const {
  std::array<char, 18> digits{};
  std::snprintf(digits.data(), digits.size(), "%08x %08x", a, b);
  return {digits.data(), kind == Kind::nersc ? 8U : 17U};
}

std::uint32_t detail::parse_checksum(const std::string& name, std::string_view text) {
  const std::size_t prefix = text.starts_with("0x") || text.starts_with("0X") ? 2 : 0;
  const char* end = text.data() + text.size();
  std::uint32_t sum = 0;
  const auto result = std::from_chars(text.data() + prefix, end, sum, 16);
  require(result.ec == std::errc() && result.ptr == end, name,
          ": expected 32 bits in hexadecimal, got '", text.substr(0, 40), "'");
  return sum;
}

} // namespace tercet::io
