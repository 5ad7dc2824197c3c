// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "neighbours/row_kernel.hpp"

namespace tercet::md_sched::detail {

/// All that one search needs besides its results. A GPU spends most of a small search in its
/// driver, so this takes one allocation.
struct SearchWorkspace {
  RadixSorter<std::uint64_t> sorter;
  View<Bins*> bins;
  View<Index*> first_atom;
  View<Tally*> tally;
  View<SlotAtom*> slot_atoms;
  View<Indices*> slot_bins;
  View<double* [4]> slot_places;
  View<std::byte*> memory{}; // which holds all the others
};

inline SearchWorkspace allocate_workspace(const ExecutionSpace& exec, const std::string& label,
                                          Index structures, Index atoms) {
  const auto take_from = [&](Arena& arena) {
    return SearchWorkspace{RadixSorter<std::uint64_t>(exec, label + "sort", atoms, &arena),
                           arena.take<Bins*>(structures),
                           arena.take<Index*>(structures + 1),
                           arena.take<Tally*>(1),
                           arena.take<SlotAtom*>(atoms),
                           arena.take<Indices*>(atoms),
                           arena.take<double* [4]>(atoms + warp_lanes<double>)};
  };
  Arena counter;
  take_from(counter);
  const auto memory = allocate<std::byte*>(exec, label + "workspace", counter.used());
  Arena arena(memory.data());
  SearchWorkspace workspace = take_from(arena);
  workspace.memory = memory;
  return workspace;
}

} // namespace tercet::md_sched::detail
