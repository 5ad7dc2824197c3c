#pragma once

#include "io/structure.hpp"

#include <tercet/core/views.hpp>
#include <tercet/md_sched/binning.hpp>
#include <tercet/md_sched/order.hpp>

#include <algorithm>

namespace tercet::cli {

/// Copies host positions to the device.
inline md_sched::Positions upload_positions(const ExecutionSpace& exec,
                                            const std::vector<io::Point>& points) {
  const std::size_t count = points.size();
  std::vector<double> by_component(3 * count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < 3; ++k) {
      by_component[k * count + i] = points[i][k];
    }
  }
  const auto positions = detail::allocate<double* [3]>(exec, "tercet::md_sched::positions", count);
  Kokkos::deep_copy(exec, View<double*>(positions.data(), 3 * count),
                    detail::HostSpan<double>(by_component.data(), 3 * count));
  exec.fence("tercet::md_sched::upload_positions");
  return positions;
}

/// From the `first` of bin_atoms.
inline std::vector<Index> atoms_per_patch(const std::vector<Index>& first) {
  std::vector<Index> counts(first.size() - 1);
  std::transform(first.begin() + 1, first.end(), first.begin(), counts.begin(), std::minus());
  return counts;
}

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
        atoms(detail::allocate<int*>(exec, "tercet::md_sched::atoms", atom_count)),
        first(detail::allocate<Index*>(exec, "tercet::md_sched::first", grid.patch_count() + 1)),
        computes(detail::allocate<md_sched::Compute*>(exec, "tercet::md_sched::computes",
                                                      grid.compute_count())),
        order(detail::allocate<int*>(exec, "tercet::md_sched::order", grid.compute_count())),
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
