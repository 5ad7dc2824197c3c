// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Checks the drop-in's results against the serial reference. Each call returns the largest error,
// as a fraction of max(1, the array's largest value), and throws if that is more than rounding.

#include <tercet/grid/func.hpp>
#include <tercet/grid/task.hpp>

#include <span>
#include <vector>

namespace tercet::cp2k {

/// The arguments are those of HostPlan::collocate, after that call.
double validate_collocate(const grid::TaskList& list, grid::Func func,
                          std::span<const double> matrix,
                          const std::vector<std::span<double>>& grids);

/// The arguments are those of HostPlan::integrate, after that call.
double validate_integrate(const grid::TaskList& list, grid::Func func,
                          const std::vector<std::span<const double>>& potentials,
                          std::span<const double> density, std::span<const double> matrix,
                          std::span<const double> gradient, std::span<const double> virial);

} // namespace tercet::cp2k
