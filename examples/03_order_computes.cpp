// SPDX-License-Identifier: BSD-3-Clause

// Cuts a periodic box of atoms into patches, lists the computes between them, and orders those so
// that the forces which another host waits for are computed first.

#include <tercet/core/views.hpp>
#include <tercet/md_sched/binning.hpp>
#include <tercet/md_sched/order.hpp>

#include <Kokkos_Random.hpp>

#include <iostream>

namespace md = tercet::md_sched;
using tercet::View;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const tercet::ExecutionSpace exec;

  // Atoms to patches. Lengths are in Å.
  const int atom_count = 90000;
  const md::Box box({{96, 0, 0}, {0, 96, 0}, {0, 0, 96}});
  const View<double* [3]> positions("positions", atom_count);
  Kokkos::fill_random(exec, positions, Kokkos::Random_XorShift64_Pool<>(1), 96.0);
  const md::PatchGrid grid = md::make_patch_grid(exec, box, positions, {.cutoff = 12});
  md::BinningPlan binning(exec, atom_count);
  const View<int*> atoms("atoms", atom_count);
  const View<tercet::Index*> first("first", grid.patch_count() + 1);
  md::bin_atoms(exec, binning, grid, positions, atoms, first);

  // Patches to computes.
  const View<md::Compute*> computes("computes", grid.compute_count());
  md::list_computes(exec, grid, computes);

  // Two hosts of one PE each. This is PE 0, and the last sixth of the patches live on the other.
  std::vector<int> home_pe(grid.patch_count(), 1);
  std::fill_n(home_pe.begin(), grid.patch_count() * 5 / 6, 0);
  const auto patches =
      md::make_patches(exec, grid, {.hosts = 2}, tercet::to_device(exec, "home_pe", home_pe));

  // Make the plan once, and apply it whenever the cell or the computes change.
  md::OrderPlan plan(exec, patches, grid.compute_count());
  const View<int*> order("order", grid.compute_count());
  md::launch_order(exec, plan, grid.box().lattice(), computes, order);

  // The computes that touch the other host's patches must all come before any other.
  const auto host_computes = tercet::to_host(exec, computes);
  int launched = 0;
  int remote = 0;
  int last_remote = 0;
  for (const int index : tercet::to_host(exec, order)) {
    ++launched;
    if (home_pe[host_computes[index].patch0] == 1 || home_pe[host_computes[index].patch1] == 1) {
      ++remote;
      last_remote = launched;
    }
  }
  std::cout << grid.patch_count() << " patches; the other host's forces are complete after "
            << last_remote << " of " << launched << " computes\n";
  // Of 6 x 6 x 6 patches, the other host has one layer of 36. Each of those has 5 computes within
  // the layer, and 9 with each of the layers beside it.
  return remote == 36 * (5 + 2 * 9) && last_remote == remote ? 0 : 1;
}
