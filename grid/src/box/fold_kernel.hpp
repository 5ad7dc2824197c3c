#pragma once

// Between a level's box, in which nothing wraps, and its stored grid. Folding adds up the periodic
// images of each stored point. Unfolding copies each stored point to all its images. The two
// kernels are each other's transpose.

#include "plan/records.hpp"

#include <tercet/core/detail/arch/conversions.hpp>
#include <tercet/core/detail/arch/memory.hpp>
#include <tercet/core/detail/arch/shuffle.hpp>

namespace tercet::grid::detail {

/// Box indices that are images of one stored plane lie this far apart.
KOKKOS_FORCEINLINE_FUNCTION int image_distance(const LevelRecord& level, int axis) {
  return level.periodic ? level.points[axis] : 1 << 30;
}

/// Numbers the rows along x so that neighbours are also neighbours in the box.
struct Row {
  int y, z;

  KOKKOS_FORCEINLINE_FUNCTION Row(Index number, const Int3& extent)
      : y(static_cast<int>(box_has_y_inside ? number % extent[1] : number / extent[2])),
        z(static_cast<int>(box_has_y_inside ? number / extent[1] : number % extent[2])) {}
};

/// Calls f(x, i, n) for this thread's part of a row of the box: the n points from x on lie side by
/// side, and are the images of the local points from i on. The constant n is 1 on a GPU, at the end
/// of a period and where i is not stored.
template <class Real, class F>
KOKKOS_FORCEINLINE_FUNCTION void for_each_run(const LevelRecord& level, const F& f) {
  constexpr int run = lane_count<Real>;
  const int period = image_distance(level, 0);
  const int end = Kokkos::min(period, level.local_points[0]);
  const int stride = run * warp_width % period;
  int i = wrap(Warp::lane() + level.origin[0], period);
  for (int x = Warp::lane(); x < level.extent[0]; x += run * warp_width) {
    if (run == 1 || i + run <= end) {
      f(x, i, std::integral_constant<int, run>{});
    } else {
      for (int k = 0; k < run; ++k) {
        f(x + k, (i + k) % period, std::integral_constant<int, 1>{});
      }
    }
    i += stride;
    i -= i >= period ? period : 0;
  }
}

/// Sums each stored point's images in the box, by ascending z, y and x. An item is a row of the
/// stored grid.
template <class Real>
struct Fold : LightWarpKernel {
  LevelRecord level;
  const Real* boxes;
  Real* grids;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_image(int axis, int local) const {
    const int period = image_distance(level, axis);
    return local < period ? wrap(local - level.origin[axis], period) : level.extent[axis];
  }

  KOKKOS_FUNCTION void operator()(Index item, Scratch& /*scratch*/) const {
    const Row row(item, level.local_points);
    const int first_y = first_image(1, row.y);
    const int first_z = first_image(2, row.z);
    const auto for_each_image = [&](const auto& f) {
      for (int z = first_z; z < level.extent[2]; z += image_distance(level, 2)) {
        for (int y = first_y; y < level.extent[1]; y += image_distance(level, 1)) {
          f(y, z);
        }
      }
    };
    Real* target = grids + level.grid_offset +
                   (Index{row.z} * level.local_points[1] + row.y) * level.local_points[0];
    if constexpr (Processor::coalesces_accesses) {
      sum_by_points(for_each_image, target);
    } else {
      sum_by_runs(for_each_image, target);
    }
  }

  template <class Images>
  KOKKOS_FORCEINLINE_FUNCTION void sum_by_points(const Images& for_each_image, Real* target) const {
    const int period = image_distance(level, 0);
    int first_x = wrap(Warp::lane() - level.origin[0], period);
    for (int i = Warp::lane(); i < level.local_points[0]; i += warp_width) {
      Real sum = 0;
      for_each_image([&](int y, int z) {
        for (int x = first_x; i < period && x < level.extent[0]; x += period) {
          sum += boxes[level.box_index<Real>(x, y, z)];
        }
      });
      target[i] = sum;
      first_x += warp_width;
      first_x -= first_x >= period ? period : 0;
    }
  }

  template <class Images>
  KOKKOS_FORCEINLINE_FUNCTION void sum_by_runs(const Images& for_each_image, Real* target) const {
    const LevelRecord local = level; // no store can change a copy
    for (int i = 0; i < local.local_points[0]; ++i) {
      target[i] = 0;
    }
    for_each_image([&](int y, int z) {
      for_each_run<Real>(local, [&](int x, int i, auto run) {
        constexpr int n = decltype(run)::value;
        if (i < local.local_points[0]) {
          store_converted<n>(target + i,
                             load_converted<Real, n>(target + i) +
                                 load_converted<Real, n>(boxes + local.box_index<Real>(x, y, z)));
        }
      });
    });
  }
};

/// Copies each box point from the stored grid, or makes it zero. An item is a row of the box.
template <class Real>
struct Unfold : LightWarpKernel {
  LevelRecord level;
  const Real* grids;
  Real* boxes;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int local_index(int axis, int in_box) const {
    return wrap(in_box + level.origin[axis], image_distance(level, axis));
  }

  KOKKOS_FUNCTION void operator()(Index item, Scratch& /*scratch*/) const {
    const Row row(item, level.extent);
    const int j = local_index(1, row.y);
    const int k = local_index(2, row.z);
    const bool stored = j < level.local_points[1] && k < level.local_points[2];
    const Index source = level.grid_offset + (stored ? Index{k} * level.local_points[1] + j : 0) *
                                                 level.local_points[0];
    const LevelRecord local = level; // no store can change a copy
    for_each_run<Real>(local, [&](int x, int i, auto run) {
      constexpr int n = decltype(run)::value;
      store_converted<n>(boxes + local.box_index<Real>(x, row.y, row.z),
                         stored && i < local.local_points[0]
                             ? load_converted<Real, n>(grids + source + i)
                             : Lanes<Real, n>{});
    });
  }
};

} // namespace tercet::grid::detail
