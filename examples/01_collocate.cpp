// SPDX-License-Identifier: BSD-3-Clause

// Puts the two electrons of a hydrogen molecule on a grid, and counts them there. Then it
// integrates a constant potential, which gives the overlap of the two basis functions.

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

  const grid::Plan plan(exec, molecule, {.cutoff = 100, .levels = 1});

  // The bonding orbital, doubly occupied: every entry of the density matrix is 1 / (1 + S12).
  const double overlap = grid::overlap_matrix(molecule)[1];
  const std::vector<double> dense(4, 1 / (1 + overlap));
  const tercet::View<double*> p = tercet::to_device(exec, "p", grid::pack_matrix(plan, dense));
  const tercet::View<double*> rho("rho", plan.grid_size());
  grid::collocate(exec, plan, p, rho);

  const std::vector<double> values = tercet::to_host(exec, rho);
  const double volume = plan.levels()[0].volume_element();
  const double electrons = volume * std::accumulate(values.begin(), values.end(), 0.0);
  std::cout << electrons << " electrons on " << values.size() << " points\n";

  // The potential is 1 everywhere, times the volume of a point.
  const tercet::View<double*> potential("potential", plan.grid_size());
  const tercet::View<double*> h("h", plan.matrix_size());
  Kokkos::deep_copy(exec, potential, volume);
  grid::integrate(exec, plan, potential, h);
  const double integral = grid::unpack_matrix(plan, tercet::to_host(exec, h))[1];
  std::cout << "The overlap is " << integral << " on the grid, and " << overlap << " exactly\n";

  return std::abs(electrons - 2) < 1e-6 && std::abs(integral - overlap) < 1e-6 ? 0 : 1;
}
