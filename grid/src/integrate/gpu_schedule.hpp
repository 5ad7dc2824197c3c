// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The GPU's schedule of integrate; integrate.cpp has the method.
//
// A group is up to eight tasks of one class that lie close together and have similar radii. A warp
// owns a group, and walks through the box that holds them all. A lane has one task and one x, and
// four columns along y. So the lanes of the eight tasks read the same values of the potential, and
// the sums across lanes span only a strip's few x.
//
// A group that would keep one warp busy for too long is cut into slices, which take its strips in
// turn. Each writes partial moments, and MergeSlices adds these up in a fixed order.

#include "gaussian/passes.hpp"
#include "integrate/moments.hpp"
#include "plan/plan_data.hpp"

namespace tercet::grid::detail {

template <class ThePass>
struct IntegrateGroups {
  using Real = typename ThePass::Real;
  using Shape = typename ThePass::Shape;
  using Degrees = typename ThePass::Degrees;
  static constexpr int width = strip_width;
  static constexpr int rows = bar_edge;
  /// The potential is loaded this many planes ahead of its use.
  static constexpr int depth = Shape::stepped ? 4 : Degrees::last <= 4 ? 2 : 3;
  /// The rows and planes whose factors are tabulated at a time.
  static constexpr int window_rows = 48;
  static constexpr int window_planes = std::min(48, Shape::longest_column);

  struct Scratch {
    Real y_factor[window_rows][group_size];
    Real z_factor[window_planes][group_size];
  };

  static constexpr int warps_per_team = 1;
  static constexpr int min_blocks_per_sm = Degrees::last <= 2 && Shape::stepped ? 16
                                           : Degrees::last <= 4                 ? 12
                                                                                : 8;
  static constexpr int chunk_size = 1;

  const GroupSlice* slices;
  const LevelRecord* levels;
  const Gaussian* gaussians;
  PolynomialLayout layout;
  const Real* boxes;
  Real* moments;
  Real* partial_moments;

  KOKKOS_FUNCTION void operator()(Index item, Scratch& scratch) const {
    const GroupSlice slice = slices[item];
    // Spare lanes repeat the last task, and write nothing.
    const Gaussian& gaussian = gaussians[slice.first + Kokkos::min(my_task(), slice.tasks - 1)];
    const int degree = gaussian.degree + layout.extra;
    Real* result = slice.number == 0
                       ? moments + layout.offset(gaussian.degree, gaussian.slot)
                       : partial_moments + slice.partial_of(slice.number, my_task(), degree);
    result = my_task() < slice.tasks && my_x() == 0 ? result : nullptr;
    for (int i = 0; result != nullptr && i < cartesian_count(degree); ++i) {
      result[i] = 0;
    }
    Degrees::dispatch(degree, [&](auto fixed) {
      add_slice<decltype(fixed)::value>(slice, gaussian, degree, scratch, result);
    });
  }

private:
  /// The values of a bar that have one x and z.
  struct alignas(16) BarRow {
    Real at[rows];
  };

  KOKKOS_FORCEINLINE_FUNCTION static int my_task() { return Warp::lane() & (group_size - 1); }

