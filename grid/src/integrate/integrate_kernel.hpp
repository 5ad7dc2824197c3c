#pragma once

// The grid side of integrate, which is the transpose of collocate.cpp's: for each task it finds the
// moments sum_r V(r) x^l y^m z^n exp(-exponent |r - P|^2) of the potential V, with x, y and z in
// grid steps from the centre P.
//
// The sum is taken one axis at a time. A lane walks its columns along z and keeps one sum for each
// power n, so a point costs degree + 1 multiply-adds. After a register block these are multiplied
// by the powers of y, and after a strip by those of x. A warp owns a task, so there are no atomics
// and the result repeats bit for bit.

#include "gaussian/passes.hpp"
#include "plan/plan_data.hpp"

namespace tercet::grid::detail {

template <class Real, int Degree>
struct MomentScratch {
  using Tables = WindowTables<Real>;
  Tables tables;
  /// A CPU tabulates factor times offset^n. A GPU is short of loads and not of multiplications, so
  /// it computes them again.
  static constexpr bool keeps_powers = Processor::relies_on_caches;
  Real powers[keeps_powers ? Degree + 1 : 1][keeps_powers ? Tables::size : 1];
  /// A strip's sums over y and z, [powers of y and z][x]; padded against bank conflicts.
  Real strip_sums[shell_size(Degree)][strip<Real> + Processor::bank_padding];
  Lanes<Real> moments[cartesian_count(Degree)];

  KOKKOS_FORCEINLINE_FUNCTION void tabulate_powers(const Window& window, int degree) {
    for (int axis = 1; keeps_powers && axis < 3; ++axis) {
      const int first = axis == 1 ? Tables::y : Tables::z;
      for (int i = first; i <= first + window.used[axis].last; i += lane_count<Real>) {
        Lanes<Real> power = load_lanes(&tables.factor[i]);
        TERCET_UNROLL
        for (int n = 0; n <= degree; ++n, power *= load_lanes(&tables.offset[i])) {
          store_lanes<Real>(&powers[n][i], power);
        }
      }
    }
  }

  /// Calls f(n, factor times offset^n) for an entry of y or z.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_power(int entry, int degree, const F& f) const {
    const Real offset = tables.offset[entry];
    Real power = tables.factor[entry];
    TERCET_UNROLL
    for (int n = 0; n <= degree; ++n, power *= offset) {
      f(n, keeps_powers ? powers[n][entry] : power);
    }
  }
};

/// Adds one register block to `sums`, which are ordered like the monomials y^m z^n of one shell.
/// `potential` points to this thread's first column on the window's first plane.
template <int Degree, int Rows, class Real, class Shape, class Scratch>
KOKKOS_FORCEINLINE_FUNCTION void
integrate_register_block(const Shape& shape, const Scratch& scratch, int run_time_degree,
                         RegisterBlock place, const Real* __restrict__ potential, int row_stride,
                         int plane_stride, Lanes<Real>* sums) {
  using Tables = typename Scratch::Tables;
  const Tables& tables = scratch.tables;
  typename Shape::template Columns<Rows> columns(shape, tables, place);
  if (columns.planes.empty()) {
    return;
  }
  const int degree = Degree == any_degree ? run_time_degree : Degree;
  Lanes<Real> line[Rows][(Degree == any_degree ? max_degree : Degree) + 1]{};
  potential += Index{columns.planes.first} * plane_stride;
  // A GPU's compiler does not move loads ahead of a true sphere's recurrence by itself.
  constexpr int depth = !Processor::runs_out_of_order && !Shape::stepped ? 4 : 1;
  for (int first = columns.planes.first; first <= columns.planes.last; first += depth) {
    Lanes<Real> value[depth][Rows];
    TERCET_UNROLL
    for (int i = 0; i < depth; ++i, potential += plane_stride) {
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        value[i][r] =
            load_where(columns.covers(tables, r, first + i), potential + r * y_lanes * row_stride);
      }
    }
    TERCET_UNROLL
    for (int i = 0; i < depth; ++i) {
      if (first + i > columns.planes.last) {
        break;
      }
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        value[i][r] = columns.weigh(r, columns.covers(tables, r, first + i), value[i][r]);
      }
      scratch.for_each_power(Tables::z + first + i, degree, [&](int n, Real power) {
        TERCET_UNROLL
        for (int r = 0; r < Rows; ++r) {
          line[r][n] += value[i][r] * power;
        }
      });
    }
  }

  TERCET_UNROLL
  for (int r = 0; r < Rows; ++r) {
    scratch.for_each_power(Tables::y + place.lane_y(r), degree, [&](int m, Real power) {
      TERCET_UNROLL
      for (int n = 0; n <= degree - m; ++n) {
        sums[shell_size(m + n - 1) + n] += line[r][n] * power;
      }
    });
  }
}

