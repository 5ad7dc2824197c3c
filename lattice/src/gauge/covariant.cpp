// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/detail/launch.hpp>
#include <tercet/lattice/convert.hpp>
#include <tercet/lattice/covariant.hpp>

#include "distributed/extended_halo.hpp"
#include "field/checks.hpp"
#include "field/site_values.hpp"

#include <cmath>

namespace tercet::lattice {
namespace detail {

/// Fields in the order [lex][spin][colour], with the links between their sites.
template <int Spins>
struct Transport {
  /// A GPU gives each spin a thread, so that neighbouring threads read neighbouring numbers.
  static constexpr int spins_per_thread = Processor::coalesces_accesses ? 1 : Spins;
  static constexpr int threads_per_site = Spins / spins_per_thread;
  static constexpr int size = 3 * spins_per_thread;

  Links links;
  View<const Complex*> in;

  /// A thread's numbers at a site.
  KOKKOS_FORCEINLINE_FUNCTION Pair<double> number(Index lex, Index thread, int k) const {
    const Complex value = in(3 * Spins * lex + thread % threads_per_site * size + k);
    return {value.real(), value.imag()};
  }

  /// Adds the numbers at the neighbour `there` of the site `here`, times the link between them.
  template <int Sign>
  KOKKOS_FORCEINLINE_FUNCTION void add_step(Pair<double> (&sums)[size], Index thread, Index here,
                                            Index there, int mu) const {
    const ColourMatrix& u = links(Sign > 0 ? here : there, mu);
    TERCET_UNROLL
    for (int ab = 0; ab < 9; ++ab) {
      const Complex entry = Sign > 0 ? u.at[ab / 3][ab % 3] : u.at[ab % 3][ab / 3];
      TERCET_UNROLL
      for (int spin = 0; spin < spins_per_thread; ++spin) {
        sums[3 * spin + ab / 3].add_product(Pair<double>{entry.real(), Sign * entry.imag()},
                                            number(there, thread, 3 * spin + ab % 3));
      }
    }
  }
};

/// Runs over [site][thread] of some time slices.
template <int Spins>
struct SmearStep : Transport<Spins> {
  using Transport<Spins>::size;

  View<Complex*> out;
  double weight;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index lex = thread / this->threads_per_site;
    Pair<double> sums[size] = {};
    Index rest = lex;
    Index stride = 1;
    TERCET_GPU_UNROLL
    for (int mu = 0; mu < 3; ++mu) {
      const int extent = this->links.torus.extent(mu);
      const Index at = rest % extent;
      this->template add_step<1>(sums, thread, lex, lex + (at + 1 == extent ? -at : 1) * stride,
                                 mu);
      this->template add_step<-1>(sums, thread, lex, lex + (at == 0 ? extent - 1 : -1) * stride,
                                  mu);
      rest /= extent;
      stride *= extent;
    }
    for (int k = 0; k < size; ++k) {
      const Pair<double> value =
          this->number(lex, thread, k).times(1 - 6 * weight) + sums[k].times(weight);
      out(thread * size + k) = Complex(value.re, value.im);
    }
  }
};

/// Runs over [site][thread] of a rank's block.
template <int Spins>
struct ShiftStep : Transport<Spins> {
  using Transport<Spins>::size;

  View<Complex*> out;
  Window in_halo;
  Window in_lattice;
  Shift step;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index lex = thread / this->threads_per_site;
    const Index here = in_halo(lex);
    const Index there = in_halo.outer.next(here, step.mu, step.sign);
    Pair<double> sums[size] = {};
    if (step.sign > 0) {
      this->template add_step<1>(sums, thread, here, there, step.mu);
    } else {
      this->template add_step<-1>(sums, thread, here, there, step.mu);
    }
    const double factor =
        in_lattice.outer.wraps(in_lattice(lex), step.mu, step.sign) ? step.boundary : 1;
    for (int k = 0; k < size; ++k) {
      out(thread * size + k) = Complex(factor * sums[k].re, factor * sums[k].im);
    }
  }
};

inline void require_on(const ConstGaugeField& gauge, const char* name, const ConstField& field) {
  require(field.geometry() == gauge.geometry() && field.sites() == Sites::all, name,
          ": expected all sites of ", gauge.geometry(), ", got ", field.sites(), " of ",
          field.geometry());
}

template <int Spins>
void shift_fields(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Shift& step,
                  const std::vector<ConstField>& in, const std::vector<Field>& out) {
  require_on(gauge, "in", in.front());
  require(step.mu >= 0 && step.mu < 4, "mu: expected 0 to 3, got ", step.mu);
  require(step.sign == 1 || step.sign == -1, "sign: expected 1 or -1, got ", step.sign);
  require(step.boundary >= -1 && step.boundary <= 1, "boundary: expected 1, -1 or 0, got ",
          step.boundary);
  const char* label = "tercet::lattice::shift";
  const Index volume = gauge.geometry().volume();
  const auto numbers = allocate<Complex*>(exec, label, 3 * Spins * volume);
  const auto shifted = allocate<Complex*>(exec, label, numbers.size());
  const PaddedLinks links = padded_links(exec, gauge);
  const ExtendedHalo halo(exec, gauge.partition(), 3 * Spins);
  for (std::size_t j = 0; j < in.size(); ++j) {
    export_field(exec, in[j], numbers);
    const ShiftStep<Spins> kernel{{links.links, halo.padded(exec, numbers)},
                                  shifted,
                                  links.window,
                                  window_of(gauge.partition()),
                                  step};
    Kokkos::parallel_for(label, RangePolicy<>(exec, 0, volume * kernel.threads_per_site), kernel);
    import_field(exec, shifted, out[j]);
    exec.fence(label);
  }
}

