// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Solving for a whole propagator. With a gauge field that spans ranks, the calls are collective.

#include <tercet/lattice/propagator.hpp>
#include <tercet/lattice/solver.hpp>
#include <tercet/lattice/source.hpp>

#include <optional>
#include <string>
#include <vector>

namespace tercet::lattice {

/// The twelve sources of a propagator: the same function of the site, in each spin and colour.
struct QuarkSource {
  Source source{};                    ///< By default a point at the origin.
  std::optional<Smearing> smearing{}; ///< Applied to it, if given.
  std::optional<ApeLinks> ape{};      ///< Smooths the links of that smearing, and no others.
};

/// Fills each column of a propagator with its source. Allocates, and fences `exec`.
/// @throws Error as make_source, smear and ape_smear do.
void make_sources(const ExecutionSpace& exec, const ConstGaugeField& gauge,
                  const QuarkSource& source, const Propagator& quark);

/// Solves M x = b in batches of columns, up to the first that does not converge. Fences `exec`.
/// @param b,x Have the same basis, and may be the same propagator.
/// @return A result for each column that was tried, so all converged if the last did.
/// @throws Error as the solve of one field does, or if the bases differ.
[[nodiscard]] std::vector<SolveResult> solve(const ExecutionSpace& exec, const Solver& solver,
                                             const ConstPropagator& b, const Propagator& x);

/// Says in a sentence how the last of these solves missed the aims of the options.
std::string describe_failure(const std::vector<SolveResult>& results, const SolverOptions& options);

/// Allocates a propagator in double and in the DeGrand-Rossi basis, and solves for it. Fences
/// `exec`.
/// @throws Error as Solver and make_sources do, and if a column does not converge.
Propagator solve_propagator(const ExecutionSpace& exec, const ConstGaugeField& gauge,
                            const DiracParameters& parameters, const QuarkSource& source = {},
                            const SolverOptions& options = {});

} // namespace tercet::lattice
