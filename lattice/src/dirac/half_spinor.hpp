// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The two spins of a neighbour that a projector 1 +- g_mu leaves.

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// In the DeGrand-Rossi basis, g_mu = [[0, B], [B^+, 0]], and row a of B is i^turns in one column.
struct GammaRow {
  int column;
  int turns;

  KOKKOS_FORCEINLINE_FUNCTION constexpr GammaRow(int mu, int a)
      : column(mu < 2 ? 1 - a : a), turns(mu == 0   ? 1
                                          : mu == 1 ? 2 - 2 * a
                                          : mu == 2 ? 1 + 2 * a
                                                    : 0) {}
};

/// x + sign * i^turns * y
template <class V, class Real>
KOKKOS_FORCEINLINE_FUNCTION Pair<V> add_turned(const Pair<V>& x, Real sign, int turns,
                                               const Pair<V>& y) {
  const Real s = turns < 2 ? sign : -sign;
  if (turns % 2 == 0) {
    return {x.re + s * y.re, x.im + s * y.im};
  }
  return {x.re - s * y.im, x.im + s * y.re};
}

/// Spin a and colour c of h = psi_upper + s B psi_lower.
template <int Mu, class Values, class Real>
KOKKOS_FORCEINLINE_FUNCTION auto half_spinor(const Values& psi, Real s, int a, int c) {
  const GammaRow gamma(Mu, a);
  return add_turned(psi[3 * a + c], s, gamma.turns, psi[6 + 3 * gamma.column + c]);
}

/// A GPU thread's site in half storage, still as integers: a word for each component.
struct PackedSpinor {
  std::uint32_t words[12];

  KOKKOS_FORCEINLINE_FUNCTION PackedSpinor(const Blocks& field, int parity, Index cb) {
    const auto* vectors =
        reinterpret_cast<const Words<4>*>(field.values) + parity * field.odd_vectors + cb;
    TERCET_UNROLL
    for (int v = 0; v < 3; ++v) {
      const Words<4> vector = load_read_only(vectors + v * field.stride);
      for (int j = 0; j < 4; ++j) {
        words[4 * v + j] = vector.numbers[j];
      }
    }
  }
};

/// The same sum of the integers, which halves the conversions to float.
template <int Mu>
KOKKOS_FORCEINLINE_FUNCTION Pair<float> half_spinor(const PackedSpinor& psi, float s, int a,
                                                    int c) {
  const GammaRow gamma(Mu, a);
  const int sign = (gamma.turns < 2) == (s > 0) ? 1 : -1;
  const unsigned turned = gamma.turns % 2;
  const std::uint32_t upper = psi.words[3 * a + c];
  const std::uint32_t lower = psi.words[6 + 3 * gamma.column + c];
  return {sum_of_parts(upper, 0, turned == 0 ? sign : -sign, lower, turned),
          sum_of_parts(upper, 1, sign, lower, 1 - turned)};
}

/// h, as `step` times the numbers. Fixed point thus scales only what the link has multiplied.
template <class Real>
struct HalfSpinor {
  Pair<Lanes<Real>> at[6]; // [3 * spin + colour]
  Lanes<Real> step;

  template <int Mu, class Values>
  KOKKOS_FORCEINLINE_FUNCTION void project(const Values& psi, Real s) {
    TERCET_UNROLL
    for (int k = 0; k < 6; ++k) {
      at[k] = half_spinor<Mu>(psi, s, k / 3, k % 3);
    }
    step = Lanes<Real>{} + 1;
  }
};

} // namespace tercet::lattice::detail
