#pragma once

#include "detail/task_sorter.hpp"

#include <tercet/grid/plan.hpp>

namespace tercet::grid::detail {

/// Views may be longer than the summary says, since an update keeps them.
struct DeviceMemory {
  DeviceTables tables;
  /// Each task's coefficients or moments, then the spare tiles. Also the sort's workspace.
  View<double*> polynomials;
  /// The boxes; once they are integrated, the tasks' pair matrices and derivatives.
  View<double*> stage;
  View<double*> pair_scratch; ///< For the tasks in flight that scratch memory cannot hold.
};

struct PlanData : DeviceMemory {
  Summary summary;
  Ranks ranks;
  Index tasks_of_all_ranks = 0;
  // Kept so that an update touches no new memory.
  HostTables host_tables;
  TaskSorter sorter;
};

/// Workspace is sized for double, and also serves float.
template <class Real>
Real* workspace(const View<double*>& view) {
  return reinterpret_cast<Real*>(view.data());
}

/// The doubles that one task needs between matrix and polynomial, at most: its pair matrix with 0
/// and twice with 2 more degrees a side, and two polynomials.
inline Index largest_pair_scratch(int l) {
  const auto square = [](Index n) { return n * n; };
  return square(cartesian_count(l)) + 2 * square(cartesian_count(l + 2)) +
         2 * Index{cartesian_count(2 * l + max_extra_degree)};
}

} // namespace tercet::grid::detail
