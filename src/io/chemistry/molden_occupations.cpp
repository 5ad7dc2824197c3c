// SPDX-License-Identifier: BSD-3-Clause

#include "io/chemistry/molden_occupations.hpp"

#include <tercet/core/error.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::io {
namespace {

/// Occupations are rounded, and those of relaxed natural orbitals may pass 1 a little.
constexpr double occupation_slack = 0.02;

bool exceeds_one(const MoldenOrbital& orbital) {
  return orbital.occupation.value_or(0) > 1 + occupation_slack;
}

} // namespace

std::optional<double> electron_count(const Molden& file) {
  double sum = 0;
  for (const MoldenOrbital& orbital : file.orbitals) {
    if (!orbital.occupation) {
      return std::nullopt;
    }
    sum += *orbital.occupation;
  }
  return sum;
}

double nuclear_charge(const Molden& file) {
  double sum = 0;
  for (const Nucleus& atom : file.atoms) {
    sum += atom.charge;
  }
  return sum;
}

std::optional<Occupations> settled_occupations(const Molden& file) {
  const auto betas = std::ranges::count_if(file.orbitals, &MoldenOrbital::beta);
  const double electrons = electron_count(file).value_or(0);
  const double charge = nuclear_charge(file);
  if ((betas > 0 && betas < std::ssize(file.orbitals)) || electrons == 0 ||
      std::ranges::any_of(file.orbitals, exceeds_one) ||
      std::fabs(charge - electrons) < occupation_slack) {
    return Occupations::listed;
  }
  // With one or two pairs, the other reading is an ion that people do compute, such as H2+.
  if (betas == 0 && charge > 4.5 && std::fabs(charge - 2 * electrons) < 2 * occupation_slack) {
    return Occupations::paired;
  }
  return std::nullopt;
}

void pair_occupations(Molden& file) {
  for (std::size_t i = 0; i < file.orbitals.size(); ++i) {
    MoldenOrbital& orbital = file.orbitals[i];
    require(!orbital.beta && !exceeds_one(orbital),
            "paired occupations need Alpha orbitals with at most one electron, but "
            "orbital ",
            i + 1, orbital.beta ? " is Beta" : " has more");
    if (orbital.occupation) {
      *orbital.occupation *= 2;
    }
  }
}

std::vector<double> orbital_weights(const Molden& file, bool spin) {
  std::vector<double> weights;
  for (const MoldenOrbital& orbital : file.orbitals) {
    if (!orbital.occupation) {
      fail("orbital ", weights.size() + 1,
           " has no Occup= line, so the density is unknown; `orbital` needs none");
    }
    weights.push_back(*orbital.occupation);
  }
  require(std::ranges::any_of(weights, [](double weight) { return weight != 0; }),
          "no orbital is occupied, so there is no density; `orbital` draws empty ones");
  const bool unrestricted =
      std::ranges::any_of(file.orbitals, &MoldenOrbital::beta) && std::ranges::max(weights) < 1.5;
  for (std::size_t i = 0; i < weights.size() && spin; ++i) {
    if (!unrestricted) { // Pairs cancel, and the single electrons are parallel.
      const double electrons = std::round(weights[i]);
      require(electrons >= 0 && std::fabs(weights[i] - electrons) <= 1e-6,
              "`spin` needs Alpha and Beta orbitals, or occupations of 0, 1 and 2, but "
              "orbital ",
              i + 1, " has ", weights[i]);
      weights[i] = electrons == 1 ? 1 : 0;
    }
    weights[i] *= file.orbitals[i].beta ? -1 : 1;
  }
  return weights;
}

} // namespace tercet::io
