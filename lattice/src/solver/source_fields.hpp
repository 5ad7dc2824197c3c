// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The fields that a solver needs for each source.

#include <tercet/lattice/solver.hpp>

#include <vector>

namespace tercet::lattice::detail {

/// What one method keeps from one iteration to the next, on the even sites.
struct KrylovFields {
  Field x;          // in double
  Field correction; // since the last update of x; at least in float
  Field r;          // the residual, in the iteration's precision
  Field p;          // the search direction, likewise
};

struct SourceFields {
  // In double, on all sites. Their odd halves are idle during the iteration, so those of
  // `solution` and `product` then hold the methods' x.
  Field source;
  Field solution;
  Field product;
  // The operators' workspace, on the odd sites.
  Field exact_odd;
  Field sloppy_odd;
  // On the even sites.
  Field even_source;
  Field shadow;                        // BiCGStab's
  Field scratch[2];                    // used within one iteration of either method
  std::vector<KrylovFields> methods{}; // one, or for Method::automatic BiCGStab's and then CG's
};

/// Allocates the fields of one source. It shares the operators' own workspace.
SourceFields make_source_fields(const ExecutionSpace& exec, const DiracOperator& exact,
                                const DiracOperator& sloppy, Method method);

struct SolverData;

/// The fields of as many sources as iterate together: the solver's own, and more in one allocation.
class BatchFields {
public:
  /// Collective. Takes the same number on all ranks, so that `sources` pass in few, equal batches.
  BatchFields(const ExecutionSpace& exec, const SolverData& data, int sources);

  [[nodiscard]] int size() const { return static_cast<int>(fields_.size()); }

  const SourceFields& operator[](int j) const { return fields_[j]; }

private:
  View<std::byte*> memory_;
  std::vector<SourceFields> fields_;
};

} // namespace tercet::lattice::detail
