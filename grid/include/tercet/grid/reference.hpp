// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Slow, serial, point-by-point definitions that share no code with the kernels. They expect a list
// that a Plan accepts, and lay out grids and matrices as it does.

#include <tercet/grid/func.hpp>
#include <tercet/grid/task.hpp>

#include <span>
#include <vector>

namespace tercet::grid::reference {

/// All levels, one after the other.
std::vector<double> collocate(const TaskList& list, std::span<const double> matrix,
                              Func func = Func::density);

/// The results of integrate.
struct Integrals {
  std::vector<double> matrix;   ///< As long as the density matrix.
  std::vector<double> gradient; ///< [atom][axis]; zero unless func is density or tau.
  std::vector<double> virial;   ///< [i][j]; zero unless func is density or tau.
};

/// The matrix of the potential, and the derivatives for the density matrix `density`.
Integrals integrate(const TaskList& list, std::span<const double> potential,
                    std::span<const double> density, Func func = Func::density);

} // namespace tercet::grid::reference
