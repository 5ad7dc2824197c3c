// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "common/cutoff.hpp"

#include <tercet/md_sched/nonbonded.hpp>

#include <algorithm>

namespace tercet::md_sched::detail {

inline bool has_switch(LennardJones form) {
  return form != LennardJones::plain && form != LennardJones::shifted;
}

/// A parameter that was left at 0 would give other physics, so it is refused wherever it matters.
inline void check_terms(const NonbondedOptions& options, const ForceField& field) {
  const double rc = options.cutoff;
  require_cutoff(rc);
  require_enumerator("lj", options.lj, LennardJones::gromacs_switch,
                     "plain, namd_switch, openmm_switch, shifted, force_switch or gromacs_switch");
  require_enumerator("coulomb", options.coulomb, Coulomb::none,
                     "ewald, reaction_field, plain or none");
  require(!has_switch(options.lj) || (options.switch_distance > 0 && options.switch_distance < rc),
          "switch_distance: expected a value above 0 and below the cutoff of ", rc, " Å, got ",
          options.switch_distance);
  require(!options.correct_exclusions || options.coulomb == Coulomb::ewald,
          "correct_exclusions: expected Ewald's Coulomb term, whose reciprocal sum it corrects");
  if (options.coulomb == Coulomb::none) {
    return;
  }
  const bool charged =
      std::ranges::any_of(field.charges, [](double charge) { return charge != 0; }) ||
      std::ranges::any_of(field.exceptions,
                          [](const Exception& pair) { return pair.charge_product != 0; });
  const auto is_set = [&](double value) { return charged ? value > 0 : value >= 0; };
  if (options.coulomb == Coulomb::ewald) {
    constexpr double max_alpha_cutoff = 6;
    const double alpha = options.ewald_alpha;
    require(is_set(alpha) && alpha * rc <= max_alpha_cutoff,
            "ewald_alpha: expected a value above 0 and up to ", max_alpha_cutoff / rc,
            " per Å, got ", alpha, alpha == 0 ? "; for 1 / r, choose the plain Coulomb term" : "");
  } else if (options.coulomb == Coulomb::reaction_field) {
    require(options.dielectric >= 1 && is_finite(options.dielectric),
            "dielectric: expected a finite value of 1 or more, got ", options.dielectric);
  }
  const double k = options.coulomb_constant;
  require(is_set(k) && is_finite(k),
          "coulomb_constant: expected a finite value above 0, such as 332.06371 for kcal/mol, got ",
          k, k == 0 ? "; to ignore the charges, choose the Coulomb term none" : "");
}

inline void require_excluded(bool is_excluded, Index i, Index j) {
  require(is_excluded,
          "exceptions: expected pairs that the list excludes, but it does not exclude atoms ", i,
          " and ", j);
}

inline void check_exceptions(const ForceField& field) {
  const auto atoms = std::ssize(field.charges);
  for (std::size_t k = 0; k < field.exceptions.size(); ++k) {
    const auto& [i, j, charge_product, sigma, epsilon] = field.exceptions[k];
    require(std::min(i, j) >= 0 && std::max(i, j) < atoms && i != j, "exception ", k,
            ": expected two different atoms below ", atoms, ", got ", i, " and ", j);
    require(is_finite(charge_product) && is_finite(sigma) && is_finite(epsilon), "exception ", k,
            ": expected a finite charge product, sigma and epsilon, got ", charge_product, ", ",
            sigma, " and ", epsilon);
  }
}

} // namespace tercet::md_sched::detail
