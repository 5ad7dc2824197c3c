// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A task's gradient and virial. Let sum_ab p_ab a b = Q g, for a polynomial Q in u = r - P and the
// Gaussian g of exponent z = za + zb, and let <f> = sum_r V f g. Then
//
//   dE/dA_j         = 2 za <(u + P - A)_j Q> - sum_ab p_ab a_j h[a lowered along j, b]
//   dE/dA + dE/dB   = <2 z u Q - grad Q>
//   virial_ij       = <u_i (2 z u_j Q - d_j Q)> + (P - A)_i dE/dA_j + (P - B)_i dE/dB_j
//
// So the pair matrices need no higher degrees; only the moments do.

#include "matrix/pair_launch.hpp"
#include "matrix/pair_math.hpp"

namespace tercet::grid::detail {

/// The numbers of the monomials with one power more or less along an axis.
struct Neighbours {
  int up[3];
  int down[3]; ///< The monomial itself where it has no power to lose.

  KOKKOS_FORCEINLINE_FUNCTION Neighbours(int index, const Int3& powers) {
    const int yz = powers[1] + powers[2];
    const int degree = powers[0] + yz;
    TERCET_UNROLL
    for (int d = 0; d < 3; ++d) {
      up[d] = index + shell_size(degree) + (d == 0 ? 0 : yz + d);
      down[d] = powers[d] == 0 ? index : index - shell_size(degree - 1) - (d == 0 ? 0 : yz + d - 1);
    }
  }
};

/// sum_ab p_ab a_j h[a lowered along j, b].
template <class Loop>
KOKKOS_FORCEINLINE_FUNCTION Sums<3> sum_lowered(const Loop& loop, const PairMatrix& p,
                                                const PairMatrix& h) {
  return sum_over<3>(loop, p.rows(), [&](int row, Sums<3>& sums) {
    const Int3 powers = cartesian_powers(row);
    const Neighbours a(row, powers);
    double lowered[3]{};
    for (int b = 0; b < p.columns(); ++b) {
      TERCET_UNROLL
      for (int j = 0; j < 3; ++j) {
        lowered[j] += p.column(b)[row] * h.column(b)[a.down[j]];
      }
    }
    TERCET_UNROLL
    for (int j = 0; j < 3; ++j) {
      sums.at[j] += powers[j] * lowered[j];
    }
  });
}

/// <Q>, <u Q> and <grad Q>.
template <class Loop>
KOKKOS_FORCEINLINE_FUNCTION Sums<7> sum_first_order(const Loop& loop, int degree, const double* q,
                                                    const double* moments) {
  return sum_over<7>(loop, cartesian_count(degree), [&](int i, Sums<7>& sums) {
    const Int3 powers = cartesian_powers(i);
    const Neighbours next(i, powers);
    sums.at[0] += q[i] * moments[i];
    TERCET_UNROLL
    for (int j = 0; j < 3; ++j) {
      sums.at[1 + j] += q[i] * moments[next.up[j]];
      sums.at[4 + j] += q[i] * powers[j] * moments[next.down[j]];
    }
  });
}

/// <u_i (2 z u_j Q - d_j Q)>, at 3 i + j.
template <class Loop>
KOKKOS_FORCEINLINE_FUNCTION Sums<9> sum_second_order(const Loop& loop, int degree, const double* q,
                                                     const double* moments, double twice_z) {
  return sum_over<9>(loop, cartesian_count(degree), [&](int index, Sums<9>& sums) {
    const Int3 powers = cartesian_powers(index);
    const Neighbours next(index, powers);
    TERCET_UNROLL
    for (int i = 0; i < 3; ++i) {
      Int3 raised = powers;
      ++raised[i];
      const Neighbours second(next.up[i], raised);
      TERCET_UNROLL
      for (int j = 0; j < 3; ++j) {
        sums.at[3 * i + j] +=
            q[index] * (twice_z * moments[second.up[j]] - powers[j] * moments[second.down[j]]);
      }
    }
  });
}

/// Writes a task's derivative_count derivatives of sum_ab p_ab h_ab. `moments` are those of h, with
/// one more degree, or two for the virial. Overwrites p, and puts Q behind it.
template <class Loop>
KOKKOS_FORCEINLINE_FUNCTION void
differentiate(const Loop& loop, const Product& product, const PairMatrix& p, const PairMatrix& h,
              const double* moments, bool with_virial, double* result) {
  const int degree = p.la + p.lb;
  const double twice_z = 2 * (product.a.exponent + product.b.exponent);
  const Sums<3> lowered = sum_lowered(loop, p, h);
  double* q = p.end();
  pair_to_polynomial(product.expansion(p), p.values, degree, q, loop);
  const Sums<7> first = sum_first_order(loop, degree, q, moments);
  const Sums<9> second =
      with_virial ? sum_second_order(loop, degree, q, moments, twice_z) : Sums<9>{};
  loop(1, [&](int /*only*/) {
    TERCET_UNROLL
    for (int j = 0; j < 3; ++j) {
      const double on_a =
          2 * product.a.exponent * (first.at[1 + j] + product.from_a[j] * first.at[0]) -
          lowered.at[j];
      const double on_b = twice_z * first.at[1 + j] - first.at[4 + j] - on_a;
      result[j] = product.pair.swapped ? on_b : on_a;
      result[3 + j] = product.pair.swapped ? on_a : on_b;
      TERCET_UNROLL
      for (int i = 0; i < 3; ++i) {
        result[6 + 3 * i + j] =
            second.at[3 * i + j] + product.from_a[i] * on_a + product.from_b[i] * on_b;
      }
    }
  });
}

} // namespace tercet::grid::detail
