#pragma once

#include "detail/first_fault.hpp"

#include <tercet/core/radix_sort.hpp>
#include <tercet/md_sched/binning.hpp>

namespace tercet::md_sched::detail {

/// bin_atoms in two steps, so that a caller can queue more work before it waits.
struct BinningState {
  BinningState(const ExecutionSpace& exec, Index atom_capacity);

  /// Queues the kernels. They leave the outputs alone if they set `fault`.
  void start(const ExecutionSpace& exec, const PatchGrid& grid, const Positions& positions,
             const View<int*>& atoms, const View<Index*>& first);

  /// Waits, and throws if a position was bad.
  void finish(const ExecutionSpace& exec, const Positions& positions) const;

  RadixSorter<std::uint32_t> sorter;
  FirstFault fault;
};

} // namespace tercet::md_sched::detail
