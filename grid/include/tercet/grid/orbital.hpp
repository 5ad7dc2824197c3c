// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Cartesian monomials x^i y^j z^k are numbered by degree, then by falling i, then by rising k:
// 1, x, y, z, xx, xy, xz, yy, yz, zz, xxx, ...

#include <tercet/grid/cell.hpp>

namespace tercet::grid {

/// The largest angular momentum of a shell.
inline constexpr int max_angular_momentum = 7;

/// The number of monomials of exactly this degree.
KOKKOS_FORCEINLINE_FUNCTION constexpr int shell_size(int degree) {
  return (degree + 1) * (degree + 2) / 2;
}

/// The number of monomials up to this degree; 0 for degree -1.
KOKKOS_FORCEINLINE_FUNCTION constexpr int cartesian_count(int degree) {
  return static_cast<int>(static_cast<unsigned>((degree + 1) * (degree + 2) * (degree + 3)) / 6U);
}

/// The number of the monomial x^i y^j z^k.
KOKKOS_FORCEINLINE_FUNCTION constexpr int cartesian_index(int i, int j, int k) {
  return cartesian_count(i + j + k - 1) + shell_size(j + k - 1) + k;
}

/// The number of the monomial with these powers of x, y and z.
KOKKOS_FORCEINLINE_FUNCTION constexpr int cartesian_index(const Int3& powers) {
  return cartesian_index(powers[0], powers[1], powers[2]);
}

/// The powers of x, y and z of a monomial: the inverse of cartesian_index.
KOKKOS_INLINE_FUNCTION constexpr Int3 cartesian_powers(int index) {
  int degree = 0;
  for (; index >= shell_size(degree); ++degree) {
    index -= shell_size(degree);
  }
  int rest = 0;
  for (; index > rest; ++rest) {
    index -= rest + 1;
  }
  return {degree - rest, rest - index, index};
}

/// The powers of the monomial that follows in the numbering.
KOKKOS_FORCEINLINE_FUNCTION constexpr Int3 next_powers(const Int3& p) {
  if (p[1] > 0) {
    return {p[0], p[1] - 1, p[2] + 1};
  }
  return p[0] > 0 ? Int3{p[0] - 1, p[2] + 1, 0} : Int3{p[2] + 1, 0, 0};
}

} // namespace tercet::grid
