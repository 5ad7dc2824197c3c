#pragma once

// The CPU's schedule of collocate; collocate.cpp has the method and the terms.
//
// A pencil is a rectangle of a box in x and y, through all its planes along z. A thread owns a
// pencil. It goes through the Gaussians in the bins near it, in their fixed order, and adds the
// part of each that lies inside straight to memory. No two threads write one point, so there are no
// atomics, and the result repeats bit for bit with any number of threads.

#include "collocate/register_block.hpp"
#include "plan/plan_data.hpp"

namespace tercet::grid::detail {

/// The columns of a register block, where they lie in the box.
template <class Real>
struct BlockInBox {
  Real* first;
  Index row_stride, plane_stride;

  KOKKOS_FORCEINLINE_FUNCTION Lanes<Real>& at(int r, int k) const {
    return *reinterpret_cast<Lanes<Real>*>(first + r * row_stride + k * plane_stride);
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION static void for_planes(Interval planes, const F& f) {
    for (int k = planes.first; k <= planes.last; ++k) {
      f(k);
    }
  }
};

/// Adds one window of a task to the box.
template <int Degree, class Real, class Shape>
TERCET_CPU_NOINLINE void collocate_window(const Shape& shape, const WindowTables<Real>& tables,
                                          const Window& window, const LevelRecord& level,
                                          int degree, const Real* polynomial, Real* boxes) {
  constexpr int rows =
      rows_for((Degree == any_degree ? max_degree : Degree) + 1 + Shape::registers_per_column);
  for (int x = 0; x <= window.used[0].last; x += strip<Real>) {
    BlockInBox<Real> block{
        boxes + level.box_index<Real>(window.corner[0] + x, window.corner[1], window.corner[2]),
        level.row_stride<Real>(), level.plane_stride<Real>()};
    for (int y = 0; y <= window.used[1].last; y += rows, block.first += rows * block.row_stride) {
      collocate_register_block<Degree, rows>(shape, tables, degree, polynomial, {x, y}, block);
    }
  }
}

template <class ThePass>
struct CollocatePencils {
  using Real = typename ThePass::Real;
  using Shape = typename ThePass::Shape;
  using Scratch = WindowTables<Real>;
  static constexpr int chunk_size = 1;

  View<const Pencil*> pencils;
  View<const LevelRecord*> levels;
  View<const int*> bin_starts;
  View<const Gaussian*> gaussians;
  PolynomialLayout layout;
  const Real* polynomials;
  Real* boxes;
  bool accumulate; ///< Onto what another pass has left.
  int* taken;      ///< Threads draw from this counter, so the plan's small pencils come last.

  KOKKOS_FUNCTION void operator()(Index /*item*/, Scratch& tables) const {
    const Pencil& pencil = pencils(Kokkos::atomic_fetch_inc(taken));
    const LevelRecord& level = levels(pencil.level);
    for (int x = pencil.x.first; !accumulate && x <= pencil.x.last; x += strip<Real>) {
      Real* first = boxes + level.box_index<Real>(x, pencil.y.first, 0);
      const Index count = Index{pencil.y.size()} * level.row_stride<Real>();
      for (Index i = 0; i < count; ++i) {
        first[i] = 0;
      }
    }
    const Interval x_bins = bins_near(level, 0, pencil.x);
    const Interval y_bins = bins_near(level, 1, pencil.y);
    for (int z = 0; z < level.bins[2]; ++z) {
      for (int y = y_bins.first; y <= y_bins.last; ++y) {
        const Interval row = gaussians_in_row(level, bin_starts.data(), x_bins, y, z);
        for (int i = row.first; i <= row.last; ++i) {
          prefetch_l1(polynomial_of(gaussians(Kokkos::min(i + 2, row.last))));
          if (ThePass::serves(gaussians(i), layout.extra)) {
            add(gaussians(i), level, pencil, tables);
          }
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION const Real* polynomial_of(const Gaussian& gaussian) const {
    return polynomials + layout.offset(gaussian.degree, gaussian.slot);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const Gaussian& gaussian, const LevelRecord& level,
                                       const Pencil& pencil, Scratch& tables) const {
    const int degree = gaussian.degree + layout.extra;
    for_each_window<Real>(gaussian, level, pencil.x, pencil.y, [&](const Window& window) {
      Shape::tabulate(gaussian, level, window, tables);
      const Shape shape(gaussian, level, window);
      ThePass::Degrees::dispatch(degree, [&](auto fixed) {
        collocate_window<decltype(fixed)::value>(shape, tables, window, level, degree,
                                                 polynomial_of(gaussian), boxes);
      });
    });
  }
};

} // namespace tercet::grid::detail
