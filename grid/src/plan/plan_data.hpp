// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "collocate/gpu_lists.hpp"
#include "plan/task_sorter.hpp"

#include <tercet/core/detail/exchange.hpp>
#include <tercet/core/detail/strided.hpp>
#include <tercet/core/detail/workspace_lock.hpp>
#include <tercet/grid/detail/host_calls.hpp>
#include <tercet/grid/plan.hpp>

namespace tercet::grid::detail {

/// Views may be longer than the summary says, since an update keeps them.
struct DeviceMemory {
  DeviceTables tables;
  /// Each task's coefficients or moments. Also the sort's workspace.
  View<double*> polynomials;
  View<double*> partials; ///< GPU: the partial sums of tiles, or the partial moments.
  /// The boxes; once they are integrated, the tasks' pair matrices and derivatives.
  View<double*> boxes;
  View<double*> pair_scratch; ///< For the tasks in flight that scratch memory cannot hold.
};

struct PlanData : DeviceMemory {
  Summary summary;
  Ranks ranks;
  Sharing sharing = Sharing::by_cost;
  Index tasks_of_all_ranks = 0;
  // Kept so that an update touches no new memory.
  HostTables host_tables;
  TaskSorter sorter;
  TileLists tile_lists;
  WorkspaceMutex mutex;
  /// Stand in for a call's grids, matrix and density if the caller's have gaps; empty until then.
  View<double*> packed_grids, packed_matrix, packed_density;
};

/// Checks the list, overwrites the host tables, and leaves the sorter and the lists ready to file
/// the tasks. All that a call uses stays as it is, except for the workspace.
Summary tabulate(const ExecutionSpace& exec, const TaskList& list, PlanData& plan);

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real* grid_of(const GridArrays<Real>& grids, int number,
                                          const LevelRecord& level) {
  return grids.each != nullptr ? grids.each[number] : grids.all + level.grid_offset;
}

/// Workspace is sized for double, and also serves float.
template <class Real>
Real* workspace(const View<double*>& view) {
  return reinterpret_cast<Real*>(view.data());
}

/// The address of a call's argument without gaps: the caller's own memory or else `buffer`, which
/// receives a copy of an input.
template <class Real>
Real* without_gaps(const ExecutionSpace& exec, const AnyView<Real*>& given, View<double*>& buffer) {
  if (given.is_packed()) {
    return given.data();
  }
  using Stored = std::remove_const_t<Real>;
  reserve(exec, "packed", given.size(), buffer);
  const View<Stored*> packed(workspace<Stored>(buffer), given.size());
  if constexpr (std::is_const_v<Real>) {
    copy_elements<Stored>(exec, given, packed);
  }
  return packed.data();
}

/// Completes an output that was written at the address of without_gaps: sums it over `ranks`, and
/// copies it to the caller's memory if it is not there.
template <class Real>
void deliver(const ExecutionSpace& exec, const Ranks& ranks, Real* written,
             const AnyView<Real*>& given) {
  const View<Real*> packed(written, given.size());
  sum_over_ranks(exec, ranks, packed);
  if (written != given.data()) {
    copy_elements<Real>(exec, packed, given);
  }
}

/// The doubles that one task needs between matrix and polynomial, at most: its pair matrix with 0
/// and twice with 2 more degrees a side, and two polynomials.
inline Index largest_pair_scratch(int l) {
  const auto square = [](Index n) { return n * n; };
  return square(cartesian_count(l)) + 2 * square(cartesian_count(l + 2)) +
         2 * Index{cartesian_count(2 * l + max_extra_degree)};
}

} // namespace tercet::grid::detail
