// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The degrees that the grid kernels are compiled for, and the sizes in which they deal out points.

#include <tercet/core/detail/arch/simd.hpp>
#include <tercet/core/detail/arch/warp.hpp>
#include <tercet/grid/orbital.hpp>

namespace tercet::grid::detail {

using namespace tercet::detail; // NOLINT(google-build-using-namespace)

/// Funcs add up to 4 to the degree of a product, and so does the virial of tau.
inline constexpr int max_extra_degree = 4;
inline constexpr int max_product_degree = 2 * max_angular_momentum;
inline constexpr int max_degree = max_product_degree + max_extra_degree;

/// Degrees up to this one have unrolled code; `any_degree` stands for the rest.
template <class Real>
inline constexpr int max_unrolled_degree = sizeof(Real) == 8 ? 8 : tuned({.gpu = 6, .cpu = 4});
inline constexpr int any_degree = -1;

/// The most degrees that code for `Degree` must hold.
KOKKOS_FORCEINLINE_FUNCTION constexpr int degree_capacity(int compiled_degree) {
  return compiled_degree == any_degree ? max_degree : compiled_degree;
}

/// The degree itself, as a constant where the code is unrolled for it.
template <int Degree>
KOKKOS_FORCEINLINE_FUNCTION constexpr int known_degree(int run_time_degree) {
  return Degree == any_degree ? run_time_degree : Degree;
}

/// The number of y^m z^n among the shell_size(degree) monomials in y and z.
KOKKOS_FORCEINLINE_FUNCTION constexpr int yz_index(int m, int n) {
  return shell_size(m + n - 1) + n;
}

/// The number of a monomial, from its powers in the order in which a kernel takes the axes. The
/// last is `Axis`: z, after x and y, or x, after z and y.
template <int Axis>
KOKKOS_FORCEINLINE_FUNCTION constexpr int monomial_index(int first, int second, int last) {
  return Axis == 2 ? cartesian_index(first, second, last) : cartesian_index(last, second, first);
}

/// A GPU warp collocates onto one tile, in registers. On a CPU, tiles are only the units in which
/// boxes and pencils are sized.
inline constexpr int tile_x = tuned({.gpu = 8, .cpu = lane_count<float>});
inline constexpr int tile_y = tuned({.gpu = 16, .cpu = 4});
inline constexpr int tile_z = tuned({.gpu = 8, .cpu = 1});
inline constexpr int tile_size = tile_x * tile_y * tile_z;

KOKKOS_FORCEINLINE_FUNCTION constexpr int tile_edge(int axis) {
  return axis == 0 ? tile_x : axis == 1 ? tile_y : tile_z;
}

/// A GPU warp prepares this many Gaussians at once for its tile.
inline constexpr int batch_size = 16;

/// A GPU stores its boxes in square bars along z, which have this edge.
inline constexpr int bar_edge = 4;

/// A GPU warp integrates this many tasks at once.
inline constexpr int group_size = 8;

/// The points along x at which it does so side by side.
inline constexpr int strip_width = tuned({.gpu = warp_width / group_size, .cpu = 1});

/// Calls f with `degree`, which lies in [First, Last], as a compile-time constant.
template <int First, int Last, class F>
KOKKOS_FORCEINLINE_FUNCTION void with_degree(int degree, const F& f) {
  if constexpr (First == Last) {
    f(std::integral_constant<int, First>{});
  } else if (degree <= (First + Last) / 2) {
    with_degree<First, (First + Last) / 2>(degree, f);
  } else {
    with_degree<(First + Last) / 2 + 1, Last>(degree, f);
  }
}

/// The degrees from First to Last, which one launch on a GPU serves. The common low degrees then do
/// not pay for the registers that the high ones need.
template <int First, int Last>
struct Band {
  static constexpr int first = First;
  static constexpr int last = Last;

  /// Calls f with the degree as a constant, or with any_degree in the last band.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION static void dispatch(int degree, const F& f) {
    if constexpr (Last == max_degree) {
      f(std::integral_constant<int, any_degree>{});
    } else {
      with_degree<First, Last>(degree, f);
    }
  }
};

/// Calls f with the degree as a constant, or with any_degree.
template <class Real, class F>
KOKKOS_FORCEINLINE_FUNCTION void dispatch_degree(int degree, const F& f) {
  if (degree <= max_unrolled_degree<Real>) {
    with_degree<0, max_unrolled_degree<Real>>(degree, f);
  } else {
    f(std::integral_constant<int, any_degree>{});
  }
}

/// GPU: calls f(Band{}) for bands that cover all degrees, the highest first. The lowest band ends
/// with `Lowest`, which is 2 or 4.
template <class Real, int Lowest, class F>
void for_each_band(const F& f) {
  constexpr int unrolled = max_unrolled_degree<Real>;
  f(Band<unrolled + 1, max_degree>{});
  if constexpr (unrolled > 6) {
    f(Band<7, unrolled>{});
  }
  f(Band<5, 6>{});
  if constexpr (Lowest < 4) {
    f(Band<Lowest + 1, 4>{});
  }
  f(Band<0, Lowest>{});
}

} // namespace tercet::grid::detail