template <int Spins>
void smear_fields(const ExecutionSpace& exec, const ConstGaugeField& gauge,
                  const Smearing& smearing, const std::vector<Field>& fields) {
  validate(smearing);
  const Geometry& geometry = gauge.geometry();
  const Partition& partition = gauge.partition();
  const int t = smearing.t.value_or(0);
  require_slice(partition.whole(), t);
  const int first = smearing.t ? t - partition.origin()[3] : 0;
  if (first < 0 || first >= geometry.t) {
    return;
  }

  const int slices = smearing.t ? 1 : geometry.t;
  const auto slices_of = [&](const View<Complex*>& numbers) {
    const Index per_slice = static_cast<Index>(numbers.size()) / geometry.t;
    return View<Complex*>(numbers.data() + first * per_slice, slices * per_slice);
  };
  const char* label = "tercet::lattice::smear";
  const auto whole = allocate<Complex*>(exec, label, 3 * Spins * geometry.volume());
  const ExtendedHalo halo(exec, partition, 3 * Spins, slices);
  const Index sites = halo.outer().volume();
  const auto spare = allocate<Complex*>(exec, label, 3 * Spins * sites);
  const Links links(
      halo.outer(),
      ExtendedHalo(exec, partition, 36, slices).padded(exec, slices_of(Links(gauge).numbers)));
  for (const Field& field : fields) {
    export_field(exec, field, whole);
    View<Complex*> in = halo.padded(exec, slices_of(whole));
    View<Complex*> out = spare;
    for (int step = 0; step < smearing.steps; ++step) {
      const SmearStep<Spins> kernel{
          {links, in}, out, smearing.width * smearing.width / (4 * smearing.steps)};
      Kokkos::parallel_for(label, RangePolicy<>(exec, 0, sites * kernel.threads_per_site), kernel);
      halo.refresh(exec, out);
      std::swap(in, out);
    }
    halo.crop(exec, in, slices_of(whole));
    import_field(exec, whole, field);
    exec.fence(label);
  }
}

} // namespace detail

void shift(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Shift& step,
           const ConstField& in, const Field& out) {
  detail::require_alike("in", in, "out", out);
  detail::require_same_or_apart("out", out, "in", in);
  (in.spins() == 4 ? detail::shift_fields<4> : detail::shift_fields<1>)(exec, gauge, step, {in},
                                                                        {out});
}

void shift(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Shift& step,
           const ConstPropagator& in, const Propagator& out) {
  detail::require_output("out", out, "in", in);
  detail::shift_fields<4>(exec, gauge, step, detail::columns_of<ConstField>(in),
                          detail::columns_of<Field>(out));
}

void validate(const Smearing& smearing) {
  constexpr int most_steps = 100000;
  const double width = smearing.width;
  require(width >= 0 && detail::is_finite(width),
          "width: expected a finite number of 0 or more, got ", width);
  require(smearing.steps >= 0 && smearing.steps <= most_steps, "steps: expected 0 to ", most_steps,
          ", got ", smearing.steps);
  // Stable means width^2 / (4 steps) <= 1 / 6, forgiving the rounding of the width.
  const double stable = std::ceil(1.5 * width * width * (1 - 1e-12));
  const double least = width == 0 ? 0 : std::max(width <= 2 ? stable - 1 : stable, 1.0);
  require(least <= most_steps, "width: expected one that is stable in ", most_steps, " steps, got ",
          width, ", which needs at least ", least);
  require(smearing.steps >= least, "steps: expected at least ", least, " for a smearing width of ",
          width,
          stable > least ? " (" + std::to_string(static_cast<int>(stable)) + " to damp every mode)"
                         : "",
          ", got ", smearing.steps,
          smearing.steps > 0 ? ", which is unstable" : ", which would not smear");
}

void smear(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Smearing& smearing,
           const Field& field) {
  detail::require_on(gauge, "field", field);
  (field.spins() == 4 ? detail::smear_fields<4> : detail::smear_fields<1>)(exec, gauge, smearing,
                                                                           {field});
}

void smear(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Smearing& smearing,
           const Propagator& quark) {
  detail::require_on(gauge, "quark", quark.column(0, 0));
  detail::require_output("quark", quark, "quark", quark);
  detail::smear_fields<4>(exec, gauge, smearing, detail::columns_of<Field>(quark));
}

} // namespace tercet::lattice
