// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The CPU's schedule of collocate; collocate.cpp has the method and the terms.
//
// A pencil is a rectangle of a level in x and y, through all its planes along z. A thread owns a
// pencil. It goes through the Gaussians in the bins near it, in their fixed order, and adds the
// part of each that lies inside straight to memory. No two threads write one point, so there are no
// atomics, and the result repeats bit for bit with any number of threads.

#include "collocate/horner.hpp"
#include "gaussian/cpu_columns.hpp"
#include "gaussian/cpu_rows.hpp"
#include "plan/plan_data.hpp"

namespace tercet::grid::detail {

/// Horner's rule along the last axis needs fewer registers and loads than its powers do, but cannot
/// take several points at once.
template <class Shape, int Degree>
inline constexpr bool by_powers = degree_capacity(Degree) <= 2 && Shape::stepped;

/// Adds one window of a task to its level.
template <class Walk, int Degree, class Real, class Shape>
TERCET_CPU_NOINLINE void collocate_window(const Shape& shape, const Window<Real>& window,
                                          int degree, const Real* polynomial, Real* values) {
  constexpr int rows = Walk::rows;
  const Walk walk(shape, window, degree);
  walk.for_each_section(
      [&](const auto& outer, Index address, const auto& for_each_block) TERCET_INLINE_LAMBDA {
        const Section<Degree, Real, Walk::axis> section(degree, polynomial, outer.offset);
        for_each_block([&](const auto& row, [[maybe_unused]] auto& columns,
                           const auto& for_each_step) TERCET_INLINE_LAMBDA {
          Line<Degree, Real> lines[rows];
          Real* starts[rows];
          TERCET_UNROLL
          for (int r = 0; r < rows; ++r) {
            const Coordinate<Lanes<Real>> y = window.row_at(row(r));
            lines[r] = section.line_at(degree, y.offset, outer.factor * y.factor);
            starts[r] = moved(values, address + window.y.address[row(r)]);
          }
          for_each_step(
              [&](int k, Index step, const auto& covers, const auto& power) TERCET_INLINE_LAMBDA {
                // These are loaded once, before the stores that might alias them.
                const Real z = window.z.offset[k];
                const Real factor = window.z.factor[k];
                Lanes<Real> powers[by_powers<Shape, Degree> ? Degree + 1 : 1];
                for (int n = 0; by_powers<Shape, Degree> && n <= Degree; ++n) {
                  powers[n] = power(n) - Lanes<Real>{};
                }
                TERCET_UNROLL
                for (int r = 0; r < rows; ++r) {
                  const auto covered = covers(r);
                  walk.prefetch(moved(starts[r], step));
                  Lanes<Real> sum = load_lanes(moved(starts[r], step));
                  if constexpr (by_powers<Shape, Degree>) {
                    lines[r].add_for(powers, covered, sum);
                  } else {
                    lines[r].add_at(degree, z, columns.weigh(r, covered, factor), covered, sum);
                  }
                  store_lanes<Real>(moved(starts[r], step), sum);
                }
              });
        });
      });
}

template <class Real>
struct CollocatePencils {
  using Scratch = Window<Real>;
  static constexpr int chunk_size = 1;

  const Pencil* pencils;
  const LevelRecord* levels;
  const int* bin_starts;
  const Gaussian* gaussians;
  PolynomialLayout layout;
  const Real* polynomials;
  Real* boxes;
  GridArrays<Real> grids;
  int* taken; ///< Threads draw from this counter, so the plan's small pencils come last.

  KOKKOS_FUNCTION void operator()(Index /*item*/, Scratch& window) const {
    const Pencil& pencil = pencils[Kokkos::atomic_fetch_inc(taken)];
    const LevelRecord& level = levels[pencil.level];
    const Storage<Real> storage(level, grid_of(grids, pencil.level, level), boxes);
    clear(pencil, level, storage);
    const Interval along_x = intersection(pencil.x, level.stored_indices(0));
    const Interval along_y = intersection(pencil.y, level.stored_indices(1));
    if (along_x.empty() || along_y.empty()) {
      return;
    }
    const int* starts = bin_starts + level.first_bin;
    for (int row = 0; row < level.bins[1] * level.bins[2]; ++row, starts += level.bins[0]) {
      if (starts[0] == starts[level.bins[0]] ||
          !meets(level, 1, reach_of_bin(level, 1, row % level.bins[1]), along_y)) {
        continue;
      }
      for (int bin = 0; bin < level.bins[0]; ++bin) {
        const int end = starts[bin + 1];
        if (starts[bin] == end || !meets(level, 0, reach_of_bin(level, 0, bin), along_x)) {
          continue;
        }
        for (int i = starts[bin]; i < end; ++i) {
          prefetch_l1(polynomial_of(gaussians[Kokkos::min(i + 2, end - 1)]));
          add(i, level, storage, along_x, along_y, window);
        }
      }
    }
  }

private:
  KOKKOS_FORCEINLINE_FUNCTION static void clear(const Pencil& pencil, const LevelRecord& level,
                                                const Storage<Real>& storage) {
    // The pencil's rows are contiguous in each plane of a grid, and in each strip of a box.
    const int axis = level.in_place ? 2 : 0;
    const Interval range = level.in_place ? Interval{0, level.extent[2] - 1} : pencil.x;
    const Index count = pencil.y.size() * storage.stride[1];
    for (int i = range.first; i <= range.last; i += level.in_place ? 1 : lane_count<Real>) {
      Real* first = storage.values + i * storage.stride[axis] + pencil.y.first * storage.stride[1];
      for (Index n = 0; n < count; ++n) {
        first[n] = 0;
      }
    }
  }

  /// Whether an image of `range` meets `bounds`.
  KOKKOS_FORCEINLINE_FUNCTION static bool meets(const LevelRecord& level, int axis, Interval bounds,
                                                Interval range) {
    return range.size() == level.stored(axis) ||
           wrap(range.last - bounds.first, level.period[axis]) < range.size() + bounds.size() - 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION const Real* polynomial_of(const Gaussian& gaussian) const {
    return polynomials + layout.offset(gaussian.degree, gaussian.slot);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(int number, const LevelRecord& level,
                                       const Storage<Real>& storage, Interval along_x,
                                       Interval along_y, Scratch& window) const {
    const Gaussian& gaussian = gaussians[number];
    if (!meets(level, 0, gaussian.bounds(0), along_x) ||
        !meets(level, 1, gaussian.bounds(1), along_y)) {
      return;
    }
    const int degree = gaussian.degree + layout.extra;
    const auto add_shape = [&]<class Shape>(const Shape& shape) {
      window.for_each(shape, gaussian, number, level, storage, along_x, along_y, [&] {
        dispatch_degree<Real>(degree, [&]<int Degree>(std::integral_constant<int, Degree>) {
          const Real* polynomial = polynomial_of(gaussian);
          if constexpr (by_powers<Shape, Degree>) {
            if (walks_by_rows(gaussian, storage)) {
              return collocate_window<RowWalk<Real, Degree, false>, Degree>(
                  shape, window, degree, polynomial, storage.values);
            }
          }
          collocate_window<ColumnWalk<Shape, Degree, by_powers<Shape, Degree>, false>, Degree>(
              shape, window, degree, polynomial, storage.values);
        });
      });
    };
    if (gaussian.stepped()) {
      add_shape(SteppedSphere<Real>(gaussian, level));
    } else {
      add_shape(TrueSphere<Real>(gaussian, level));
    }
  }
};

} // namespace tercet::grid::detail
