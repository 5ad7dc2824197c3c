// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/types.hpp>

#include <iosfwd>

namespace tercet::lattice {

/// The sites that a field holds. A site is even when x + y + z + t is.
enum class Sites { even, odd, all };

/// A site in the order that fields are stored in.
struct Site {
  int parity = 0; ///< 0 for even, 1 for odd.
  Index cb = 0;   ///< The checkerboard index, lex / 2.
};

/// The extents of a four-dimensional lattice, each even and positive.
/// The lexicographic index of the site (i, j, k, l) is lex = i + x * (j + y * (k + z * l)).
struct Geometry {
  int x = 0; ///< The extent that runs fastest.
  int y = 0; ///< The second spatial extent.
  int z = 0; ///< The third spatial extent.
  int t = 0; ///< The number of time slices.

  /// The number of sites in one time slice.
  KOKKOS_FUNCTION constexpr Index slice_volume() const { return Index{x} * y * z; }

  /// The number of sites.
  KOKKOS_FUNCTION constexpr Index volume() const { return slice_volume() * t; }

  /// The number of sites of one parity.
  KOKKOS_FUNCTION constexpr Index half_volume() const { return volume() / 2; }

  /// The site with a lexicographic index.
  KOKKOS_FUNCTION constexpr Site site(Index lex) const {
    return {static_cast<int>(lex & 1) ^ row_parity(lex), lex >> 1};
  }

  /// The lexicographic index of a site.
  KOKKOS_FUNCTION constexpr Index lex(Site site) const {
    return 2 * site.cb + (site.parity ^ row_parity(2 * site.cb));
  }

  /// Geometries are equal when all four extents are.
  friend constexpr bool operator==(const Geometry&, const Geometry&) = default;

private:
  // (j + k + l) mod 2. The extents are even, so each quotient has its coordinate's parity.
  KOKKOS_FUNCTION constexpr int row_parity(Index lex) const {
    const Index row = lex / x;
    const Index plane = row / y;
    return static_cast<int>((row + plane + plane / z) & 1);
  }
};

/// Throws an Error unless all extents are even and positive and the volume is at most 2^48.
void validate(const Geometry& geometry);

/// Writes the extents in the order x, y, z, t, as in `32x32x32x64`.
std::ostream& operator<<(std::ostream& stream, const Geometry& geometry);

/// Writes `even`, `odd` or `all`.
std::ostream& operator<<(std::ostream& stream, Sites sites);

} // namespace tercet::lattice
