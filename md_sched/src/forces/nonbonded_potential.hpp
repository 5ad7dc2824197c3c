// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// All Coulomb terms are k qi qj (1 / r - Q(r²)) with a smooth Q: erf(α r) / r for Ewald, a straight
// line for the reaction field, and otherwise 0. So one kernel serves them, with a polynomial for Q
// and one for P = -2 dQ/d(r²), and needs neither erfc nor exp.

#include <tercet/md_sched/detail/page_kernel.hpp>
#include <tercet/md_sched/nonbonded.hpp>

namespace tercet::md_sched::detail {

/// 6 c6 and 12 c12.
template <class Real>
struct alignas(2 * sizeof(Real)) LjCoefficients {
  Real six;
  Real twelve;
};

/// How one power r^-n of the Lennard-Jones term ends, divided by n as its coefficient requires.
template <class Real>
struct PowerEnding {
  Real shift; // subtracted from r^-n / n; with CHARMM's switch, only below rs
  Real a;     // CHARMM's 1 / (1 - (rs / rc)^(n/2)), or GROMACS' A / n
  Real b;     // CHARMM's rc^(-n/2), or GROMACS' B / n
};

template <class Real>
struct NonbondedTables {
  /// The short series reaches the precision of Real for the usual α rc of about 3.
  static constexpr int short_terms = sizeof(Real) == 4 ? 12 : 24;
  static constexpr int long_terms = sizeof(Real) == 4 ? 24 : 44;
  using Series = Kokkos::Array<Real, long_terms>; // in powers of t = 2 r² / rc² - 1

  View<const Real*> charges; // times sqrt(k)
  View<const int*> types;
  View<const Real*> lj; // see lj_index
  int type_count;
  int light_types; // The first so many have no Lennard-Jones term with any type.
  int row;         // type_count, padded
  Series q;
  Series p;
  bool long_series;
  Real t_scale;
  LennardJones form;
  Real cutoff_squared;
  Real switch_start; // rs² for NAMD's switch, and rs for the others
  Real switch_scale; // 1 / (rc² - rs²)³, or 1 / (rc - rs)
  PowerEnding<Real> six;
  PowerEnding<Real> twelve;

  /// A GPU loads a pair's two coefficients at once, and a CPU permutes a row of each.
  [[nodiscard]] KOKKOS_FUNCTION int lj_index(int i, int j, int which) const {
    return 2 * i * row + (Processor::has_simd ? which * row + j : 2 * j + which);
  }

  /// Q or P at t, for Lanes or for one Real. `Short` promises the short series.
  template <bool Short, class V>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V sum_series(const Series& series, V t) const {
    if (!Short && long_series) {
      return horner<long_terms>(series, t);
    }
    return horner<short_terms>(series, t);
  }

  /// Horner's rule, in two or four interleaved chains where one would leave a CPU waiting.
  template <int Terms, class V>
  KOKKOS_FORCEINLINE_FUNCTION static V horner(const Series& series, V t) {
    if constexpr (!Processor::runs_out_of_order) {
      return chain<0, 1, Terms>(series, t);
    } else if constexpr (sizeof(Real) == 4) {
      return chain<0, 2, Terms>(series, t * t) + t * chain<1, 2, Terms>(series, t * t);
    } else {
      const V t2 = t * t;
      const V t4 = t2 * t2;
      return (chain<0, 4, Terms>(series, t4) + t * chain<1, 4, Terms>(series, t4)) +
             t2 * (chain<2, 4, Terms>(series, t4) + t * chain<3, 4, Terms>(series, t4));
    }
  }

  template <int First, int Step, int End, class V>
  KOKKOS_FORCEINLINE_FUNCTION static V chain(const Series& series, V x) {
    if constexpr (First + 2 * Step >= End) {
      return series[First] + x * series[First + Step];
    } else {
      return series[First] + x * chain<First + Step, Step, End>(series, x);
    }
  }
};

/// `Simple` promises a short series and no switch, which leaves no branch in the inner loop.
///
/// `Guarded` lets two atoms with no term between them lie on top of each other. It keeps the
/// inverse powers of r just finite at r = 0, so that coefficients of 0 give 0 and any others
/// overflow. That takes two instructions for each pair, so only force fields that need it get it.
template <class T, bool Simple, bool Guarded>
struct NonbondedPotential {
  using Real = T;
  using V = Lanes<Real>;
  using Tables = NonbondedTables<Real>;
  static constexpr bool is_general = !Simple && Guarded;
  static constexpr bool has_light_atoms = Simple;

  Tables tables;

  [[nodiscard]] KOKKOS_FUNCTION Real weight(int atom) const { return tables.charges(atom); }
  [[nodiscard]] KOKKOS_FUNCTION int tag(int atom) const { return tables.types(atom); }

