// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The arithmetic of collocate, which both schedules share: a polynomial by Horner's rule, one axis
// at a time. Fixing x leaves a section, which is a polynomial in y and z. Fixing y leaves a line,
// which is a column's polynomial in z, and absorbs the Gaussian's factors for x and y. A point then
// costs degree + 1 multiply-adds, whatever the number of monomials.

#include "gaussian/traits.hpp"

namespace tercet::grid::detail {

template <int Degree, class Real>
class Line {
public:
  /// Adds the line's value at z, times `weight`, where the mask is true.
  template <class Mask, class Weight>
  KOKKOS_FORCEINLINE_FUNCTION void add_at(int run_time_degree, Real z, Weight weight, Mask covered,
                                          Lanes<Real>& sum) const {
    const int degree = known_degree<Degree>(run_time_degree);
    Lanes<Real> value = coefficients[degree];
    TERCET_UNROLL
    for (int n = degree - 1; n >= 0; --n) {
      value = value * z + coefficients[n];
    }
    if constexpr (Processor::fma_delays_stores) {
      sum += opaque(covered ? value * weight : Lanes<Real>{});
    } else {
      add_product_where(covered, sum, value, weight);
    }
  }

  /// The same for a plane's Powers, or for their sums over several planes.
  template <class Mask>
  KOKKOS_FORCEINLINE_FUNCTION void add_for(const Lanes<Real>* powers, Mask covered,
                                           Lanes<Real>& sum) const {
    Lanes<Real> value = coefficients[0] * powers[0];
    TERCET_UNROLL
    for (int n = 1; n <= Degree; ++n) {
      value += coefficients[n] * powers[n];
    }
    sum = Processor::has_masked_arithmetic ? (covered ? sum + value : sum)
                                           : sum + opaque(covered ? value : Lanes<Real>{});
  }

  Lanes<Real> coefficients[degree_capacity(Degree) + 1];
};

/// With `Axis` 0, x and z change places.
template <int Degree, class Real, int Axis = 2>
class Section {
public:
  KOKKOS_FORCEINLINE_FUNCTION Section(int run_time_degree, const Real* polynomial, Lanes<Real> x) {
    const int degree = known_degree<Degree>(run_time_degree);
    TERCET_UNROLL
    for (int n = 0; n <= degree; ++n) {
      TERCET_UNROLL
      for (int m = 0; m <= degree - n; ++m) {
        Lanes<Real> value = polynomial[monomial_index<Axis>(degree - n - m, m, n)] - Lanes<Real>{};
        TERCET_UNROLL
        for (int l = degree - n - m - 1; l >= 0; --l) {
          value = value * x + polynomial[monomial_index<Axis>(l, m, n)];
        }
        coefficients_[yz_index(m, n)] = value;
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Line<Degree, Real>
  line_at(int run_time_degree, Lanes<Real> y, Lanes<Real> factor) const {
    const int degree = known_degree<Degree>(run_time_degree);
    Line<Degree, Real> line; // NOLINT(*-member-init): only what the degree reads is written
    TERCET_UNROLL
    for (int n = 0; n <= degree; ++n) {
      Lanes<Real> value = coefficients_[yz_index(degree - n, n)];
      TERCET_UNROLL
      for (int m = degree - n - 1; m >= 0; --m) {
        value = value * y + coefficients_[yz_index(m, n)];
      }
      line.coefficients[n] = value * factor;
    }
    return line;
  }

private:
  Lanes<Real> coefficients_[shell_size(degree_capacity(Degree))];
};

} // namespace tercet::grid::detail
