// From a Molden file to a basis and a density matrix.

#include "cli/grid_density.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tercet::cli {
namespace {

/// A B^T, for matrices whose rows have this length and follow each other.
std::vector<double> row_products(const std::vector<double>& a, const std::vector<double>& b,
                                 std::size_t length) {
  constexpr std::size_t cached_rows = 16;
  const std::size_t rows = a.size() / length;
  const std::size_t columns = b.size() / length;
  std::vector<double> products(rows * columns);
  for (std::size_t first = 0; first < rows; first += cached_rows) {
    for (std::size_t j = 0; j < columns; ++j) {
      for (std::size_t i = first; i < std::min(rows, first + cached_rows); ++i) {
        const double* row = &a[i * length];
        products[i * columns + j] = std::transform_reduce(row, row + length, &b[j * length], 0.0);
      }
    }
  }
  return products;
}

void check_spin(const io::Molden& file, bool beta, const std::vector<double>& overlap,
                Orthonormality& result) {
  std::vector<std::size_t> numbers;
  std::vector<double> lengths;
  std::vector<double> rows;
  for (std::size_t i = 0; i < file.orbitals.size(); ++i) {
    const io::MoldenOrbital& orbital = file.orbitals[i];
    const std::vector<double>& c = orbital.coefficients;
    const double length = std::sqrt(std::inner_product(c.begin(), c.end(), c.begin(), 0.0));
    // Some programs pad the list with empty orbitals of zeros.
    if (orbital.beta == beta && (length > 0 || orbital.occupation.value_or(0) != 0)) {
      numbers.push_back(i);
      lengths.push_back(length);
      rows.insert(rows.end(), c.begin(), c.end());
    }
  }
  const std::size_t order = file.function_count;
  const std::vector<double> products =
      row_products(row_products(rows, overlap, order), rows, order);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    for (std::size_t j = i; j < numbers.size(); ++j) {
      const double product = products[i * numbers.size() + j];
      const double error = std::isfinite(product) ? std::fabs(product - (i == j ? 1 : 0))
                                                  : std::numeric_limits<double>::infinity();
      const double scaled = error / std::clamp(lengths[i] * lengths[j], 1.0, 1e3);
      result.error = std::max(result.error, error);
      if (scaled > result.scaled_error) {
        result = {result.error, scaled, numbers[i], numbers[j], product};
      }
    }
  }
}

} // namespace

grid::System system_of(const io::Molden& file) {
  grid::System system;
  std::vector<std::vector<io::MoldenShell>> kinds;
  for (const io::MoldenCentre& centre : file.centres) {
    const auto kind = std::ranges::find(kinds, centre.shells) - kinds.begin();
    if (kind == std::ssize(kinds)) {
      kinds.push_back(centre.shells);
      grid::Basis& basis = system.kinds.emplace_back();
      for (const io::MoldenShell& shell : centre.shells) {
        const auto make = shell.spherical ? grid::spherical_shell : grid::cartesian_shell;
        basis.push_back(make(shell.l, shell.exponents, shell.weights));
      }
    }
    system.atoms.push_back({to_vec3(file.atoms[centre.atom].position), static_cast<int>(kind)});
  }
  return system;
}

Orthonormality check_orbitals(const io::Molden& file, const grid::System& system) {
  const std::vector<double> overlap = grid::overlap_matrix(system);
  Orthonormality result;
  check_spin(file, false, overlap, result);
  check_spin(file, true, overlap, result);
  return result;
}

std::vector<double> orbital_weights(const io::Molden& file, bool spin) {
  std::vector<double> weights;
  for (const io::MoldenOrbital& orbital : file.orbitals) {
    if (!orbital.occupation) {
      detail::fail("orbital ", weights.size() + 1,
                   " has no Occup= line, so the density is unknown; --orbital needs none");
    }
    weights.push_back(*orbital.occupation);
  }
  detail::require(std::ranges::any_of(weights, [](double weight) { return weight != 0; }),
                  "no orbital is occupied, so there is no density; --orbital draws empty ones");
  const bool unrestricted = std::ranges::any_of(file.orbitals, &io::MoldenOrbital::beta) &&
                            std::ranges::max(weights) < 1.5;
  for (std::size_t i = 0; i < weights.size() && spin; ++i) {
    if (!unrestricted) { // Pairs cancel, and the single electrons are parallel.
      const double electrons = std::round(weights[i]);
      detail::require(electrons >= 0 && std::fabs(weights[i] - electrons) <= 1e-6,
                      "--spin needs Alpha and Beta orbitals, or occupations of 0, 1 and 2, but "
                      "orbital ",
                      i + 1, " has ", weights[i]);
      weights[i] = electrons == 1 ? 1 : 0;
    }
    weights[i] *= file.orbitals[i].beta ? -1 : 1;
  }
  return weights;
}

std::vector<double> density_matrix(const io::Molden& file, const std::vector<double>& weights) {
  const std::size_t order = file.function_count;
  std::vector<double> matrix(order * order);
  for (std::size_t n = 0; n < order; ++n) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const std::vector<double>& c = file.orbitals[i].coefficients;
      const double factor = weights[i] * c[n];
      for (std::size_t m = 0; m < order && factor != 0; ++m) {
        matrix[m + order * n] += factor * c[m];
      }
    }
  }
  return matrix;
}

} // namespace tercet::cli
