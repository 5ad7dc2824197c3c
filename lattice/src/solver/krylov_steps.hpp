// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The linear algebra of an iteration, for SourceSums::run. Each step is one pass over the fields of
// all sources of a batch, and issues its loads before it needs the first. Storage is that of the
// iteration.

#include "solver/source_sums.hpp"

namespace tercet::lattice::detail {

/// Whether a factor can go into a field of floats. If not, the method has broken down.
KOKKOS_INLINE_FUNCTION bool is_usable(Kokkos::complex<double> factor) {
  return Kokkos::abs(factor.real()) + Kokkos::abs(factor.imag()) < 1e30;
}

template <class Real>
KOKKOS_INLINE_FUNCTION Pair<Real> factor_in(Kokkos::complex<double> factor) {
  return {static_cast<Real>(factor.real()), static_cast<Real>(factor.imag())};
}

/// sums[0] and sums[1] += the real and the imaginary part.
KOKKOS_FORCEINLINE_FUNCTION void add_parts_of(const Pair<Lanes<double>>& value,
                                              Lanes<double>* sums) {
  sums[0] += value.re;
  sums[1] += value.im;
}

template <class Arithmetic, int SumCount>
struct StepWithoutFactors {
  using Real = Arithmetic;
  static constexpr int sum_count = SumCount;

  KOKKOS_FORCEINLINE_FUNCTION int factors(int /*source*/) const { return 0; }
};

/// Sums conj(x) y.
template <class Storage>
struct Overlap : StepWithoutFactors<RealOf<Storage>, 2> {
  SourceList x;
  SourceList y;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int j, int /*factors*/, SitePack sites,
                                              Lanes<double>* sums) const {
    SpinorLanes<Storage> left;
    SpinorLanes<Storage> right;
    load_as<Storage>(x[j], sites, left);
    load_as<Storage>(y[j], sites, right);
    add_parts_of(site_dot(left, right), sums);
  }
};

/// r -= alpha v, where alpha is a numerator over the source's first total. Sums |r|^2 if asked to.
template <class Storage>
struct Descend {
  using Real = RealOf<Storage>;
  static constexpr int sum_count = 1;

  SourceList r;
  SourceList v;
  const double* totals;
  bool sums_norm;
  Kokkos::complex<double> numerators[most_sources] = {};

  KOKKOS_FORCEINLINE_FUNCTION Pair<Real> factors(int j) const {
    const Kokkos::complex<double> alpha =
        numerators[j] /
        Kokkos::complex<double>(totals[j * total_slots], totals[j * total_slots + 1]);
    return is_usable(alpha) ? factor_in<Real>(-alpha) : Pair<Real>{};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int j, Pair<Real> minus_alpha, SitePack sites,
                                              Lanes<double>* sums) const {
    SpinorLanes<Storage> residual;
    SpinorLanes<Storage> direction;
    load_as<Storage>(r[j], sites, residual);
    load_as<Storage>(v[j], sites, direction);
    residual.add_multiple(minus_alpha, direction);
    store_as<Storage>(r[j], sites, residual);
    if (sums_norm) {
      sums[0] += site_norm(residual);
    }
  }
};

/// BiCGStab's sums of s = r - alpha v and t = S s, from which omega and the next residual's sums
/// follow.
template <class Storage>
struct StabilisingSums : StepWithoutFactors<RealOf<Storage>, 8> {
  enum Slot { t_s = 0, shadow_s = 2, shadow_t = 4, s_s = 6, t_t = 7 };

  SourceList s;
  SourceList t;
  SourceList shadow;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int j, int /*factors*/, SitePack sites,
                                              Lanes<double>* sums) const {
    SpinorLanes<Storage> values[3];
    load_as<Storage>(s[j], sites, values[0]);
    load_as<Storage>(t[j], sites, values[1]);
    load_as<Storage>(shadow[j], sites, values[2]);
    add_parts_of(site_dot(values[1], values[0]), sums + t_s);
    add_parts_of(site_dot(values[2], values[0]), sums + shadow_s);
    add_parts_of(site_dot(values[2], values[1]), sums + shadow_t);
    sums[s_s] += site_norm(values[0]);
    sums[t_t] += site_norm(values[1]);
  }
};

/// One source's factors at the end of an iteration. `renewal` is 1, or 0 if a reliable update will
/// replace the vector that it multiplies.
struct ClosingFactors {
  Kokkos::complex<double> alpha;
  Kokkos::complex<double> omega;
  Kokkos::complex<double> beta;
  double renewal;
};

