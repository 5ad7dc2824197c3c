#pragma once

#include <tercet/lattice/solver.hpp>

#include <vector>

namespace tercet::lattice::detail {

struct SolverData {
  SolverOptions options;
  DiracOperator exact;  // in double
  DiracOperator sloppy; // in the iteration's precision
  // In double, on all sites.
  Field source;
  Field solution;
  Field product;
  // On the even sites.
  Field even_source;
  Field correction;           // since the last update; at least in float
  std::vector<Field> vectors; // five, in the iteration's precision
};

/// Iterates on S x_e = even_source from zero, until the residual is below the aim times
/// `source_norm`, stops falling, or has used up the iterations. Fills in the result's counts.
SolveResult iterate(const ExecutionSpace& exec, const SolverData& data, double source_norm);

} // namespace tercet::lattice::detail
