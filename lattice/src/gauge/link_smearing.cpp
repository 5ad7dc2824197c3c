// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/launch.hpp>
#include <tercet/lattice/gauge.hpp>

#include "distributed/extended_halo.hpp"

namespace tercet::lattice {
namespace detail {

/// Adds the staples of a link that step aside along the other directions below `directions`.
KOKKOS_INLINE_FUNCTION void add_staples(ColourMatrix& sum, const Links& links, Index lex, int mu,
                                        int directions) {
  for (int side = 0; side < 2 * (directions - 1); ++side) {
    Index site = lex;
    sum.add(1, links.staple(site, (mu + 1 + side / 2) % directions, side % 2 == 0 ? 1 : -1, mu, 1));
  }
}

/// Turns v in each SU(2) subgroup in turn, until Re tr(v w^+) is at its maximum.
KOKKOS_INLINE_FUNCTION void turn_towards(const ColourMatrix& w, ColourMatrix& v) {
  constexpr int most_sweeps = 1000;
  const ColourMatrix w_adjoint = w.adjoint();
  double turned = 1; // the sum of a sweep's squared sines
  for (int sweep = 0; sweep < most_sweeps && turned > 1e-29; ++sweep) {
    turned = 0;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const ColourMatrix p = v * w_adjoint;
      Complex a = Kokkos::conj(p.at[i][i]) + p.at[j][j];
      Complex b = Kokkos::conj(p.at[j][i]) - p.at[i][j];
      const double sine = a.imag() * a.imag() + b.real() * b.real() + b.imag() * b.imag();
      const double size = a.real() * a.real() + sine;
      if (size == 0) {
        continue;
      }
      turned += a.real() < 0 ? 1 : sine / size;
      a /= Kokkos::sqrt(size);
      b /= Kokkos::sqrt(size);
      for (int k = 0; k < 3; ++k) {
        const Complex upper = v.at[i][k];
        v.at[i][k] = a * upper + b * v.at[j][k];
        v.at[j][k] = Kokkos::conj(a) * v.at[j][k] - Kokkos::conj(b) * upper;
      }
    }
  }
}

struct ApeRule {
  double factor;

  KOKKOS_FUNCTION ColourMatrix operator()(const Links& links, Index lex, int mu) const {
    ColourMatrix u = links(lex, mu);
    if (mu < 3) {
      ColourMatrix sum{};
      sum.add(factor, u);
      add_staples(sum, links, lex, mu, 3);
      make_special_unitary(u);
      turn_towards(sum, u);
    }
    return u;
  }
};

/// exp(x) for a traceless x with a norm up to 8, as that of a stout step with rho <= 1 is. By the
/// Cayley-Hamilton theorem, x^3 = x tr(x^2) / 2 + tr(x^3) / 3. So Horner's scheme for the Taylor
/// series needs only the three coefficients of 1, x and x^2.
KOKKOS_INLINE_FUNCTION ColourMatrix exponential(const ColourMatrix& x) {
  constexpr int terms = 48;
  const ColourMatrix square = x * x;
  const Complex half_trace = square.trace() / 2.0;
  const Complex determinant = (square * x).trace() / 3.0;
  Complex c[3] = {1, 0, 0};
  for (int n = terms; n > 0; --n) {
    const double inverse = 1.0 / n;
    const Complex cubic = c[2];
    c[2] = inverse * c[1];
    c[1] = inverse * (c[0] + half_trace * cubic);
    c[0] = 1.0 + inverse * determinant * cubic;
  }
  ColourMatrix result;
  for (int i = 0; i < 9; ++i) {
    result.at[i / 3][i % 3] = (i % 4 == 0 ? c[0] : Complex(0)) + c[1] * x.at[i / 3][i % 3] +
                              c[2] * square.at[i / 3][i % 3];
  }
  return result;
}

struct StoutRule {
  double rho;
  int directions;

  KOKKOS_FUNCTION ColourMatrix operator()(const Links& links, Index lex, int mu) const {
    const ColourMatrix u = links(lex, mu);
    if (mu >= directions) {
      return u;
    }
    ColourMatrix staples{};
    add_staples(staples, links, lex, mu, directions);
    const ColourMatrix loops = staples * u.adjoint();
    ColourMatrix x{};
    x.add(rho / 2, loops);
    x.add(-rho / 2, loops.adjoint());
    const Complex mean = x.trace() / 3.0;
    for (int i = 0; i < 3; ++i) {
      x.at[i][i] -= mean;
    }
    return exponential(x) * u;
  }
};

template <class Rule>
struct LinkStep {
  Rule rule;
  Links in;
  Links out;

  KOKKOS_FUNCTION void operator()(Index link) const {
    const auto mu = static_cast<int>(link % 4);
    out(link / 4, mu) = rule(in, link / 4, mu);
  }
};

/// Replaces every link by what the rule makes of it and its staples, `steps` times.
template <class Rule>
GaugeField smear_links(const char* label, const ExecutionSpace& exec, const ConstGaugeField& gauge,
                       const Rule& rule, int steps) {
  const double distance = distance_from_su3(exec, gauge);
  require(distance < 0.01, "gauge: expected links in SU(3), got one that is off by ", distance);
  const ExtendedHalo halo(exec, gauge.partition(), 36);
  Links links(halo.outer(), halo.padded(exec, Links(gauge).numbers));
  for (int step = 0; step < steps; ++step) {
    const Links next(halo.outer(), allocate<Complex*>(exec, label, links.numbers.size()));
    Kokkos::parallel_for(label, RangePolicy<>(exec, 0, 4 * halo.outer().volume()),
                         LinkStep<Rule>{rule, links, next});
    halo.refresh(exec, next.numbers);
    links = next;
  }
  if (!halo.exist()) {
    return {gauge.partition(), links.numbers};
  }
  GaugeField result = blank_gauge_field(exec, label, gauge.partition());
  halo.crop(exec, links.numbers, result.links());
  exec.fence(label);
  return result;
}

inline void require_link_steps(int steps) {
  require(steps >= 1 && steps <= 1000, "steps: expected 1 to 1000, got ", steps);
}

} // namespace detail

void validate(const ApeLinks& ape) {
  require(ape.factor >= 0 && ape.factor <= 1e6, "factor: expected 0 to 1e6, got ", ape.factor);
  detail::require_link_steps(ape.steps);
}

GaugeField ape_smear(const ExecutionSpace& exec, const ConstGaugeField& gauge, double factor,
                     int steps) {
  validate(ApeLinks{factor, steps});
  return detail::smear_links("tercet::lattice::ape_smear", exec, gauge, detail::ApeRule{factor},
                             steps);
}

void validate(const StoutLinks& stout) {
  require(stout.rho >= 0 && stout.rho <= 1, "rho: expected 0 to 1, got ", stout.rho);
  detail::require_link_steps(stout.steps);
}

GaugeField stout_smear(const ExecutionSpace& exec, const ConstGaugeField& gauge,
                       const StoutLinks& stout) {
  validate(stout);
  return detail::smear_links("tercet::lattice::stout_smear", exec, gauge,
                             detail::StoutRule{stout.rho, stout.spatial ? 3 : 4}, stout.steps);
}

} // namespace tercet::lattice