  [[nodiscard]] KOKKOS_FUNCTION bool is_light(int type) const { return type < tables.light_types; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION PairTerm<V>
  evaluate_light(const PairLanes<Real>& pair) const {
    return with_coulomb<false>(pair, inverse_distance(pair), V{}, V{});
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION PairTerm<V>
  evaluate(const PairLanes<Real>& pair) const {
    const V inverse_r = inverse_distance(pair);
    const V inverse_r2 = inverse_r * inverse_r;
    V inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    if constexpr (Guarded) {
      inverse_r6 = inverse_r6 < 1 / tiny ? inverse_r6 : V{} + 1 / tiny;
    }
    V six;
    V twelve;
    load_lj(pair, six, twelve);
    V lj_force_r = (twelve * inverse_r6 - six) * inverse_r6; // -r dU/dr
    V lj_energy = twelve * (inverse_r6 * Real(1.0 / 12)) * inverse_r6 -
                  twelve * tables.twelve.shift -
                  six * (inverse_r6 * Real(1.0 / 6) - tables.six.shift);
    if constexpr (!Simple) {
      if (tables.form == LennardJones::force_switch) {
        switch_as_charmm(pair.r2 * inverse_r, inverse_r2 * inverse_r, six, twelve, lj_energy,
                         lj_force_r);
      } else if (tables.form == LennardJones::gromacs_switch) {
        switch_as_gromacs(pair.r2 * inverse_r, six, twelve, lj_energy, lj_force_r);
      } else if (tables.form == LennardJones::namd_switch ||
                 tables.form == LennardJones::openmm_switch) {
        switch_energy(pair.r2, inverse_r, lj_energy, lj_force_r);
      }
    }
    return with_coulomb<true>(pair, inverse_r, lj_force_r, lj_energy);
  }

  static constexpr auto tiny = static_cast<Real>(sizeof(Real) == 4 ? 1e-36 : 1e-300);

  KOKKOS_FORCEINLINE_FUNCTION static V inverse_distance(const PairLanes<Real>& pair) {
    return rsqrt_lanes<Real>(Guarded ? pair.r2 + tiny : pair.r2);
  }

  template <bool WithLj>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION PairTerm<V>
  with_coulomb(const PairLanes<Real>& pair, V inverse_r, V lj_force_r, V lj_energy) const {
    const V charges = pair.weight_i * pair.weight_j;
    const V t = pair.r2 * tables.t_scale - Real(1);
    const V p = tables.template sum_series<Simple>(tables.p, t);
    const V q = tables.template sum_series<Simple>(tables.q, t);
    const V inverse_r2 = inverse_r * inverse_r;
    // The shortest form would multiply a charge of 0 by an overflow where guarded atoms coincide.
    const V force_over_r = WithLj    ? (lj_force_r + charges * inverse_r) * inverse_r2 - charges * p
                           : Guarded ? (charges * inverse_r) * inverse_r2 - charges * p
                                     : charges * (inverse_r * inverse_r2 - p);
    return {force_over_r, lj_energy, charges * (inverse_r - q)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_lj(const PairLanes<Real>& pair, V& six, V& twelve) const {
    if constexpr (!Processor::has_simd) {
      const auto* table = reinterpret_cast<const LjCoefficients<Real>*>(tables.lj.data());
      const auto both = table[pair.tag_i * tables.row + pair.tag_j];
      six = both.six;
      twelve = both.twelve;
    } else {
      const Real* row = tables.lj.data() + tables.lj_index(pair.tag_i, 0, 0);
      six = look_up(row, tables.type_count, pair.tag_j);
      twelve = look_up(row + tables.row, tables.type_count, pair.tag_j);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void switch_as_charmm(V r, V inverse_r3, V six, V twelve, V& energy,
                                                    V& force_r) const {
    const V inverse_r6 = inverse_r3 * inverse_r3;
    const V gap_3 = inverse_r3 - tables.six.b;
    const V gap_6 = inverse_r6 - tables.twelve.b;
    const V attraction = six * tables.six.a * gap_3;
    const V repulsion = twelve * tables.twelve.a * gap_6;
    const auto beyond = r > tables.switch_start;
    force_r = beyond ? repulsion * inverse_r6 - attraction * inverse_r3 : force_r;
    energy =
        beyond ? repulsion * gap_6 * Real(1.0 / 12) - attraction * gap_3 * Real(1.0 / 6) : energy;
  }

  KOKKOS_FORCEINLINE_FUNCTION void switch_as_gromacs(V r, V six, V twelve, V& energy,
                                                     V& force_r) const {
    const V x = r > tables.switch_start ? r - tables.switch_start : V{};
    const V a = twelve * tables.twelve.a - six * tables.six.a;
    const V b = twelve * tables.twelve.b - six * tables.six.b;
    force_r += (a + b * x) * x * x * r;
    energy -= (a * Real(1.0 / 3) + b * x * Real(0.25)) * x * x * x;
  }

  KOKKOS_FORCEINLINE_FUNCTION void switch_energy(V r2, V inverse_r, V& energy, V& force_r) const {
    V value;
    V slope_r; // -r dS/dr
    if (tables.form == LennardJones::namd_switch) {
      const V beyond = r2 > tables.switch_start ? r2 - tables.switch_start : V{};
      const V left = (tables.cutoff_squared - tables.switch_start) - beyond;
      value = left * left * (left + Real(3) * beyond) * tables.switch_scale;
      slope_r = Real(12) * tables.switch_scale * left * beyond * r2;
    } else {
      const V r = r2 * inverse_r;
      const V y = r > tables.switch_start ? (r - tables.switch_start) * tables.switch_scale : V{};
      const V bump = y * (Real(1) - y);
      value = Real(1) - y * y * y * (Real(10) - y * (Real(15) - Real(6) * y));
      slope_r = Real(30) * tables.switch_scale * bump * bump * r;
    }
    force_r = force_r * value + energy * slope_r;
    energy *= value;
  }
};

} // namespace tercet::md_sched::detail
