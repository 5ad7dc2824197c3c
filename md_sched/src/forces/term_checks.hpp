#pragma once

#include "common/cutoff.hpp"

#include <tercet/md_sched/nonbonded.hpp>

#include <algorithm>

namespace tercet::md_sched::detail {

/// A parameter that was left at 0 would give other physics, so it is refused wherever it matters.
inline void check_terms(const NonbondedOptions& options, std::span<const double> charges) {
  const double rc = options.cutoff;
  require_cutoff(rc);
  require_enumerator("lj", options.lj, LennardJones::openmm_switch,
                     "plain, namd_switch or openmm_switch");
  require_enumerator("coulomb", options.coulomb, Coulomb::none,
                     "ewald, reaction_field, plain or none");
  require(options.lj == LennardJones::plain ||
              (options.switch_distance > 0 && options.switch_distance < rc),
          "switch_distance: expected a value above 0 and below the cutoff of ", rc, " Å, got ",
          options.switch_distance);
  if (options.coulomb == Coulomb::none) {
    return;
  }
  const bool charged = std::ranges::any_of(charges, [](double charge) { return charge != 0; });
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

} // namespace tercet::md_sched::detail