/// The fields and factors of the steps that end an iteration.
struct Closing {
  SourceList correction;
  SourceList r;
  SourceList p;
  SourceList scratch[2];
  ClosingFactors of_source[most_sources] = {};
};

template <class Storage>
struct ClosingStep : Closing {
  using Real = RealOf<Storage>;
  static constexpr int sum_count = 0;

  struct Factors {
    Pair<Real> alpha;
    Pair<Real> omega;
    Pair<Real> beta;
    Pair<Real> renewal;
  };

  KOKKOS_FORCEINLINE_FUNCTION Factors factors(int j) const {
    const ClosingFactors& own = of_source[j];
    return {factor_in<Real>(own.alpha), factor_in<Real>(own.omega), factor_in<Real>(own.beta),
            factor_in<Real>(own.renewal)};
  }
};

/// With s in r: correction += alpha p + omega s, r = s - omega t, and p = r + beta (p - omega v).
template <class Storage>
struct CloseBicgstab : ClosingStep<Storage> {
  using Real = RealOf<Storage>;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int j,
                                              const typename ClosingStep<Storage>::Factors& f,
                                              SitePack sites, Lanes<double>* /*sums*/) const {
    const Pair<Real> minus_omega{-f.omega.re, -f.omega.im};
    SpinorLanes<Storage> direction;
    SpinorLanes<Storage> residual;
    SpinorLanes<Storage> other;
    load_as<Storage>(this->p[j], sites, direction);
    load_as<Storage>(this->r[j], sites, residual);
    load_as<Real>(this->correction[j], sites, other);
    other.add_multiple(f.alpha, direction);
    other.add_multiple(f.omega, residual);
    store_as<Real>(this->correction[j], sites, other);
    load_as<Storage>(this->scratch[1][j], sites, other);
    residual.add_multiple(minus_omega, other);
    load_as<Storage>(this->scratch[0][j], sites, other);
    direction.add_multiple(minus_omega, other);
    direction.scale(f.beta);
    direction.add_multiple(f.renewal, residual);
    store_as<Storage>(this->r[j], sites, residual);
    store_as<Storage>(this->p[j], sites, direction);
  }
};

/// correction += alpha p, and p = z + beta p.
template <class Storage>
struct CloseCg : ClosingStep<Storage> {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int j,
                                              const typename ClosingStep<Storage>::Factors& f,
                                              SitePack sites, Lanes<double>* /*sums*/) const {
    SpinorLanes<Storage> direction;
    SpinorLanes<Storage> gradient;
    SpinorLanes<Storage> sum;
    load_as<Storage>(this->p[j], sites, direction);
    load_as<Storage>(this->scratch[0][j], sites, gradient);
    load_as<RealOf<Storage>>(this->correction[j], sites, sum);
    sum.add_multiple(f.alpha, direction);
    direction.scale(f.beta);
    direction.add_multiple(f.renewal, gradient);
    store_as<RealOf<Storage>>(this->correction[j], sites, sum);
    store_as<Storage>(this->p[j], sites, direction);
  }
};

/// A reliable update begins with x += correction, and correction = 0.
struct Absorb : StepWithoutFactors<double, 0> {
  SourceList x;
  SourceList correction;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int j, int /*factors*/, SitePack sites,
                                              Lanes<double>* /*sums*/) const {
    SpinorLanes<double> sum;
    SpinorLanes<double> term;
    load_as<double>(x[j], sites, sum);
    load(correction[j], sites, term);
    for (int k = 0; k < sum.size; ++k) {
      sum.reals[k] += term.reals[k];
    }
    store_as<double>(x[j], sites, sum);
    store(correction[j], sites, SpinorLanes<double>{}, {});
  }
};

/// It ends with r = b - S x. Sums conj(shadow) r if there are shadows, and then |r|^2.
struct TrueResidual : StepWithoutFactors<double, 3> {
  SourceList b;
  SourceList product;
  SourceList r;
  SourceList shadow;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int j, int /*factors*/, SitePack sites,
                                              Lanes<double>* sums) const {
    SpinorLanes<double> residual;
    SpinorLanes<double> other;
    load_as<double>(b[j], sites, residual);
    load_as<double>(product[j], sites, other);
    for (int k = 0; k < other.size; ++k) {
      residual.reals[k] -= other.reals[k];
    }
    sums[2] += site_norm(residual);
    if (shadow.size() > 0) {
      load(shadow[j], sites, other);
      add_parts_of(site_dot(other, residual), sums);
    }
    store(r[j], sites, residual, {});
  }
};

} // namespace tercet::lattice::detail
