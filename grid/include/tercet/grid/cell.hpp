// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <Kokkos_Array.hpp>
#include <Kokkos_MathematicalFunctions.hpp>

namespace tercet::grid {

/// A position or distance (x, y, z), in bohr.
using Vec3 = Kokkos::Array<double, 3>;

/// One integer for each grid axis.
using Int3 = Kokkos::Array<int, 3>;

/// Three row vectors, such as the edges of a cell or the steps of a grid.
using Mat3 = Kokkos::Array<Vec3, 3>;

/// The scalar product.
KOKKOS_INLINE_FUNCTION constexpr double dot(const Vec3& a, const Vec3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// The Euclidean length.
KOKKOS_INLINE_FUNCTION double length(const Vec3& a) {
  return Kokkos::sqrt(dot(a, a));
}

/// The vector product.
KOKKOS_INLINE_FUNCTION constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// a + factor * b.
KOKKOS_INLINE_FUNCTION constexpr Vec3 displaced(const Vec3& a, double factor, const Vec3& b) {
  return {a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]};
}

/// The signed volume spanned by the rows.
KOKKOS_INLINE_FUNCTION constexpr double determinant(const Mat3& m) {
  return dot(m[0], cross(m[1], m[2]));
}

/// The inverse of a matrix whose determinant is not zero.
KOKKOS_INLINE_FUNCTION constexpr Mat3 inverse(const Mat3& m) {
  const double volume = determinant(m);
  Mat3 result{};
  for (int d = 0; d < 3; ++d) {
    const Vec3 normal = cross(m[(d + 1) % 3], m[(d + 2) % 3]);
    for (int e = 0; e < 3; ++e) {
      result[e][d] = normal[e] / volume;
    }
  }
  return result;
}

/// The position sum_d g[d] * axes[d] of the cell or grid coordinates g.
KOKKOS_INLINE_FUNCTION constexpr Vec3 position_of(const Vec3& g, const Mat3& axes) {
  Vec3 r{};
  for (int d = 0; d < 3; ++d) {
    r = displaced(r, g[d], axes[d]);
  }
  return r;
}

/// The cell or grid coordinates g[d] = sum_e r[e] * inverse_axes[e][d] of the position r.
KOKKOS_INLINE_FUNCTION constexpr Vec3 coordinates_of(const Vec3& r, const Mat3& inverse_axes) {
  return position_of(r, inverse_axes);
}

/// How fast each coordinate can change with distance: one over the spacing of its planes.
KOKKOS_INLINE_FUNCTION Vec3 planes_per_length(const Mat3& inverse_axes) {
  Vec3 result{};
  for (int d = 0; d < 3; ++d) {
    result[d] = length({inverse_axes[0][d], inverse_axes[1][d], inverse_axes[2][d]});
  }
  return result;
}

/// `index` modulo `period`, in [0, period).
template <class Integer>
KOKKOS_INLINE_FUNCTION constexpr Integer wrap(Integer index, Integer period) {
  const Integer rest = index % period;
  return rest < 0 ? rest + period : rest;
}

} // namespace tercet::grid
