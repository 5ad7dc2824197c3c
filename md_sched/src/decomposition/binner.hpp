// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "common/first_fault.hpp"

#include <tercet/core/detail/radix_sort.hpp>
#include <tercet/core/detail/workspace_lock.hpp>
#include <tercet/md_sched/binning.hpp>

namespace tercet::md_sched::detail {

/// bin_atoms in two steps, so that a caller can queue more work before it fences.
struct BinningState {
  BinningState(const ExecutionSpace& exec, Index atom_capacity);

  /// Queues the kernels. They leave the outputs alone if they set `fault`.
  void start(const ExecutionSpace& exec, const PatchGrid& grid, const AnyPositions& positions,
             const AnyView<int*>& atoms, const AnyView<Index*>& first);

  /// Fences, and throws if a position was bad.
  void finish(const ExecutionSpace& exec, const AnyPositions& positions) const;

  RadixSorter<std::uint32_t> sorter;
  FirstFault fault;
  std::shared_ptr<WorkspaceMutex> mutex = std::make_shared<WorkspaceMutex>();
};

} // namespace tercet::md_sched::detail
