// SPDX-License-Identifier: BSD-3-Clause

// Puts the two electrons of a hydrogen molecule on a grid, and counts them there.

#include <tercet/grid.hpp>

#include <cmath>
#include <iostream>
#include <numeric>

namespace grid = tercet::grid;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const tercet::ExecutionSpace exec;

  // One s function on each atom, in a cube of 16 bohr.
  const grid::Basis hydrogen{grid::spherical_shell(0, {3.4, 0.62, 0.17}, {0.15, 0.54, 0.44})};
  const grid::System molecule{.cell = grid::Mat3{{{16, 0, 0}, {0, 16, 0}, {0, 0, 16}}},
                              .kinds = {hydrogen},
                              .atoms = {{{0, 0, 0}, 0}, {{1.4, 0, 0}, 0}}};
  grid::Plan plan(exec, molecule, {.cutoff = 100, .levels = 1});

  // The bonding orbital, doubly occupied: every entry of the density matrix is 1 / (1 + S12).
  const std::vector<double> dense(4, 1 / (1 + grid::overlap_matrix(molecule)[1]));
  const tercet::View<double*> p = tercet::to_device(exec, "p", grid::pack_matrix(plan, dense));
  const tercet::View<double*> rho("rho", plan.grid_size());
  grid::collocate(exec, plan, p, rho);

  const std::vector<double> values = tercet::to_host(exec, rho);
  const double electrons =
      plan.levels()[0].volume_element() * std::accumulate(values.begin(), values.end(), 0.0);
  std::cout << electrons << " electrons on " << values.size() << " points\n";
  return std::abs(electrons - 2) < 1e-6 ? 0 : 1;
}
