// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/ranks.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace tercet::io {

/// The checksum of a lattice file's numbers. Sites may be added in any order.
struct LatticeChecksum {
  /// The rules of the formats.
  enum class Kind {
    none,   ///< The format has no checksum.
    nersc,  ///< The wrapping sum of the 32-bit words.
    scidac, ///< The XOR of each site's CRC-32, rotated by its index modulo 29 and modulo 31.
    milc    ///< The same of each 32-bit word.
  };

  Kind kind = Kind::none; ///< The rule.
  std::uint32_t a = 0;    ///< The first sum.
  std::uint32_t b = 0;    ///< 0 for NERSC.

  /// Adds whole sites, as the file stores them.
  void add(std::string_view bytes, std::int64_t first_site, std::int64_t site_bytes,
           bool big_endian);

  /// Collective. Adds the sites that the other ranks have added.
  void combine(const Ranks& ranks);

  /// Eight hexadecimal digits for each sum.
  [[nodiscard]] std::string text() const;

  /// Equal when all members are.
  friend bool operator==(const LatticeChecksum&, const LatticeChecksum&) = default;
};

} // namespace tercet::io
