// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Polynomials are arrays of coefficients in the monomial order of orbital.hpp. A pair matrix holds
// one coefficient for each product a * b of two monomials, at [a + cartesian_count(la) * b].

#include <tercet/core/detail/arch/compiler.hpp>
#include <tercet/grid/orbital.hpp>

#include <type_traits>

namespace tercet::grid {

/// Runs the loops of the functions below on the calling thread. Any type with this call serves, if
/// it finishes all of f(0) ... f(count - 1) before it returns.
struct SerialLoop {
  /// Calls f(0) ... f(count - 1).
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int count, const F& f) const {
    for (int i = 0; i < count; ++i) {
      f(i);
    }
  }
};

namespace detail {

/// One row of Pascal's triangle after the other: adds `shift` times each coefficient to that of the
/// next lower power along the axis, or the transpose of all that.
template <bool Transposed, int Axis>
KOKKOS_FORCEINLINE_FUNCTION void shift_axis(double* c, int stride, int degree, double shift) {
  const auto at = [&](int power, int u, int v) -> double& {
    const int index = Axis == 0   ? cartesian_index(power, u, v)
                      : Axis == 1 ? cartesian_index(u, power, v)
                                  : cartesian_index(u, v, power);
    return c[index * stride];
  };
  TERCET_UNROLL
  for (int u = 0; u < degree; ++u) {
    TERCET_UNROLL
    for (int v = 0; v < degree - u; ++v) {
      const int top = degree - u - v;
      TERCET_UNROLL
      for (int pass = 0; pass < top; ++pass) {
        TERCET_UNROLL
        for (int i = 0; i < top; ++i) {
          if (Transposed && i <= pass) {
            at(top - pass + i, u, v) += shift * at(top - pass + i - 1, u, v);
          } else if (!Transposed && i < top - pass) {
            at(top - i - 1, u, v) += shift * at(top - i, u, v);
          }
        }
      }
    }
  }
}

template <bool Transposed>
KOKKOS_FORCEINLINE_FUNCTION void shift_axes(double* c, int stride, int degree, const Vec3& shift) {
  shift_axis<Transposed, 0>(c, stride, degree, shift[0]);
  shift_axis<Transposed, 1>(c, stride, degree, shift[1]);
  shift_axis<Transposed, 2>(c, stride, degree, shift[2]);
}

template <bool Transposed, int Degree>
KOKKOS_FORCEINLINE_FUNCTION void shift_in_registers(double* c, int stride, const Vec3& shift) {
  double copy[cartesian_count(Degree)];
  for (int i = 0; i < cartesian_count(Degree); ++i) {
    copy[i] = c[i * stride];
  }
  shift_axes<Transposed>(copy, 1, Degree, shift);
  for (int i = 0; i < cartesian_count(Degree); ++i) {
    c[i * stride] = copy[i];
  }
}

template <bool Transposed>
KOKKOS_INLINE_FUNCTION void shift(double* c, int stride, int degree, const Vec3& by) {
  switch (degree) {
  case 0:
    return;
  case 1:
    return shift_in_registers<Transposed, 1>(c, stride, by);
  case 2:
    return shift_in_registers<Transposed, 2>(c, stride, by);
  case 3:
    return shift_in_registers<Transposed, 3>(c, stride, by);
  case 4:
    return shift_in_registers<Transposed, 4>(c, stride, by);
  default:
    return shift_axes<Transposed>(c, stride, degree, by);
  }
}

/// Calls f(position in the pair matrix, index of the product) for the products up to `degree`.
/// Calls that run side by side have different products.
template <class Loop, class F>
KOKKOS_FORCEINLINE_FUNCTION void for_each_product(const Loop& loop, int la, int lb, int degree,
                                                  const F& f) {
  const int rows = cartesian_count(la);
  const int columns = cartesian_count(lb);
  Int3 b{};
  for (int column = 0; column < columns; ++column, b = next_powers(b)) {
    const int room = degree - b[0] - b[1] - b[2];
    const int count = room >= la ? rows : cartesian_count(room < 0 ? -1 : room);
    if constexpr (std::is_same_v<Loop, SerialLoop>) {
      Int3 a{};
      for (int row = 0; row < count; ++row, a = next_powers(a)) {
        f(row + rows * column, cartesian_index(a[0] + b[0], a[1] + b[1], a[2] + b[2]));
      }
    } else {
      loop(count, [&](int row) {
        const Int3 a = cartesian_powers(row);
        f(row + rows * column, cartesian_index(a[0] + b[0], a[1] + b[1], a[2] + b[2]));
      });
    }
  }
}

} // namespace detail

/// The binomial expansion, in place: rewrites a polynomial in r - A as one in r - P, for
/// `shift` = P - A. Coefficient i is at coefficients[i * stride].
KOKKOS_INLINE_FUNCTION void expand_binomials(double* coefficients, int degree, const Vec3& shift,
                                             int stride = 1) {
  detail::shift<false>(coefficients, stride, degree, shift);
}

/// The transpose of expand_binomials: turns moments about P into moments about A.
KOKKOS_INLINE_FUNCTION void shift_moments(double* moments, int degree, const Vec3& shift,
                                          int stride = 1) {
  detail::shift<true>(moments, stride, degree, shift);
}

/// Two shells of monomials about the centres A and B, seen from the centre P of their product.
struct PairExpansion {
  int la = 0;    ///< The highest degree in r - A.
  int lb = 0;    ///< The highest degree in r - B.
  Vec3 from_a{}; ///< P - A.
  Vec3 from_b{}; ///< P - B.
};

/// Writes sum_ab pair[a, b] (r - A)^a (r - B)^b as a polynomial in r - P, without its terms above
/// `degree` (la + lb keeps all). Overwrites `pair`.
template <class Loop = SerialLoop>
KOKKOS_INLINE_FUNCTION void pair_to_polynomial(const PairExpansion& shells, double* pair,
                                               int degree, double* polynomial,
                                               const Loop& loop = {}) {
  const int rows = cartesian_count(shells.la);
  loop(cartesian_count(shells.lb),
       [&](int b) { expand_binomials(pair + rows * b, shells.la, shells.from_a); });
  loop(rows, [&](int a) { expand_binomials(pair + a, shells.lb, shells.from_b, rows); });
  loop(cartesian_count(degree), [&](int i) { polynomial[i] = 0; });
  detail::for_each_product(loop, shells.la, shells.lb, degree,
                           [&](int ab, int product) { polynomial[product] += pair[ab]; });
}

/// The transpose of pair_to_polynomial: from the moments of (r - P)^p up to `degree` to those of
/// (r - A)^a (r - B)^b. Entries whose degree exceeds `degree` mean nothing.
template <class Loop = SerialLoop>
KOKKOS_INLINE_FUNCTION void polynomial_to_pair(const PairExpansion& shells, const double* moments,
                                               int degree, double* pair, const Loop& loop = {}) {
  const int rows = cartesian_count(shells.la);
  const int columns = cartesian_count(shells.lb);
  if (degree < shells.la + shells.lb) {
    loop(rows * columns, [&](int ab) { pair[ab] = 0; });
  }
  detail::for_each_product(loop, shells.la, shells.lb, degree,
                           [&](int ab, int product) { pair[ab] = moments[product]; });
  loop(rows, [&](int a) { shift_moments(pair + a, shells.lb, shells.from_b, rows); });
  loop(columns, [&](int b) { shift_moments(pair + rows * b, shells.la, shells.from_a); });
}

} // namespace tercet::grid
