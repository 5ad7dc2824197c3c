// SPDX-License-Identifier: BSD-3-Clause

// Counts the pairs of a periodic crystal with one atom in its cell: an atom and its own images.

#include <tercet/md_sched/pair_list.hpp>

#include <iostream>

namespace md = tercet::md_sched;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const tercet::ExecutionSpace exec;

  const tercet::View<double* [3]> positions("positions", 1);
  const md::Box face_centred({{0, 2, 2}, {2, 0, 2}, {2, 2, 0}});
  const md::PatchGrid patches = md::make_patch_grid(exec, face_centred, positions, {.cutoff = 3});
  const md::PairList list(exec, patches, /*atom_count=*/1, {.cutoff = 3});
  md::build_list(exec, list, positions);

  const tercet::Index neighbours = 2 * md::count_pairs(exec, list, positions);
  std::cout << "An atom has " << neighbours << " nearest neighbours\n";
  return neighbours == 12 ? 0 : 1;
}
