// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Between the levels' boxes and their stored grids. Folding adds up the periodic images of each
// stored point. Unfolding copies each stored point to all its images. The two kernels are each
// other's transpose.

#include "plan/plan_data.hpp"

namespace tercet::grid::detail {

/// A warp's share of a grid or a box. On a GPU it is a patch of a plane, with a point for each
/// lane, so that both sides are read and written in long runs. On a CPU it is a row along x.
struct Patch {
  static constexpr int height = tuned({.gpu = bar_edge, .cpu = 1});
  static constexpr int width = tuned({.gpu = warp_width / bar_edge, .cpu = no_period});

  int x, y, z; ///< This lane's point, which may lie beyond the extent.

  /// Patches that follow each other are neighbours in the box.
  KOKKOS_FORCEINLINE_FUNCTION Patch(Index number, const Int3& extent) {
    const auto patch = static_cast<unsigned>(number / extent[2]);
    const auto across = static_cast<unsigned>(ceil_div(extent[0], width));
    x = static_cast<int>(patch % across) * width + Warp::lane() % width;
    y = static_cast<int>(patch / across) * height + Warp::lane() / width;
    z = static_cast<int>(number % extent[2]);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Index count(const Int3& extent) {
    return Index{ceil_div(extent[0], width)} * ceil_div(extent[1], height) * extent[2];
  }
};

/// Folds or unfolds the levels of one stage.
template <class Real, bool Folds>
struct Folding : LightWarpKernel {
  using BoxValue = std::conditional_t<Folds, const Real, Real>;
  using GridValue = std::conditional_t<Folds, Real, const Real>;

  const LevelRecord* levels;
  int stage;
  BoxValue* boxes;
  GridArrays<GridValue> grids;

  /// The points that are written.
  KOKKOS_FORCEINLINE_FUNCTION static const Int3& extent_of(const LevelRecord& level) {
    return Folds ? level.local_points : level.extent;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index items_of(const LevelRecord& level) const {
    return level.stage == stage && !level.in_place ? Patch::count(extent_of(level)) : 0;
  }

  KOKKOS_FUNCTION void operator()(Index item, Scratch& /*scratch*/) const {
    int number = 0;
    for (; item >= items_of(levels[number]); ++number) {
      item -= items_of(levels[number]);
    }
    const LevelRecord& level = levels[number];
    const Patch patch(item, extent_of(level));
    if constexpr (!Processor::has_warps) {
      move_row(level, patch, grid_of(grids, number, level));
    } else if constexpr (Folds) {
      fold_point(level, patch, grid_of(grids, number, level));
    } else {
      unfold_point(level, patch, grid_of(grids, number, level));
    }
  }

private:
  KOKKOS_FORCEINLINE_FUNCTION static Index grid_index(const LevelRecord& level, int i, int j,
                                                      int k) {
    return (Index{k} * level.local_points[1] + j) * level.local_points[0] + i;
  }

  /// Sums by ascending z, y and x.
  KOKKOS_FORCEINLINE_FUNCTION void fold_point(const LevelRecord& level, const Patch& point,
                                              GridValue* grid) const {
    if (point.x >= level.local_points[0] || point.y >= level.local_points[1]) {
      return;
    }
    const auto first_image = [&](int axis, int local) {
      return local < level.period[axis] ? wrap(local - level.origin[axis], level.period[axis])
                                        : level.extent[axis];
    };
    const int first_x = first_image(0, point.x);
    const int first_y = first_image(1, point.y);
    Real sum = 0;
    for (int z = first_image(2, point.z); z < level.extent[2]; z += level.period[2]) {
      for (int y = first_y; y < level.extent[1]; y += level.period[1]) {
        for (int x = first_x; x < level.extent[0]; x += level.period[0]) {
          sum += boxes[level.box_index(x, y, z)];
        }
      }
    }
    grid[grid_index(level, point.x, point.y, point.z)] = sum;
  }

  /// A point that is not stored becomes zero.
  KOKKOS_FORCEINLINE_FUNCTION void unfold_point(const LevelRecord& level, const Patch& point,
                                                GridValue* grid) const {
    if (point.x >= level.extent[0]) {
      return;
    }
    const int i = wrap(point.x + level.origin[0], level.period[0]);
    const int j = wrap(point.y + level.origin[1], level.period[1]);
    const int k = wrap(point.z + level.origin[2], level.period[2]);
    const bool stored =
        i < level.local_points[0] && j < level.local_points[1] && k < level.local_points[2];
    boxes[level.box_index(point.x, point.y, point.z)] =
        stored ? grid[grid_index(level, i, j, k)] : 0;
  }

  /// A CPU's box has images only along x. Whole strips of the first one move as registers.
  KOKKOS_FORCEINLINE_FUNCTION void move_row(const LevelRecord& level, const Patch& row,
                                            GridValue* grid) const {
    constexpr int width = lane_count<Real>;
    const Index column = level.stored_planes();
    const Index strip_stride = column * level.extent[1] * width;
    BoxValue* strips = boxes + level.box_offset + (row.y * column + row.z) * width;
    GridValue* points = grid + grid_index(level, 0, row.y, row.z);
    const int stored = level.stored(0);
    const int distinct = Kokkos::min(stored, level.local_points[0]);
    int x = 0;
    for (; x + width <= distinct; x += width) {
      if constexpr (Folds) {
        store_lanes<Real>(points + x, load_lanes(strips + x / width * strip_stride));
      } else {
        store_lanes<Real>(strips + x / width * strip_stride, load_lanes(points + x));
      }
    }
    if constexpr (Folds) {
      for (int i = x; i < level.local_points[0]; ++i) {
        points[i] = 0;
      }
    }
    for (int i = x; x < (Folds ? stored : level.extent[0]); ++x, ++i) {
      i = i == distinct ? 0 : i;
      BoxValue& value = strips[x / width * strip_stride + x % width];
      if constexpr (Folds) {
        points[i] += value;
      } else {
        value = x < stored ? points[i] : 0;
      }
    }
  }
};

/// Folds one stage's boxes into grids that may be written, or else unfolds the grids.
template <class GridValue>
void fold_or_unfold(const char* label, const ExecutionSpace& exec, const PlanData& plan, int stage,
                    const GridArrays<GridValue>& grids) {
  using Real = std::remove_const_t<GridValue>;
  const Folding<Real, !std::is_const_v<GridValue>> kernel{
      {}, plan.tables.levels.data(), stage, workspace<Real>(plan.boxes), grids};
  Index items = 0;
  for (const LevelRecord& level : plan.summary.level_records) {
    items += kernel.items_of(level);
  }
  for_each_warp(label, exec, items, kernel);
}

} // namespace tercet::grid::detail
