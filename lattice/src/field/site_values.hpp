// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The arithmetic of one site. V is a real number on a GPU, and on a CPU a register that holds the
// same number of several sites.

#include <tercet/core/detail/arch/conversions.hpp>
#include <tercet/core/detail/arch/memory.hpp>
#include <tercet/core/detail/arch/shuffle.hpp>
#include <tercet/lattice/field.hpp>

namespace tercet::lattice::detail {

/// A complex number, or one in each lane.
template <class V>
struct Pair {
  V re;
  V im;

  KOKKOS_FORCEINLINE_FUNCTION Pair operator+(const Pair& b) const { return {re + b.re, im + b.im}; }
  KOKKOS_FORCEINLINE_FUNCTION Pair operator-(const Pair& b) const { return {re - b.re, im - b.im}; }

  KOKKOS_FORCEINLINE_FUNCTION Pair operator*(const Pair& b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Pair times(Real factor) const {
    return {factor * re, factor * im};
  }

  /// *this += a * b
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION void add_product(const Pair<A>& a, const Pair& b) {
    re += a.re * b.re;
    im += a.re * b.im;
    re -= a.im * b.im;
    im += a.im * b.re;
  }

  /// *this += conj(a) * b
  KOKKOS_FORCEINLINE_FUNCTION void add_conjugate_product(const Pair& a, const Pair& b) {
    re += a.re * b.re;
    im += a.re * b.im;
    re += a.im * b.im;
    im -= a.im * b.re;
  }
};

/// A field's values at the sites of one SitePack.
template <class Real, int Spins>
struct SiteValues {
  static constexpr int components = 3 * Spins;
  static constexpr int size = 2 * components;

  Lanes<Real> reals[size];

  /// Component 3 * spin + colour.
  KOKKOS_FORCEINLINE_FUNCTION Pair<Lanes<Real>> operator[](int i) const {
    return {reals[2 * i], reals[2 * i + 1]};
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(int i, const Pair<Lanes<Real>>& value) {
    reals[2 * i] = value.re;
    reals[2 * i + 1] = value.im;
  }

  /// *this += factor * x
  KOKKOS_FORCEINLINE_FUNCTION void add_multiple(const Pair<Real>& factor, const SiteValues& x) {
    for (int i = 0; i < components; ++i) {
      Pair<Lanes<Real>> sum = (*this)[i];
      sum.add_product(factor, x[i]);
      set(i, sum);
    }
  }

  /// *this *= factor
  KOKKOS_FORCEINLINE_FUNCTION void scale(const Pair<Real>& factor) {
    for (int i = 0; i < components; ++i) {
      Pair<Lanes<Real>> product{};
      product.add_product(factor, (*this)[i]);
      set(i, product);
    }
  }
};

/// sum += the sum over colours c of conj(x[mu][c]) * y[nu][c]: the step of every contraction.
template <int Colours = 3, class V, class Values>
KOKKOS_FORCEINLINE_FUNCTION void add_colour_sum(Pair<V>& sum, const Values& x, int mu,
                                                const Values& y, int nu) {
  TERCET_UNROLL
  for (int colour = 0; colour < Colours; ++colour) {
    sum.add_conjugate_product(x[Colours * mu + colour], y[Colours * nu + colour]);
  }
}

/// The change from one gamma basis to another.
template <class Real>
class Rotation {
public:
  Rotation() = default;

  Rotation(Basis from, Basis to) : needed_(from != to) {
    if (needed_) {
      const SpinMatrix matrix = rotation_matrix(from, to);
      for (int i = 0; i < 16; ++i) {
        matrix_[i / 4][i % 4] = static_cast<Real>(matrix[i / 4][i % 4].real());
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void apply(SiteValues<Real, 1>& /*values*/) const {}

  KOKKOS_FORCEINLINE_FUNCTION void apply(SiteValues<Real, 4>& values) const {
    if (!needed_) {
      return;
    }
    for (int k = 0; k < 6; ++k) {
      const Lanes<Real> old[] = {values.reals[k], values.reals[6 + k], values.reals[12 + k],
                                 values.reals[18 + k]};
      for (int spin = 0; spin < 4; ++spin) {
        const Real* row = matrix_[spin];
        values.reals[6 * spin + k] =
            row[0] * old[0] + row[1] * old[1] + row[2] * old[2] + row[3] * old[3];
      }
    }
  }

private:
  bool needed_ = false;
  Real matrix_[4][4] = {};
};

} // namespace tercet::lattice::detail
