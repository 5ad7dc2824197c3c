// SPDX-License-Identifier: BSD-3-Clause

// Puts the electron density of a Molden file on a grid, and writes it as a cube file.
//
//   12_molden_to_cube examples/hydrogen.molden density.cube

#include <tercet/grid.hpp>
#include <tercet/io.hpp>

#include <cstdio>
#include <numeric>

namespace grid = tercet::grid;
namespace io = tercet::io;

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tercet::require(argc == 3, "Usage: 12_molden_to_cube IN.molden OUT.cube");
  const tercet::ExecutionSpace exec;

  const io::Wavefunction wavefunction = io::read_wavefunction(exec, argv[1]);
  const std::vector<grid::WeightedOrbital> orbitals = occupied_orbitals(wavefunction);
  const grid::Box box = choose_box(wavefunction.system, orbitals, {.cell = wavefunction.cell});
  const grid::Volume density = sample_density(exec, wavefunction.system, orbitals, box);
  io::write_cube(argv[2], "Electron density", wavefunction.file.atoms, density);

  // A uniform grid misses part of a heavy atom's core, so the two agree only for light ones.
  const double on_grid = std::abs(grid::determinant(box.steps)) *
                         std::reduce(density.values.begin(), density.values.end());
  std::printf("%d x %d x %d points hold %.4f of %.4f electrons\n", box.shape[0], box.shape[1],
              box.shape[2], on_grid, electron_count(wavefunction.file).value_or(0));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
