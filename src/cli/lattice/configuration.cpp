// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/configuration.hpp"

#include "cli/lattice/currents.hpp"

#include <sstream>

namespace tercet::cli {

Configuration::Configuration(const ExecutionSpace& exec, const Spectrum& spectrum,
                             const lattice::ConstGaugeField& gauge)
    : exec_(exec), spectrum_(spectrum), smearing_links_(gauge), operator_links_(gauge) {
  if (spectrum.ape) {
    smearing_links_ = ape_smear(exec, gauge, spectrum.ape->factor, spectrum.ape->steps);
  }
  if (spectrum.stout) {
    operator_links_ = stout_smear(exec, gauge, *spectrum.stout);
  }
}

Measurement
Configuration::measure(const Quark& quark, const std::string& heading,
                       const std::function<void(const lattice::ConstPropagator&)>& save) {
  heading_ = heading;
  solves_ = 0;
  const lattice::Partition& partition = operator_links_.partition();
  const auto& [x, y, z, t] = quark.source.at;
  const lattice::Plan plan = hadron_plan(exec_, partition, spectrum_.hadrons, {x, y, z, 0});
  const lattice::Propagator propagator(exec_, "tercet::cli::propagator", partition.local(),
                                       lattice::Precision::float64, lattice::Basis::degrand_rossi);
  progress(heading + "Making the sources");
  std::optional<lattice::Smearing> on_source = spectrum_.smearing;
  if (on_source) {
    on_source->t = t;
  }
  make_sources(exec_, smearing_links_, {quark.source, on_source}, propagator);

  Measurement result;
  result.solve_seconds =
      seconds_of([&] { result.solves = solve(exec_, solver_for(quark), propagator, propagator); });
  if (!result.converged()) {
    return result;
  }
  const lattice::Smearing smearing = spectrum_.smearing.value_or(lattice::Smearing{});
  if (spectrum_.sink) {
    const int slices = partition.whole().t;
    lattice::ThreePointOptions options{spectrum_.sink->hadron,
                                       (t + spectrum_.sink_distance(slices)) % slices};
    if (spectrum_.sink_smear) {
      options.smearing = lattice::SinkSmearing{smearing_links_, smearing.width, smearing.steps};
    }
    lattice::ThreePointFunctions functions;
    result.solve_seconds += seconds_of([&] {
      functions = three_point_functions(exec_, plan, solver_for(quark), propagator, options);
    });
    result.solves.insert(result.solves.end(), functions.solves.begin(), functions.solves.end());
    if (!result.converged()) {
      return result;
    }
    result.correlators = current_correlators(plan, functions);
  } else {
    progress(heading + "Contracting");
    result.correlators = {plan.momenta(), plan.slice_count()};
    result.correlators.append(two_point_functions(exec_, plan, propagator, propagator).values);
  }
  if (save) {
    save(propagator);
  }
  if (spectrum_.sink_smear && !spectrum_.sink) {
    progress(heading + "Smearing the sink");
    smear(exec_, smearing_links_, smearing, propagator);
    result.correlators.append(two_point_functions(exec_, plan, propagator, propagator).values);
  }
  return result;
}

const lattice::Solver& Configuration::solver_for(const Quark& quark) {
  if (!solver_ || solver_mass_ != quark.metadata.mass) {
    progress(heading_ + "Building the operator");
    lattice::SolverOptions options = spectrum_.solver;
    options.on_iteration = [this](int iteration, double residual) {
      show_iteration(iteration, residual);
    };
    solver_mass_ = quark.metadata.mass;
    return solver_.emplace(exec_, operator_links_, quark.parameters, options);
  }
  return *solver_;
}

void Configuration::show_iteration(int iteration, double residual) {
  solves_ += iteration == 1 ? 1 : 0;
  if (iteration == 1 || shown_.seconds() > 0.1) {
    const auto& sink = spectrum_.sink;
    std::ostringstream text;
    text.precision(2);
    text << heading_ << "Up to solve " << solves_ << " of "
         << (!sink                                   ? 12
             : sink->hadron == lattice::Hadron::pion ? 24
                                                     : 36)
         << ": iteration " << iteration << ", residual " << residual;
    progress(text.str());
    shown_.reset();
  }
}

} // namespace tercet::cli