  KOKKOS_FORCEINLINE_FUNCTION static int my_x() {
    return static_cast<int>(static_cast<unsigned>(Warp::lane()) / group_size);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Interval hull(Interval mine) {
    return {Warp::min(mine.empty() ? no_period : mine.first),
            Warp::max(mine.empty() ? -no_period : mine.last)};
  }

  template <int Degree>
  KOKKOS_FORCEINLINE_FUNCTION void add_slice(const GroupSlice& slice, const Gaussian& gaussian,
                                             int degree, Scratch& scratch, Real* result) const {
    const LevelRecord& level = levels[slice.level];
    const Shape shape(gaussian, level);
    const Int3 centre{gaussian.centre[0], gaussian.centre[1], gaussian.centre[2]};
    Interval box[3];
    TERCET_UNROLL
    for (int d = 0; d < 3; ++d) {
      box[d] = intersection(hull(gaussian.bounds(d)), {0, level.extent[d] - 1});
    }
    const auto tabulate = [&](int axis, Interval range, auto& factors) {
      for (int i = my_x(); i < range.size(); i += width) {
        factors[i][my_task()] =
            shape.coordinate(axis, static_cast<Real>(range.first + i - centre[axis])).factor;
      }
    };
    for (int z = box[2].first; z <= box[2].last; z += window_planes) {
      for (int y = box[1].first & -rows; y <= box[1].last; y += window_rows) {
        const Interval along_y{y, Kokkos::min(y + window_rows - 1, box[1].last | (rows - 1))};
        const Interval along_z{z, Kokkos::min(z + window_planes - 1, box[2].last)};
        Warp::sync();
        tabulate(1, along_y, scratch.y_factor);
        tabulate(2, along_z, scratch.z_factor);
        Warp::sync();
        for (int x = (box[0].first & -width) + slice.number * width; x <= box[0].last;
             x += slice.count * width) {
          add_strip<Degree>(shape, level, centre, x + my_x(), along_y, along_z, degree, scratch,
                            result);
        }
      }
    }
  }

  template <int Degree>
  KOKKOS_FORCEINLINE_FUNCTION void add_strip(const Shape& shape, const LevelRecord& level,
                                             const Int3& centre, int index_x, Interval along_y,
                                             Interval along_z, int degree, const Scratch& scratch,
                                             Real* result) const {
    const Coordinate<Real> x = shape.coordinate(0, static_cast<Real>(index_x - centre[0]));
    const auto* bar =
        reinterpret_cast<const BarRow*>(boxes + level.box_index(index_x, along_y.first, 0));
    const int bar_stride = level.extent[2] * bar_edge;
    SectionSums<Degree, Real> section;
    for (int j = along_y.first; j <= along_y.last; j += rows, bar += bar_stride) {
      Coordinate<Real> y[rows];
      const auto first_row = static_cast<Real>(j - centre[1]);
      TERCET_UNROLL
      for (int r = 0; r < rows; ++r) {
        y[r] = shape.beside(x, first_row, r);
      }
      typename Shape::template Columns<rows> columns(
          shape, x, y, {along_z.first - centre[2], along_z.last - centre[2]});
      const Interval steps = columns.steps();
      const Interval planes =
          intersection(hull({steps.first + centre[2], steps.last + centre[2]}), along_z);
      if (planes.empty()) {
        continue;
      }
      const BarRow* values = bar + planes.first * bar_edge;
      int left = planes.last + 1 - planes.first;
      BarRow ahead[depth];
      TERCET_UNROLL
      for (int i = 0; i < depth; ++i) {
        if (i < left) {
          ahead[i] = values[i * bar_edge];
        }
      }
      columns.start();
      ColumnSums<Degree, rows, Real> sums;
      const Real* factors = &scratch.z_factor[planes.first - along_z.first][my_task()];
      int k = planes.first - centre[2];
      Real z = shape.offset(2, static_cast<Real>(k));
      const auto add_plane = [&](int i) {
        const int key = Shape::key(k + i);
        sums.add(
            degree, columns, [&](int r) { return ahead[i].at[r]; },
            [&](int r) { return columns.covers(r, key); },
            Powers<Degree, Real>(degree, i == 0 ? z : z + static_cast<Real>(i),
                                 factors[i * group_size]));
      };
      TERCET_NO_UNROLL
      for (; left >= depth; left -= depth, k += depth, z += depth, factors += depth * group_size) {
        values += depth * bar_edge;
        TERCET_UNROLL
        for (int i = 0; i < depth; ++i) {
          add_plane(i);
          if (depth + i < left) {
            ahead[i] = values[i * bar_edge];
          }
        }
      }
      TERCET_UNROLL
      for (int i = 0; i < depth - 1; ++i) {
        if (i < left) {
          add_plane(i);
        }
      }
      TERCET_UNROLL
      for (int r = 0; r < rows; ++r) {
        section.add(degree, sums.at[r],
                    Powers<Degree, Real>(degree, y[r].offset,
                                         scratch.y_factor[j + r - along_y.first][my_task()]));
      }
    }
    section.for_each_moment(degree, x.offset, x.factor, [&](int index, Real part) {
      const Real sum = Warp::sum_every<group_size>(part);
      if (result != nullptr) {
        // No other thread adds to this moment. An atomic only spares the wait for its old value.
        Kokkos::atomic_add(result + index, sum);
      }
    });
  }
};

/// Adds the later slices of each cut group to its first. An item is one of its tasks.
template <class Real>
struct MergeSlices : LightWarpKernel {
  const GroupSlice* groups;
  const Gaussian* gaussians;
  PolynomialLayout layout;
  Real* moments;
  const Real* partial_moments;

  KOKKOS_FUNCTION void operator()(Index item, Scratch& /*scratch*/) const {
    const GroupSlice group = groups[item / group_size];
    const auto task = static_cast<int>(item % group_size);
    if (task >= group.tasks) {
      return;
    }
    const Gaussian& gaussian = gaussians[group.first + task];
    const int degree = gaussian.degree + layout.extra;
    Real* result = moments + layout.offset(gaussian.degree, gaussian.slot);
    for (int i = Warp::lane(); i < cartesian_count(degree); i += warp_width) {
      Real sum = result[i];
      for (int number = 1; number < group.count; ++number) {
        sum += partial_moments[group.partial_of(number, task, degree) + i];
      }
      result[i] = sum;
    }
  }
};

} // namespace tercet::grid::detail
