// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/io/atoms.hpp>

#include <tercet/core/views.hpp>
#include <tercet/md_sched/binning.hpp>
#include <tercet/md_sched/order.hpp>

#include <algorithm>

namespace tercet::cli {

/// Deals the patches to the machine's PEs in equal runs of pids.
inline View<md_sched::Patch*> deal_patches(const ExecutionSpace& exec,
                                           const md_sched::PatchGrid& grid,
                                           const md_sched::Machine& machine) {
  const Index pes = Index{machine.hosts} * machine.nodes_per_host * machine.pes_per_node;
  std::vector<int> home_pe(grid.patch_count());
  for (Index pid = 0; pid < grid.patch_count(); ++pid) {
    home_pe[pid] = static_cast<int>(pid * pes / grid.patch_count());
  }
  return make_patches(exec, grid, machine, to_device(exec, "tercet::md_sched::home_pe", home_pe));
}

/// The plans and results of the way from atoms to the launch order.
struct MdPipeline {
  MdPipeline(const ExecutionSpace& exec, const md_sched::PatchGrid& patch_grid, Index atom_count,
             const md_sched::Machine& machine)
      : grid(patch_grid), patches(deal_patches(exec, grid, machine)),
        atoms(allocate<int*>(exec, "tercet::md_sched::atoms", atom_count)),
        first(allocate<Index*>(exec, "tercet::md_sched::first", grid.patch_count() + 1)),
        computes(
            allocate<md_sched::Compute*>(exec, "tercet::md_sched::computes", grid.compute_count())),
        order(allocate<int*>(exec, "tercet::md_sched::order", grid.compute_count())),
        binning(exec, atom_count), ordering(exec, patches, grid.compute_count()) {}

  /// Fills `atoms`, `first`, `computes` and `order`.
  void run(const ExecutionSpace& exec, const md_sched::Positions& positions) {
    bin_atoms(exec, binning, grid, positions, atoms, first);
    list_computes(exec, grid, computes);
    launch_order(exec, ordering, grid.box().lattice(), computes, order);
  }

  md_sched::PatchGrid grid;
  View<md_sched::Patch*> patches;
  View<int*> atoms;
  View<Index*> first;
  View<md_sched::Compute*> computes;
  View<int*> order;
  md_sched::BinningPlan binning;
  md_sched::OrderPlan ordering;
};

} // namespace tercet::cli
