#pragma once

// The sizes in which the grid kernels deal points to threads and SIMD lanes.
//
// A register block is the points that one warp works on at a time: `strip` points along x, by
// `y_lanes * rows` along y, through all planes along z that the Gaussian covers. Each lane keeps
// `rows` columns, and walks them along z with their coefficients in registers.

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
inline constexpr int max_unrolled_degree = sizeof(Real) == 8 ? 8 : 4;
inline constexpr int any_degree = -1;

/// A GPU warp collocates onto one tile, in registers. On a CPU, tiles are only the units in which
/// boxes and pencils are sized.
inline constexpr int tile_x = tuned({.gpu = 8, .cpu = lane_count<float>});
inline constexpr int tile_y = tuned({.gpu = 8, .cpu = 4});
inline constexpr int tile_z = tuned({.gpu = 16, .cpu = 1});
inline constexpr int tile_size = tile_x * tile_y * tile_z;

KOKKOS_FORCEINLINE_FUNCTION constexpr int tile_edge(int axis) {
  return axis == 0 ? tile_x : axis == 1 ? tile_y : tile_z;
}

/// Tasks are sorted into cubic bins of this edge by their centre.
inline constexpr int bin_edge = 8;

/// A task that is not cut into tiles is walked in cubic windows of this edge.
inline constexpr int window_edge = 32;

/// The points along x that lie side by side in memory and in a register block.
template <class Real>
inline constexpr int strip = tuned({.gpu = 8, .cpu = lane_count<Real>});

/// A warp's lanes stand `x_lanes` along x and `y_lanes` along y.
inline constexpr int x_lanes = tuned({.gpu = 8, .cpu = 1});
inline constexpr int y_lanes = warp_width / x_lanes;
inline constexpr int max_block_height = tile_y;

/// How many columns along y a thread walks at once, if each needs `registers` values.
KOKKOS_FORCEINLINE_FUNCTION constexpr int rows_for(int registers) {
  if (Processor::has_warps) {
    return max_block_height / y_lanes;
  }
  return 4 * registers <= Processor::vector_registers - 6 ? 4 : 2;
}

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

/// The degrees from First to Last, which one kernel launch serves.
template <int First, int Last>
struct Band {
  static constexpr int first = First;
  static constexpr int last = Last;

  KOKKOS_FORCEINLINE_FUNCTION static bool contains(int degree) {
    return First <= degree && degree <= Last;
  }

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

/// Calls f(Band{}) for bands that cover all degrees. On a GPU the lower degrees have their own,
/// which need fewer registers.
template <class Real, class F>
void for_each_band(const F& f) {
  constexpr int unrolled = max_unrolled_degree<Real>;
  if constexpr (Processor::has_warps && unrolled > 6) {
    f(Band<0, 4>{});
    f(Band<5, 6>{});
    f(Band<7, unrolled>{});
  } else {
    f(Band<0, unrolled>{});
  }
  f(Band<unrolled + 1, max_degree>{});
}

} // namespace tercet::grid::detail
