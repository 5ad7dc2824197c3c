// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The arithmetic of integrate, which both schedules share. It is the transpose of
// collocate/horner.hpp: the sum over points is taken one axis at a time. A column keeps one sum for
// each power of z, so a point costs degree + 1 multiply-adds. Its sums are then multiplied by the
// powers of y and added to those of its section, and a section's by the powers of x.

#include "gaussian/powers.hpp"

namespace tercet::grid::detail {

template <int Degree, int Rows, class Real>
struct ColumnSums {
  Lanes<Real> at[Rows][degree_capacity(Degree) + 1]{};

  /// Adds one plane. potential(r) and covers(r) belong to column r, and power(n) to the plane.
  template <class Columns, class Potential, class Covers, class Power>
  KOKKOS_FORCEINLINE_FUNCTION void add(int run_time_degree, Columns& columns,
                                       const Potential& potential, const Covers& covers,
                                       const Power& power) {
    const int degree = known_degree<Degree>(run_time_degree);
    decltype(covers(0)) covered[Rows];
    Lanes<Real> value[Rows];
    TERCET_UNROLL
    for (int r = 0; r < Rows; ++r) {
      covered[r] = covers(r);
      value[r] = columns.weigh(r, covered[r], potential(r));
    }
    TERCET_UNROLL
    for (int n = 0; n <= degree; ++n) {
      const Lanes<Real> weight = power(n) - Lanes<Real>{};
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        add_product_where(covered[r], at[r][n], weight, value[r]);
      }
    }
  }
};

/// With `Axis` 0, x and z change places.
template <int Degree, class Real, int Axis = 2>
class SectionSums {
public:
  /// Adds a column's sums; power(m) belongs to its y.
  template <class Power>
  KOKKOS_FORCEINLINE_FUNCTION void add(int run_time_degree, const Lanes<Real>* column,
                                       const Power& power) {
    const int degree = known_degree<Degree>(run_time_degree);
    TERCET_UNROLL
    for (int m = 0; m <= degree; ++m) {
      TERCET_UNROLL
      for (int n = 0; n <= degree - m; ++n) {
        at_[yz_index(m, n)] += column[n] * power(m);
      }
    }
  }

  /// Calls f(number of a monomial, this section's part of its moment).
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_moment(int run_time_degree, Lanes<Real> x,
                                                   Lanes<Real> factor, const F& f) const {
    const int degree = known_degree<Degree>(run_time_degree);
    TERCET_UNROLL
    for (int l = 0; l <= degree; ++l, factor *= x) {
      TERCET_UNROLL
      for (int m = 0; m <= degree - l; ++m) {
        TERCET_UNROLL
        for (int n = 0; n <= degree - l - m; ++n) {
          f(monomial_index<Axis>(l, m, n), at_[yz_index(m, n)] * factor);
        }
      }
    }
  }

private:
  Lanes<Real> at_[shell_size(degree_capacity(Degree))]{};
};

} // namespace tercet::grid::detail
