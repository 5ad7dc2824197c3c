#pragma once

// The arithmetic of collocate, which both schedules share: a polynomial times a Gaussian, at the
// points of one register block.
//
// A column is the points with one x and y. Horner's rule in x and then in y leaves a polynomial in
// z for each column, which absorbs the tables' factors for x and y. A point then costs degree + 1
// multiply-adds, whatever the number of monomials. A true sphere adds three multiplications for its
// recurrence.

#include "gaussian/passes.hpp"

namespace tercet::grid::detail {

/// Adds polynomial times Gaussian to one register block. `shape` says which points the Gaussian
/// covers, as window.hpp describes, and `tables` holds what depends on one coordinate. `target` has
/// for_planes(planes, f), which calls f(k) at least for those planes, and at(r, k), this thread's
/// value in its column r.
template <int Degree, int Rows, class Real, class Shape, class Tables, class Target>
KOKKOS_FORCEINLINE_FUNCTION void
collocate_register_block(const Shape& shape, const Tables& tables, int run_time_degree,
                         const Real* __restrict__ polynomial, RegisterBlock place, Target& target) {
  typename Shape::template Columns<Rows> columns(shape, tables, place);
  if (columns.planes.empty()) {
    return;
  }
  const int degree = Degree == any_degree ? run_time_degree : Degree;
  const Lanes<Real> x = load_lanes(&tables.offset[Tables::x + place.lane_x()]);
  const Lanes<Real> x_factor = load_lanes(&tables.factor[Tables::x + place.lane_x()]);
  Real y[Rows];
  Lanes<Real> factor[Rows];
  TERCET_UNROLL
  for (int r = 0; r < Rows; ++r) {
    y[r] = tables.offset[Tables::y + place.lane_y(r)];
    factor[r] = x_factor * tables.factor[Tables::y + place.lane_y(r)];
  }

  // Horner's rule in x and y leaves each column a polynomial in z.
  Lanes<Real> line[Rows][(Degree == any_degree ? max_degree : Degree) + 1];
  TERCET_UNROLL
  for (int n = 0; n <= degree; ++n) {
    Lanes<Real> in_y[Rows];
    TERCET_UNROLL
    for (int r = 0; r < Rows; ++r) {
      in_y[r] = polynomial[cartesian_index(0, degree - n, n)] - Lanes<Real>{};
    }
    TERCET_UNROLL
    for (int m = degree - n - 1; m >= 0; --m) {
      Lanes<Real> in_x = polynomial[cartesian_index(degree - n - m, m, n)] - Lanes<Real>{};
      TERCET_UNROLL
      for (int l = degree - n - m - 1; l >= 0; --l) {
        in_x = in_x * x + polynomial[cartesian_index(l, m, n)];
      }
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        in_y[r] = in_y[r] * y[r] + in_x;
      }
    }
    TERCET_UNROLL
    for (int r = 0; r < Rows; ++r) {
      line[r][n] = in_y[r] * factor[r];
    }
  }

  target.for_planes(columns.planes, [&](int k) {
    const Real z = tables.offset[Tables::z + k];
    const Real z_factor = tables.factor[Tables::z + k];
    TERCET_UNROLL
    for (int r = 0; r < Rows; ++r) {
      Lanes<Real> value = line[r][degree];
      TERCET_UNROLL
      for (int n = degree - 1; n >= 0; --n) {
        value = value * z + line[r][n];
      }
      const auto covered = columns.covers(tables, r, k);
      add_product_where(covered, target.at(r, k), value, columns.weigh(r, covered, z_factor));
    }
  });
}

} // namespace tercet::grid::detail
