#pragma once

// Between a level's box and its stored grid. The two kernels are each other's transpose.

#include "detail/records.hpp"

namespace tercet::grid::detail {

/// Box indices that are images of one stored plane lie this far apart.
KOKKOS_FORCEINLINE_FUNCTION int image_distance(const LevelRecord& level, int axis) {
  return level.periodic ? level.points[axis] : 1 << 30;
}

/// Numbers the rows along x so that neighbours are also neighbours in the box.
struct Row {
  int y, z;

  KOKKOS_FORCEINLINE_FUNCTION Row(Index number, const Int3& extent)
      : y(static_cast<int>(on_gpu ? number % extent[1] : number / extent[2])),
        z(static_cast<int>(on_gpu ? number / extent[1] : number % extent[2])) {}
};

/// Sums each stored point's images in the box. An item is a row of the stored grid.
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
    Real* target = grids + level.grid_offset +
                   (Index{row.z} * level.local_points[1] + row.y) * level.local_points[0];
    const int period = image_distance(level, 0);
    int first_x = wrap(Warp::rank() - level.origin[0], period);
    for (int i = Warp::rank(); i < level.local_points[0]; i += warp_width) {
      Real sum = 0;
      for (int z = first_z; i < period && z < level.extent[2]; z += image_distance(level, 2)) {
        for (int y = first_y; y < level.extent[1]; y += image_distance(level, 1)) {
          for (int x = first_x; x < level.extent[0]; x += period) {
            sum += boxes[level.box_index<Real>(x, y, z)];
          }
        }
      }
      target[i] = sum;
      first_x += warp_width;
      first_x -= first_x >= period ? period : 0;
    }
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
    const auto [y, z] = Row(item, level.extent);
    const int j = local_index(1, y);
    const int k = local_index(2, z);
    const bool stored = j < level.local_points[1] && k < level.local_points[2];
    const Index source = level.grid_offset + (stored ? Index{k} * level.local_points[1] + j : 0) *
                                                 level.local_points[0];
    const int period = image_distance(level, 0);
    const int stride = warp_width % period;
    int i = local_index(0, Warp::rank());
    for (int x = Warp::rank(); x < level.extent[0]; x += warp_width) {
      boxes[level.box_index<Real>(x, y, z)] =
          stored && i < level.local_points[0] ? grids[source + i] : 0;
      i += stride;
      i -= i >= period ? period : 0;
    }
  }
};

} // namespace tercet::grid::detail
