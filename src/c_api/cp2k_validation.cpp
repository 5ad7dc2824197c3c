// SPDX-License-Identifier: BSD-3-Clause

#include "c_api/cp2k_validation.hpp"

#include <tercet/core/error.hpp>
#include <tercet/grid/reference.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::cp2k {
namespace {

constexpr double value_tolerance = 1e-10;
constexpr double derivative_tolerance = 1e-8; // Derivatives are small sums of large terms.

/// Compares as many values as both have: a caller's buffer may be longer, or left out.
double largest_error(const std::string& name, std::span<const double> got,
                     std::span<const double> expected, double tolerance) {
  double scale = 1;
  for (const double value : expected) {
    scale = std::max(scale, std::abs(value));
  }
  double largest = 0;
  for (std::size_t i = 0; i < std::min(got.size(), expected.size()); ++i) {
    const double error = std::abs(got[i] - expected[i]) / scale;
    require(error <= tolerance, "validation failed: element ", i, " of ", name, " is ", got[i],
            ", but the serial reference has ", expected[i], "; an error of ", error, ", where ",
            tolerance, " is allowed");
    largest = std::max(largest, error);
  }
  return largest;
}

} // namespace

double validate_collocate(const grid::TaskList& list, grid::Func func,
                          std::span<const double> matrix,
                          const std::vector<std::span<double>>& grids) {
  const std::vector<double> all_levels = grid::reference::collocate(list, matrix, func);
  std::span<const double> rest = all_levels;
  double largest = 0;
  for (std::size_t level = 0; level < grids.size(); ++level) {
    const auto size = static_cast<std::size_t>(list.levels[level].size());
    largest = std::max(largest, largest_error("grids[" + std::to_string(level) + ']', grids[level],
                                              rest.first(size), value_tolerance));
    rest = rest.subspan(size);
  }
  return largest;
}

double validate_integrate(const grid::TaskList& list, grid::Func func,
                          const std::vector<std::span<const double>>& potentials,
                          std::span<const double> density, std::span<const double> matrix,
                          std::span<const double> gradient, std::span<const double> virial) {
  std::vector<double> all_levels;
  for (std::size_t level = 0; level < potentials.size(); ++level) {
    const auto values = potentials[level].first(list.levels[level].size());
    all_levels.insert(all_levels.end(), values.begin(), values.end());
  }
  // The reference takes the length of its matrix from the density.
  const std::vector<double> zeros(density.empty() ? matrix.size() : 0);
  const auto expected =
      grid::reference::integrate(list, all_levels, density.empty() ? zeros : density, func);
  return std::max({largest_error("hab_blocks", matrix, expected.matrix, value_tolerance),
                   largest_error("forces", gradient, expected.gradient, derivative_tolerance),
                   largest_error("virial", virial, expected.virial, derivative_tolerance)});
}

} // namespace tercet::cp2k
