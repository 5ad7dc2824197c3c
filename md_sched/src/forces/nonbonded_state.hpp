// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "common/pair_rows.hpp"
#include "forces/nonbonded_potential.hpp"

namespace tercet::md_sched::detail {

/// U = coulomb / r + c12 / r^12 - c6 / r^6.
struct ExceptionTerm {
  double coulomb;
  double c12;
  double c6;
};

struct NonbondedState {
  NonbondedOptions options;
  std::uint64_t serial;
  bool has_idle_pairs; // whether two atoms may have no term between them
  NonbondedTables<float> in_float;
  NonbondedTables<double> in_double;
  PairRows host_exceptions;
  DeviceRows exceptions;                      // without those whose terms are 0
  View<const ExceptionTerm*> exception_terms; // beside exceptions.partner

  template <class Real>
  [[nodiscard]] const NonbondedTables<Real>& tables() const {
    if constexpr (sizeof(Real) == 4) {
      return in_float;
    } else {
      return in_double;
    }
  }
};

/// Throws unless the list excludes each exception, and can reach each excluded pair.
void check_excluded_terms(const ListState& list, const NonbondedState& terms);

/// Queues the kernel that adds the exceptions and Ewald's correction to a traversal's sums.
template <class Real>
void add_excluded_terms(const ExecutionSpace& exec, const ListState& list,
                        const AnyPositions& positions, const NonbondedState& terms,
                        const Extras<Real>& extras);

} // namespace tercet::md_sched::detail
