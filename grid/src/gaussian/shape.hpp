// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A shape says which points a task's Gaussian covers and what its value is there, for collocate and
// integrate alike. There are two: SteppedSphere and TrueSphere. A GPU's tiles use their formulas
// through collocate/gpu_tile_tables.hpp, and all other kernels through the members below.
//
// A point is named by its `steps`: along each axis, its index less that of the task's `centre`. A
// column is the points with one x and y. Distances are measured in the length of a step along z.
//
// A shape is made from (gaussian, level), and has
// - coordinate(axis, steps): what depends on one coordinate alone;
// - beside(x, steps, more): what Columns needs of y = steps + more, if all columns have that x;
// - key(steps): the number by which a plane along z is tested;
// - Columns<Rows>(shape, x, ys, planes): the columns with one x, or a SIMD register of them, and
//   `Rows` values of y, within some planes.
//
// Columns has
// - steps(): an Interval that holds the steps along z of every covered point;
// - start(), which must be called before the first plane;
// - covers(r, key): a mask of the lanes whose column r is covered on a plane;
// - weigh(r, mask, value): `value` times the part of the Gaussian that the factors lack. It may
//   advance a recurrence, so call it once per column and plane, in rising order.

#include "plan/records.hpp"

namespace tercet::grid::detail {

template <class Value>
struct Coordinate {
  Value offset; ///< From P, in grid steps.
  Value factor; ///< The Gaussian's value contains the product of the three axes' factors.
  Value far;    ///< Stepped spheres: the squared distance.
  Value near;   ///< The same, less the tolerance.
};

/// A whole number that is compared for every point. A GPU compares integers faster, and SIMD lanes
/// need masks of their own width.
template <class Real>
using Count = std::conditional_t<Processor::has_simd, Real, int>;

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Lanes<Count<Real>> floor_count(Lanes<Real> value) {
  return static_cast<Lanes<Count<Real>>>(floor_lanes<Real>(value));
}

/// Takes the place of a mask where all points are known to be covered.
inline constexpr bool everywhere = true;

/// False only if a sphere misses a block of points. `low` and `high` bound the offsets from its
/// centre to those points in grid steps, and `gap` approaches the nearest of them. The sphere
/// misses if the whole block lies beyond the radius in the direction of `gap`. On an orthorhombic
/// grid the first guess is exact; on others, each of `Sweeps` improves one coordinate after the
/// other.
template <int Sweeps>
KOKKOS_FORCEINLINE_FUNCTION bool may_touch(const LevelRecord& level, const float (&low)[3],
                                           const float (&high)[3], float radius2) {
  float gap[3];
  TERCET_UNROLL
  for (int d = 0; d < 3; ++d) {
    gap[d] = Kokkos::clamp(0.0F, low[d], high[d]);
  }
  const auto normal = [&](int d) {
    return level.metric[d][0] * gap[0] + level.metric[d][1] * gap[1] + level.metric[d][2] * gap[2];
  };
  TERCET_UNROLL
  for (int i = 0; i < 3 * Sweeps; ++i) {
    const int d = i % 3;
    gap[d] = Kokkos::clamp(gap[d] - normal(d) * level.inverse_metric_diagonal[d], low[d], high[d]);
  }
  float gap2 = 0;
  float distance = 0; // The least projection of an offset on the gap, times its length.
  TERCET_UNROLL
  for (int d = 0; d < 3; ++d) {
    gap2 += normal(d) * gap[d];
    distance += Kokkos::min(normal(d) * low[d], normal(d) * high[d]);
  }
  constexpr float rounding = 1.004F;
  return distance <= 0 || distance * distance <= rounding * radius2 * gap2;
}

} // namespace tercet::grid::detail