/// Multiplies a strip's sums by the powers of x, and adds them to the moments.
template <class Real, class Scratch>
KOKKOS_FORCEINLINE_FUNCTION void add_strip_to_moments(int degree, int first_x, Scratch& scratch) {
  int yz_degree = 0;
  for (int yz = Warp::lane(); yz < shell_size(degree); yz += warp_width) {
    while (shell_size(yz_degree) <= yz) {
      ++yz_degree;
    }
    constexpr int count = strip<Real> / lane_count<Real>;
    Lanes<Real> term[count];
    TERCET_UNROLL
    for (int i = 0; i < count; ++i) {
      term[i] = load_lanes(&scratch.strip_sums[yz][i]);
    }
    for (int total = yz_degree; total <= degree; ++total) {
      Lanes<Real>& moment = scratch.moments[cartesian_count(total - 1) + yz];
      Lanes<Real> sum = moment;
      TERCET_UNROLL
      for (int i = 0; i < count; ++i) {
        sum += term[i];
        term[i] *= load_lanes(&scratch.tables.offset[Scratch::Tables::x + first_x + i]);
      }
      moment = sum;
    }
  }
}

/// Adds one window of a task to its moments.
template <int Degree, class Real, class Shape, class Scratch>
TERCET_CPU_NOINLINE void integrate_window(const Shape& shape, const Window& window,
                                          const LevelRecord& level, int run_time_degree,
                                          const Real* boxes, Scratch& scratch) {
  constexpr int capacity = Degree == any_degree ? max_degree : Degree;
  constexpr int rows = rows_for(capacity + 1 + Shape::registers_per_column);
  const int degree = Degree == any_degree ? run_time_degree : Degree;
  scratch.tabulate_powers(window, degree);
  const int row_stride = level.row_stride<Real>();
  const int plane_stride = level.plane_stride<Real>();
  for (int x = 0; x <= window.used[0].last; x += strip<Real>) {
    const RegisterBlock start{x, 0};
    const Real* potential =
        boxes + level.box_index<Real>(window.corner[0] + start.lane_x(),
                                      window.corner[1] + start.lane_y(0), window.corner[2]);
    Lanes<Real> sums[shell_size(capacity)]{};
    for (int y = 0; y <= window.used[1].last; y += rows * y_lanes) {
      integrate_register_block<Degree, rows>(shape, scratch, degree, {x, y},
                                             potential + y * row_stride, row_stride, plane_stride,
                                             sums);
    }

    const Lanes<Real> x_factor =
        load_lanes(&scratch.tables.factor[Scratch::Tables::x + start.lane_x()]);
    Warp::sync();
    const int count = shell_size(degree);
    TERCET_UNROLL
    for (int yz = 0; yz < count; ++yz) {
      const Lanes<Real> sum = Warp::sum_every<x_lanes>(sums[yz]) * x_factor;
      if (Warp::lane() < x_lanes) {
        store_lanes<Real>(&scratch.strip_sums[yz][Warp::lane()], sum);
      }
    }
    Warp::sync();
    add_strip_to_moments<Real>(degree, x, scratch);
  }
}

template <class ThePass>
struct IntegrateTasks {
  using Real = typename ThePass::Real;
  using Shape = typename ThePass::Shape;
  using Degrees = typename ThePass::Degrees;
  using Scratch = MomentScratch<Real, Degrees::last>;
  static constexpr int warps_per_team = Degrees::last <= 4 ? 4 : Degrees::last <= 8 ? 2 : 1;
  static constexpr int min_blocks_per_sm = Degrees::last == 6                     ? 6
                                           : Degrees::last <= 4 && Shape::stepped ? 5
                                                                                  : 4;
  static constexpr int chunk_size = 64;

  View<const LevelRecord*> levels;
  View<const Gaussian*> gaussians;
  PolynomialLayout layout;
  const Real* boxes;
  Real* moments;

  KOKKOS_FUNCTION void operator()(Index item, Scratch& scratch) const {
    const Gaussian& gaussian = gaussians(item);
    const int degree = gaussian.degree + layout.extra;
    if (!ThePass::serves(gaussian, layout.extra)) {
      return;
    }
    const LevelRecord* level = levels.data();
    while (item >= level->end_gaussian) {
      ++level;
    }
    for (int i = Warp::lane(); i < cartesian_count(degree); i += warp_width) {
      scratch.moments[i] = Lanes<Real>{};
    }

    for_each_window<Real>(
        gaussian, *level, {0, level->extent[0] - 1}, {0, level->extent[1] - 1},
        [&](const Window& window) { add(gaussian, *level, window, degree, scratch); });

    Warp::sync();
    Real* result = moments + layout.offset(gaussian.degree, gaussian.slot);
    for (int i = Warp::lane(); i < cartesian_count(degree); i += warp_width) {
      result[i] = reduce_lanes<Real>(scratch.moments[i], [](Real a, Real b) { return a + b; });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const Gaussian& gaussian, const LevelRecord& level,
                                       const Window& window, int degree, Scratch& scratch) const {
    Warp::sync();
    Shape::tabulate(gaussian, level, window, scratch.tables);
    Warp::sync();
    const Shape shape(gaussian, level, window);
    Degrees::dispatch(degree, [&](auto fixed) {
      integrate_window<decltype(fixed)::value>(shape, window, level, degree, boxes, scratch);
    });
  }
};

} // namespace tercet::grid::detail
