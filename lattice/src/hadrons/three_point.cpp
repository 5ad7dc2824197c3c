// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/hadrons/three_point.hpp>

#include "hadrons/host_values.hpp"
#include "hadrons/plan_data.hpp"

#include <tercet/lattice/convert.hpp>

namespace tercet::lattice {

ThreePointFunctions three_point_functions(const ExecutionSpace& exec, const Plan& plan,
                                          const Solver& solver, const ConstPropagator& quark,
                                          const ThreePointOptions& options) {
  detail::require_enumerator("hadron", options.hadron, Hadron::proton, "pion or proton");
  detail::require_whole(plan, "quark", quark.column(0, 0));
  require(detail::state_of(plan).along == Along::t, "plan: expected slices along t, got z");
  const Partition& partition = plan.partition();
  require(options.sink_t >= 0 && options.sink_t < partition.whole().t,
          "sink_t: expected a time slice from 0 to ", partition.whole().t - 1, ", got ",
          options.sink_t);
  const char* label = "tercet::lattice::three_point_functions";
  const auto output = [&](int channels) {
    return allocate<Kokkos::complex<double>***>(exec, label, channels, plan.slice_count(),
                                                plan.momentum_count());
  };

  // One propagator holds in turn the quark at the sink, a sequential source, and its solution.
  const Propagator work(exec, label, quark.geometry(), Precision::float64, quark.basis());
  const auto smear_work = [&](std::optional<int> t) {
    if (const std::optional<SinkSmearing>& sink = options.smearing) {
      smear(exec, sink->links, {sink->width, sink->steps, t}, work);
    }
  };
  const auto take_quark = [&](std::optional<int> smeared_t) {
    for (int j = 0; j < 12; ++j) {
      convert(exec, quark.column(j / 3, j % 3), work.column(j / 3, j % 3));
    }
    smear_work(smeared_t);
  };
  const bool pion = options.hadron == Hadron::pion;
  const Flavours flavours{work, work};

  ThreePointFunctions functions;
  take_quark(std::nullopt);
  const CorrelatorView two_point = output(1);
  if (pion) {
    meson_pairs(exec, plan, work, work, {GammaPair{}}, two_point);
  } else {
    baryons(exec, plan, flavours, {BaryonState{}}, two_point);
  }
  functions.two_point = detail::finite_values(exec, two_point);
  detail::require_no_underflow(exec, partition, pion ? "the pion" : "the proton",
                               std::vector<ConstPropagator>(pion ? 2 : 3, work));

  const CorrelatorView currents = output(16);
  for (const Flavour flavour : {Flavour::up, Flavour::down}) {
    if (pion && flavour == Flavour::down) {
      break;
    }
    if (flavour == Flavour::down) {
      take_quark(options.sink_t);
    }
    if (pion) {
      meson_sequential_source(exec, partition, work, {}, {options.sink_t}, work);
    } else {
      baryon_sequential_source(exec, partition, flavours, {}, flavour, {options.sink_t}, work);
    }
    smear_work(options.sink_t);
    const std::vector<SolveResult> solves = solve(exec, solver, work, work);
    functions.solves.insert(functions.solves.end(), solves.begin(), solves.end());
    if (!solves.back().converged) {
      functions.up.clear();
      break;
    }
    detail::require_no_underflow(exec, partition, "the currents", {work, quark});
    three_point(exec, plan, work, quark, currents);
    (flavour == Flavour::up ? functions.up : functions.down) =
        detail::finite_values(exec, currents);
  }
  return functions;
}

// Between spinors with g4 = 1, both g3 g5 and g1 g2 are i times the spin's third Pauli matrix.
ChargeRatios charge_ratios(std::span<const std::complex<double>, 16> currents,
                           std::complex<double> two_point) {
  const auto ratio = [&](int n) { return currents[n] / two_point; };
  return {ratio(0).real(), ratio(8).real(), ratio(11).imag(), ratio(3).imag()};
}

} // namespace tercet::lattice
