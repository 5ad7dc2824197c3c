#pragma once

#include <tercet/lattice/solver.hpp>

#include "field/slice_workspace.hpp"

#include <vector>

namespace tercet::lattice::detail {

/// What one method keeps from one iteration to the next, on the even sites.
struct KrylovFields {
  Field x;          // in double
  Field correction; // since the last update of x; at least in float
  Field r;          // the residual, in the iteration's precision
  Field p;          // the search direction, likewise
};

/// The workspace is guarded by the mutex of `exact`, whose own workspace a solve uses too.
struct SolverData {
  SolverOptions options;
  DiracOperator exact;  // in double
  DiracOperator sloppy; // in the iteration's precision
  // In double, on all sites. Their odd halves are idle during the iteration, so those of
  // `solution` and `product` then hold the methods' x.
  Field source;
  Field solution;
  Field product;
  // On the even sites.
  Field even_source;
  std::vector<KrylovFields> methods; // one, or for Method::automatic BiCGStab's and then CG's
  Field shadow;                      // BiCGStab's
  Field scratch[2];                  // used within one iteration of either method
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

/// The end of such a solve. `x` lies in the solver's workspace.
struct EvenSolution {
  Field x;
  bool reached;
};

/// Iterates on S x = even_source from zero, until the residual meets the goal, stops falling, or
/// has used up the iterations.
EvenSolution iterate(const ExecutionSpace& exec, const SolverData& data, const Goal& goal,
                     Progress& progress);

/// Solves M solution = source, and fills in all of the result. Returns the solution's slice sizes.
std::vector<double> solve_by_slices(const ExecutionSpace& exec, const SolverData& data,
                                    SolveResult& result);

} // namespace tercet::lattice::detail
