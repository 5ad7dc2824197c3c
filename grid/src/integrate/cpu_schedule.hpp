// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The CPU's schedule of integrate; integrate.cpp has the method. A thread owns a task, and keeps
// its moments for each SIMD lane apart until the end.

#include "gaussian/cpu_columns.hpp"
#include "gaussian/cpu_rows.hpp"
#include "integrate/moments.hpp"
#include "plan/plan_data.hpp"

namespace tercet::grid::detail {

/// Adds one window of a task to its moments.
template <class Walk, int Degree, class Real, class Shape>
TERCET_CPU_NOINLINE void integrate_window(const Shape& shape, const Window<Real>& window,
                                          int degree, const Real* potential,
                                          Lanes<Real>* __restrict__ moments) {
  constexpr int rows = Walk::rows;
  const Walk walk(shape, window, degree);
  const PowerTable<Degree, Real> y_powers(degree, window.y,
                                          Window<Real>::first_row + window.y.count + rows - 1);
  walk.for_each_section(
      [&](const auto& outer, Index address, const auto& for_each_block) TERCET_INLINE_LAMBDA {
        SectionSums<Degree, Real, Walk::axis> section;
        for_each_block(
            [&](const auto& row, auto& columns, const auto& for_each_step) TERCET_INLINE_LAMBDA {
              const Real* starts[rows];
              TERCET_UNROLL
              for (int r = 0; r < rows; ++r) {
                starts[r] = moved(potential, address + window.y.address[row(r)]);
              }
              ColumnSums<Degree, rows, Real> sums;
              for_each_step([&](int /*entry*/, Index step, const auto& covers, const auto& power)
                                TERCET_INLINE_LAMBDA {
                                  const auto value = [&](int r) {
                                    walk.prefetch(moved(starts[r], step));
                                    return load_lanes(moved(starts[r], step));
                                  };
                                  sums.add(degree, columns, value, covers, power);
                                });
              TERCET_UNROLL
              for (int r = 0; r < rows; ++r) {
                section.add(degree, sums.at[r], [&](int m) { return y_powers.at[m][row(r)]; });
              }
            });
        section.for_each_moment(degree, outer.offset, outer.factor,
                                [&](int index, Lanes<Real> part) { moments[index] += part; });
      });
}

template <class Real>
struct IntegrateTasks {
  struct Scratch {
    Window<Real> window;
    Lanes<Real> moments[cartesian_count(max_degree)];
  };

  static constexpr int chunk_size = 1;

  const LevelRecord* levels;
  const Gaussian* gaussians;
  PolynomialLayout layout;
  const Real* boxes;
  GridArrays<const Real> grids;
  Real* moments;
  Index tasks, items; ///< An item is a run of tasks.

  KOKKOS_FUNCTION void operator()(Index item, Scratch& scratch) const {
    for (Index task = item * tasks / items; task < (item + 1) * tasks / items; ++task) {
      integrate(task, scratch);
    }
  }

private:
  KOKKOS_FORCEINLINE_FUNCTION void integrate(Index task, Scratch& scratch) const {
    const Gaussian& gaussian = gaussians[task];
    const int degree = gaussian.degree + layout.extra;
    int number = 0;
    while (task >= levels[number].end_gaussian) {
      ++number;
    }
    const LevelRecord& level = levels[number];
    const Storage<const Real> storage(level, grid_of(grids, number, level), boxes);
    Real* result = moments + layout.offset(gaussian.degree, gaussian.slot);
    prefetch_l1(result);
    for (int i = 0; i < cartesian_count(degree); ++i) {
      scratch.moments[i] = Lanes<Real>{};
    }
    const auto add_shape = [&]<class Shape>(const Shape& shape) {
      const auto add_window = [&]<int Degree>(std::integral_constant<int, Degree>) {
        if constexpr (Shape::stepped && degree_capacity(Degree) <= 2) {
          if (walks_by_rows(gaussian, storage)) {
            return integrate_window<RowWalk<Real, Degree, true>, Degree>(
                shape, scratch.window, degree, storage.values, scratch.moments);
          }
        }
        integrate_window<ColumnWalk<Shape, Degree, true, true>, Degree>(
            shape, scratch.window, degree, storage.values, scratch.moments);
      };
      scratch.window.for_each(shape, gaussian, task, level, storage, level.stored_indices(0),
                              level.stored_indices(1),
                              [&] { dispatch_degree<Real>(degree, add_window); });
    };
    if (gaussian.stepped()) {
      add_shape(SteppedSphere<Real>(gaussian, level));
    } else {
      add_shape(TrueSphere<Real>(gaussian, level));
    }
    for (int i = 0; i < cartesian_count(degree); ++i) {
      result[i] = reduce_lanes<Real>(scratch.moments[i], [](Real a, Real b) { return a + b; });
    }
  }
};

} // namespace tercet::grid::detail
