// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The errors of a traversal that fences. A stale list makes every force NaN, and an overlap makes
// those of its two atoms infinite or huge, so one look at the forces finds both.

#include "pair_list/builder.hpp"

#include <tercet/core/detail/strided.hpp>

namespace tercet::md_sched::detail {

/// Larger forces count as infinite. An atom that lies on another's periodic image is apart from it
/// by rounding, about 1e-15 Å, where a double still holds their force. Two oxygens of water reach
/// this limit at 0.025 Å.
inline constexpr double max_force = 1e28;

template <class Real>
struct FindBadForce {
  AnyView<const Real* [3]> forces;
  int* found;

  KOKKOS_FUNCTION void operator()(Index atom) const {
    for (int c = 0; c < 3; ++c) {
      if (!is_within(forces(atom, c), max_force)) {
        signal_host(found, 1);
      }
    }
  }
};

/// Queues a search for the forces that a stale list or an overlap leaves.
template <class Real>
void start_force_check(const ExecutionSpace& exec, const ListState& list,
                       const AnyView<Real* [3]>& forces) {
  list.bad_force(0) = 0;
  Kokkos::parallel_for("tercet::md_sched::traverse::check",
                       by_argument(RangePolicy<>(exec, 0, list.atom_count)),
                       FindBadForce<Real>{forces, list.bad_force.data()});
}

/// Once `exec` has been fenced, throws with the cause if there was one.
template <class Real>
void finish_force_check(const ExecutionSpace& exec, const ListState& list,
                        const AnyPositions& positions, const AnyView<Real* [3]>& forces) {
  if (list.bad_force(0) == 0) {
    return;
  }
  require_fresh(exec, list, positions);
  std::vector<Real> values; // [xyz][atom]
  for (int c = 0; c < 3; ++c) {
    const std::vector<Real> part = elements_of(exec, column_of(forces, c));
    values.insert(values.end(), part.begin(), part.end());
  }
  const auto is_bad = [&](Index k) { return !is_within(values[k], max_force); };
  constexpr int max_named = 4;
  std::string named;
  Index count = 0;
  for (Index atom = 0, n = list.atom_count; atom < n; ++atom) {
    if ((is_bad(atom) || is_bad(n + atom) || is_bad(2 * n + atom)) && ++count <= max_named) {
      named += (count > 1 ? ", atom " : "atom ") + std::to_string(list.number_of(atom));
    }
  }
  fail("positions: expected no overlap of atoms that interact, but the force is not finite, or "
       "above ",
       max_force, ", on ", named,
       count > max_named ? " and " + std::to_string(count - max_named) + " more" : "");
}

} // namespace tercet::md_sched::detail
