// SPDX-License-Identifier: BSD-3-Clause

#include "io/chemistry/molden_conventions.hpp"

#include <algorithm>
#include <cmath>

namespace tercet::io {
namespace {

/// (2n - 1)!!
double odd_factorial(int n) {
  double product = 1;
  for (int i = 1; i < 2 * n; i += 2) {
    product *= i;
  }
  return product;
}

/// (2a - 1)!! (2b - 1)!! (2c - 1)!! for the monomial x^a y^b z^c, to which its squared norm is
/// proportional.
double monomial_weight(const MoldenShell& shell, int function) {
  int y_and_z = 0;
  for (; function > y_and_z; ++y_and_z) {
    function -= y_and_z + 1;
  }
  return odd_factorial(shell.l - y_and_z) * odd_factorial(y_and_z - function) *
         odd_factorial(function);
}

/// The norm of a contraction of normalised primitives.
double contraction_norm(const MoldenShell& shell) {
  double sum = 0;
  for (std::size_t i = 0; i < shell.weights.size(); ++i) {
    for (std::size_t j = 0; j < shell.weights.size(); ++j) {
      const double a = shell.exponents[i];
      const double b = shell.exponents[j];
      sum += shell.weights[i] * shell.weights[j] *
             std::pow(2 * std::sqrt(a * b) / (a + b), shell.l + 1.5);
    }
  }
  return std::sqrt(sum);
}

double no_factor(const MoldenShell& /*shell*/, int /*function*/) {
  return 1;
}

double orca_factor(const MoldenShell& shell, int function) {
  const int m = std::abs(function - shell.l);
  return shell.spherical && (m == 3 || m == 4) ? -1 : 1;
}

double psi4_factor(const MoldenShell& shell, int function) {
  return shell.spherical ? 1 : std::sqrt(monomial_weight(shell, function) / odd_factorial(shell.l));
}

double turbomole_factor(const MoldenShell& shell, int /*function*/) {
  return shell.spherical ? 1 : std::sqrt(odd_factorial(shell.l));
}

double cfour_factor(const MoldenShell& shell, int function) {
  return shell.spherical ? 1 : std::sqrt(monomial_weight(shell, function));
}

double raw_contraction_factor(const MoldenShell& shell, int /*function*/) {
  return contraction_norm(shell);
}

bool is_about_one(double value) {
  return std::fabs(std::fabs(value) - 1) < 1e-4;
}

template <class Predicate>
bool any_shell(const Molden& file, const Predicate& holds) {
  return std::ranges::any_of(file.centres, [&](const MoldenCentre& centre) {
    return std::ranges::any_of(centre.shells, holds);
  });
}

} // namespace

const std::vector<MoldenConvention>& molden_conventions() {
  static const std::vector<MoldenConvention> all{
      {"standard", false, no_factor},
      {"psi4-before-1.0", true, no_factor},
      {"orca", true, orca_factor},
      {"psi4-cartesian", false, psi4_factor},
      {"turbomole", false, turbomole_factor},
      {"cfour", false, cfour_factor},
      {"unnormalised-contractions", false, raw_contraction_factor}};
  return all;
}

std::vector<MoldenConvention> distinct_conventions(const Molden& file) {
  std::vector<MoldenConvention> all = molden_conventions();
  if (file.names_orca) {
    // The orbitals of an atom or a linear molecule are orthonormal with either of ORCA's signs.
    std::ranges::stable_partition(all, [](const auto& one) { return one.name == "orca"; });
  }
  const bool is_contracted =
      any_shell(file, [](const MoldenShell& shell) { return shell.weights.size() > 1; });
  std::vector<MoldenConvention> distinct;
  for (const MoldenConvention& convention : all) {
    const std::vector<double> factors = coefficient_factors(file, convention);
    const auto is_same = [&](const MoldenConvention& other) {
      return (!is_contracted ||
              other.unnormalised_primitives == convention.unnormalised_primitives) &&
             std::ranges::equal(factors, coefficient_factors(file, other),
                                [](double a, double b) { return std::fabs(a - b) < 1e-5; });
    };
    if (std::ranges::none_of(distinct, is_same)) {
      distinct.push_back(convention);
    }
  }
  return distinct;
}

bool suits_basis(const MoldenConvention& convention, const Molden& file) {
  if (convention.name == "unnormalised-contractions") {
    return false; // Only orthonormal orbitals can speak for it.
  }
  const auto is_unnormalised = [](const MoldenShell& shell) {
    return !is_about_one(contraction_norm(shell));
  };
  const auto is_single = [](const MoldenShell& shell) { return shell.weights.size() == 1; };
  const bool primitives_are_normalised =
      !any_shell(file, is_unnormalised) ||
      (any_shell(file, is_single) && !any_shell(file, [&](const MoldenShell& shell) {
         return is_single(shell) && is_unnormalised(shell);
       }));
  if (primitives_are_normalised) {
    return !convention.unnormalised_primitives;
  }
  return !file.names_orca || convention.name == "orca";
}

std::vector<MoldenCentre> standard_centres(const Molden& file, const MoldenConvention& convention) {
  std::vector<MoldenCentre> centres = file.centres;
  for (MoldenCentre& centre : centres) {
    for (MoldenShell& shell : centre.shells) {
      for (std::size_t i = 0; i < shell.weights.size() && convention.unnormalised_primitives; ++i) {
        // This is the primitive's norm, but for a constant that normalising the shell removes.
        shell.weights[i] *= std::pow(shell.exponents[i], -(shell.l + 1.5) / 2);
      }
    }
  }
  return centres;
}

std::vector<double> coefficient_factors(const Molden& file, const MoldenConvention& convention) {
  std::vector<double> factors;
  for (const MoldenCentre& centre : file.centres) {
    for (const MoldenShell& shell : centre.shells) {
      for (int function = 0; function < shell.size(); ++function) {
        factors.push_back(convention.factor(shell, function));
      }
    }
  }
  return factors;
}

void make_standard(Molden& file, const MoldenConvention& convention) {
  const std::vector<double> factors = coefficient_factors(file, convention);
  for (MoldenOrbital& orbital : file.orbitals) {
    std::ranges::transform(orbital.coefficients, factors, orbital.coefficients.begin(),
                           std::multiplies());
  }
  file.centres = standard_centres(file, convention);
}

} // namespace tercet::io
