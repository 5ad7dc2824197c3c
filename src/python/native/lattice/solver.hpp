// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "lattice/names.hpp"

namespace tercet::python {

/// A solver with its options, which say how a solve has failed.
struct Solver {
  lattice::Solver solver;
  lattice::SolverOptions options;

  /// @throws NotConverged for the first result that has not.
  void require_converged(const std::vector<lattice::SolveResult>& results) const;
};

} // namespace tercet::python
