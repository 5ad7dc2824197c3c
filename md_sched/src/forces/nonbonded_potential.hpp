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
  int row; // type_count, padded
  Series q;
  Series p;
  bool long_series;
  Real t_scale;
  LennardJones form;
  Real cutoff_squared;
  Real switch_start; // rs² for NAMD's switch, and rs for OpenMM's
  Real switch_scale; // 1 / (rc² - rs²)³, or 1 / (rc - rs)

  /// A GPU loads a pair's two coefficients at once, and a CPU permutes a row of each.
  [[nodiscard]] KOKKOS_FUNCTION int lj_index(int i, int j, int which) const {
    return 2 * i * row + (Processor::has_simd ? which * row + j : 2 * j + which);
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
  static constexpr bool serves_wide_lists = !Simple && Guarded;

  Tables tables;

  [[nodiscard]] KOKKOS_FUNCTION Real weight(int atom) const { return tables.charges(atom); }
  [[nodiscard]] KOKKOS_FUNCTION int tag(int atom) const { return tables.types(atom); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TermLanes<Real>
  evaluate(const PairLanes<Real>& pair) const {
    constexpr auto tiny = static_cast<Real>(sizeof(Real) == 4 ? 1e-36 : 1e-300);
    const V inverse_r = rsqrt_lanes<Real>(Guarded ? pair.r2 + tiny : pair.r2);
    const V inverse_r2 = inverse_r * inverse_r;
    V inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    if constexpr (Guarded) {
      inverse_r6 = inverse_r6 < 1 / tiny ? inverse_r6 : V{} + 1 / tiny;
    }
    V six;
    V twelve;
    load_lj(pair, six, twelve);
    V lj_force_r = (twelve * inverse_r6 - six) * inverse_r6; // -r dU/dr
    V lj_energy = (twelve * inverse_r6 * Real(1.0 / 12) - six * Real(1.0 / 6)) * inverse_r6;
    if constexpr (!Simple) {
      apply_switch(pair.r2, inverse_r, lj_energy, lj_force_r);
    }
    const V charges = pair.weight_i * pair.weight_j;
    const V t = pair.r2 * tables.t_scale - Real(1);
    return {(lj_force_r + charges * inverse_r) * inverse_r2 - charges * sum_series(tables.p, t),
            {lj_energy, charges * (inverse_r - sum_series(tables.q, t))}};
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

  /// Horner's rule, on even and odd powers apart where one chain would leave a CPU waiting.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V sum_series(const typename Tables::Series& series,
                                                         V t) const {
    if (!Simple && tables.long_series) {
      return horner<Tables::long_terms>(series, t);
    }
    return horner<Tables::short_terms>(series, t);
  }

  template <int Terms>
  KOKKOS_FORCEINLINE_FUNCTION static V horner(const typename Tables::Series& series, V t) {
    if constexpr (!Processor::runs_out_of_order) {
      return chain<0, 1, Terms>(series, t);
    } else {
      return chain<0, 2, Terms>(series, t * t) + t * chain<1, 2, Terms>(series, t * t);
    }
  }

  template <int First, int Step, int End>
  KOKKOS_FORCEINLINE_FUNCTION static V chain(const typename Tables::Series& series, V x) {
    if constexpr (First + 2 * Step >= End) {
      return series[First] + x * series[First + Step];
    } else {
      return series[First] + x * chain<First + Step, Step, End>(series, x);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void apply_switch(V r2, V inverse_r, V& energy, V& force_r) const {
    if (tables.form == LennardJones::plain) {
      return;
    }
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

struct NonbondedState {
  double cutoff;
  bool has_idle_pairs; // whether two atoms may have no term between them
  NonbondedTables<float> in_float;
  NonbondedTables<double> in_double;
};

} // namespace tercet::md_sched::detail
