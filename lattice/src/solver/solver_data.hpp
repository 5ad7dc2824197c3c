// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/solver.hpp>

#include "field/slice_workspace.hpp"
#include "solver/source_fields.hpp"
#include "solver/source_sums.hpp"

#include <vector>

namespace tercet::lattice::detail {

/// The workspace is guarded by the mutex of `exact`, whose own workspace a solve uses too.
struct SolverData {
  SolverOptions options;
  DiracOperator exact;  // in double
  DiracOperator sloppy; // in the iteration's precision
  SourceFields fields;  // of the first source of a batch
  SourceSums sums;
  SliceWorkspace slices;
  mutable bool solving = false;
};

/// What the iterations of a solve have cost, and learned, over all its right-hand sides.
struct Progress {
  int iterations = 0;
  int updates = 0;
  bool cg_is_faster = false;
};

/// What is asked of a solve of S x = even_source.
struct Goal {
  double norm;          // of the residual
  double report_factor; // turns that norm into the residual for `on_iteration`
};

/// The end of such a solve. `x` lies in the source's workspace.
struct EvenSolution {
  Field x;
  bool reached;
};

/// One source's equation S x = even_source.
struct EvenSystem {
  const SourceFields& fields;
  Goal goal;
  Progress& progress;
};

/// Iterates on each from zero, until its residual meets its goal, stops falling, or has used up the
/// iterations.
std::vector<EvenSolution> iterate(const ExecutionSpace& exec, const SolverData& data,
                                  const std::vector<EvenSystem>& systems);

/// How the solve of one source ended.
struct SliceSolution {
  SolveResult result;
  std::vector<double> sizes; // of the solution's slices
};

/// Solves M solution = source for each.
std::vector<SliceSolution> solve_by_slices(const ExecutionSpace& exec, const SolverData& data,
                                           const std::vector<const SourceFields*>& sources);

/// Whether the sources after one that does not converge are solved and written too.
enum class OnFailure { go_on, stop };

/// What every `solve` calls.
std::vector<SolveResult> solve_sources(const ExecutionSpace& exec, const Solver& solver,
                                       const ConstFieldBatch& b, const FieldBatch& x,
                                       OnFailure on_failure);

} // namespace tercet::lattice::detail
