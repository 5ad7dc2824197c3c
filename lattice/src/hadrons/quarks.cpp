// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/hadrons/quarks.hpp>

#include "field/checks.hpp"
#include "solver/solver_data.hpp"

#include <sstream>

namespace tercet::lattice {

void make_sources(const ExecutionSpace& exec, const ConstGaugeField& gauge,
                  const QuarkSource& source, const Propagator& quark) {
  if (source.smearing) {
    // `smear` would refuse these only after the columns are overwritten.
    validate(*source.smearing);
    detail::require_slice(gauge.partition().whole(), source.smearing->t.value_or(0));
  }
  ConstGaugeField links = gauge;
  if (source.smearing && source.ape) {
    links = ape_smear(exec, gauge, source.ape->factor, source.ape->steps);
  }
  for (int j = 0; j < 12; ++j) {
    make_source(exec, gauge.partition(), source.source, j / 3, j % 3, quark.column(j / 3, j % 3));
  }
  if (source.smearing) {
    smear(exec, links, *source.smearing, quark);
  }
}

std::vector<SolveResult> solve(const ExecutionSpace& exec, const Solver& solver,
                               const ConstPropagator& b, const Propagator& x) {
  // A solve rotates the spin of the sink, but not that of the source, which numbers the columns.
  detail::require_output("x", x, "b", b);
  return detail::solve_sources(exec, solver, ConstFieldBatch(b), FieldBatch(x),
                               detail::OnFailure::stop);
}

std::string describe_failure(const std::vector<SolveResult>& results,
                             const SolverOptions& options) {
  require(!results.empty(), "results: expected at least one");
  const SolveResult& last = results.back();
  const bool by_slice = last.residual <= options.residual;
  std::ostringstream reason;
  reason << "solve " << results.size() << " did not converge: its residual is "
         << (by_slice ? last.slice_residual : last.residual)
         << (by_slice ? " of the solution on one time slice" : "") << " after " << last.iterations
         << " iterations, and the aim was " << (by_slice ? slice_aim(options) : options.residual);
  return reason.str();
}

Propagator solve_propagator(const ExecutionSpace& exec, const ConstGaugeField& gauge,
                            const DiracParameters& parameters, const QuarkSource& source,
                            const SolverOptions& options) {
  const Propagator quark(exec, "tercet::lattice::propagator", gauge.geometry(), Precision::float64,
                         Basis::degrand_rossi);
  make_sources(exec, gauge, source, quark);
  const std::vector<SolveResult> results =
      solve(exec, Solver(exec, gauge, parameters, options), quark, quark);
  if (!results.back().converged) {
    fail(describe_failure(results, options));
  }
  return quark;
}

} // namespace tercet::lattice
