// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/grid/cell.hpp>

namespace tercet::grid {

/// The integers from `first` to `last`, both included.
struct Interval {
  int first = 0; ///< The smallest.
  int last = -1; ///< The largest.

  /// Whether it holds no integer.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION constexpr bool empty() const { return last < first; }

  /// Whether it holds i.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION constexpr bool contains(int i) const {
    return first <= i && i <= last;
  }

  /// How many integers it holds.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION constexpr int size() const {
    return empty() ? 0 : last - first + 1;
  }
};

/// The integers in both intervals.
KOKKOS_FORCEINLINE_FUNCTION constexpr Interval intersection(Interval a, Interval b) {
  return {a.first > b.first ? a.first : b.first, a.last < b.last ? a.last : b.last};
}

/// The grid planes that cut a sphere. `centre` is its grid coordinate along one axis, and
/// `planes_per_bohr` that axis' entry of planes_per_length.
KOKKOS_INLINE_FUNCTION Interval sphere_bounds(double centre, double radius,
                                              double planes_per_bohr) {
  return {static_cast<int>(Kokkos::ceil(centre - radius * planes_per_bohr)),
          static_cast<int>(Kokkos::floor(centre + radius * planes_per_bohr))};
}

/// How far, in grid steps, a point may lie outside a stepped sphere and still count as inside.
inline constexpr double stepped_tolerance = 1e-8;

/// The radius of the stepped sphere of an orthorhombic grid: a whole number of the smallest step.
KOKKOS_INLINE_FUNCTION double stepped_radius(double radius, double smallest_step) {
  return smallest_step *
         Kokkos::fmax(1.0, Kokkos::ceil(tercet::detail::strict_divide(radius, smallest_step)));
}

/// The planes of a stepped sphere along one axis, counted from the plane at or below its centre.
/// Both neighbours of the centre, 0 and 1, count as distance zero.
KOKKOS_INLINE_FUNCTION Interval stepped_bounds(double radius, double step) {
  const int reach = static_cast<int>(stepped_tolerance + radius / step);
  return {-reach, reach + 1};
}

/// The local planes along `axis` that a task may touch. Bit 2 * axis of `border_mask` removes the
/// first `border` planes, and the next bit the last ones.
KOKKOS_INLINE_FUNCTION constexpr Interval masked_window(int local_points, int border,
                                                        unsigned border_mask, int axis) {
  const unsigned bits = border_mask >> (2U * static_cast<unsigned>(axis));
  return {(bits & 1U) != 0 ? border : 0, local_points - 1 - ((bits & 2U) != 0 ? border : 0)};
}

} // namespace tercet::grid
