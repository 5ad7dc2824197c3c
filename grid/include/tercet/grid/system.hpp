// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/grid/task.hpp>

#include <optional>
#include <vector>

namespace tercet::grid {

/// Atoms with their basis functions, alone or repeated in a crystal.
struct System {
  std::optional<Mat3> cell; ///< The three edges, in bohr; none for open boundaries.
  std::vector<Basis> kinds; ///< The basis of each kind of atom.
  std::vector<Atom> atoms;  ///< The centres.
};

/// How fine the grids are and how far products reach. Energies are in hartree, half of CP2K's
/// input values in rydberg.
struct Resolution {
  double cutoff = 200;    ///< The finest grid has steps of at most pi / sqrt(2 cutoff).
  double eps = 1e-10;     ///< A product ends where it falls below this.
  double rel_cutoff = 20; ///< A product needs the cutoff rel_cutoff * (za + zb).
  int levels = 4;         ///< The number of grids; 1 gives the whole density on one.
  double progression = 3; ///< The ratio of the cutoffs of neighbouring grids.
};

/// Chooses grids for a periodic system, the finest first, and puts each product that reaches `eps`
/// on the coarsest one that resolves it. A pair of atoms gets one block for all its images.
/// @throws Error for a system without a cell, or a resolution that is out of range or too fine.
TaskList find_tasks(const System& system, const Resolution& resolution);

/// Finds the products that reach `eps`, all on the one given grid. It must be periodic with the
/// system's cell, or open if there is none.
/// @param eps A product ends where it falls below this.
/// @throws Error if the level does not match the cell.
TaskList find_tasks(const System& system, const Level& level, double eps);

/// The number of basis functions, which are numbered atom after atom.
int function_count(const System& system);

/// The mirror image that has z for x and x for z, with the cell's edges in reverse order. Its
/// functions keep their numbers and its matrices their values, so its grids are the system's own,
/// indexed [i][j][k] with k fastest. Its gradient and virial are mirrored too.
System swap_x_and_z(System system);

/// The analytic overlap matrix of the basis functions, summed over periodic images.
/// @return The square matrix, of the order function_count(system).
std::vector<double> overlap_matrix(const System& system);

} // namespace tercet::grid
