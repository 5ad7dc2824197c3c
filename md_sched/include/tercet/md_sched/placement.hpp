// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// NAMD's presets for sharing the work out. The calls allocate, fence `exec`, and throw an Error
/// for a machine that is not valid or a list that lacks an entry for each patch.

#include <tercet/md_sched/compute.hpp>
#include <tercet/md_sched/patch.hpp>

#include <span>
#include <vector>

namespace tercet::md_sched {

/// The home PE of each pid, given its number of atoms. A patch's load is its atoms plus 10. Hosts
/// are bisected across the longest axis, and a host's PEs get equal runs of a serpentine walk.
std::vector<int> place_patches(const PatchGrid& grid, const Machine& machine,
                               std::span<const Index> atoms_per_patch);

/// The computes of the master PE's node, in registration order. A compute belongs to the PE of the
/// patch at the lower of its two unwrapped indices, axis by axis.
View<Compute*> computes_of_node(const ExecutionSpace& exec, const PatchGrid& grid,
                                const Machine& machine, std::span<const int> home_pe);

/// The urgency_key of each patch, for ListOptions::urgency.
View<std::uint64_t*> urgency_keys(const ExecutionSpace& exec, const AnyView<const Patch*>& patches);

} // namespace tercet::md_sched
