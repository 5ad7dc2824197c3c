// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/forces.hpp>

namespace tercet::md_sched {

/// How U = c12 / r^12 - c6 / r^6 ends at the cutoff rc.
enum class LennardJones {
  plain,         ///< It is cut off.
  namd_switch,   ///< Beyond rs, times (rc² - r²)² (rc² + 2 r² - 3 rs²) / (rc² - rs²)³.
  openmm_switch, ///< Beyond rs, times 1 - 10 y³ + 15 y⁴ - 6 y⁵, with y = (r - rs) / (rc - rs).
  shifted,       ///< U(r) - U(rc), with the forces of `plain`.
  /// CHARMM's and NAMD's switch of the force (Steinbach and Brooks, J. Comput. Chem. 15, 667,
  /// 1994). Beyond rs, r^-2n becomes (r^-n - rc^-n)² / (1 - (rs / rc)^n). Below rs it is shifted to
  /// match.
  force_switch,
  /// GROMACS' switch of the force. Beyond rs, the force of each power gains A (r - rs)² + B (r -
  /// rs)³, so that it and its slope vanish at rc. The energy is shifted to vanish there too.
  gromacs_switch
};

/// The Coulomb energy of a pair, over k qi qj.
enum class Coulomb {
  ewald,          ///< erfc(α r) / r.
  reaction_field, ///< 1 / r + krf r² - 1 / rc - krf rc², with krf = (ε - 1) / ((2 ε + 1) rc³).
  plain,          ///< 1 / r, cut off.
  none            ///< 0, whatever the charges.
};

/// The form of the two terms. Lengths are in Å. A number that the chosen form reads is an Error if
/// it is left at 0; those of the Coulomb term only if some atom has a charge.
struct NonbondedOptions {
  double cutoff = 0;                     ///< rc, which must be the list's; it has no default.
  LennardJones lj = LennardJones::plain; ///< The switch.
  Coulomb coulomb = Coulomb::ewald;      ///< The screening.
  double switch_distance = 0;            ///< rs, between 0 and rc; read only with a switch.
  double ewald_alpha = 0;                ///< α, up to 6 / rc; read only for Ewald.
  double dielectric = 78.3;              ///< ε of the reaction field, 1 or more.
  double coulomb_constant = 332.06371;   ///< k; the default gives kcal/mol for charges in e.
  /// Adds -k qi qj erf(α r) / r for each pair that the list excludes, at any distance. That takes
  /// the pair back out of Ewald's reciprocal sum. It needs Coulomb::ewald.
  bool correct_exclusions = false;
};

/// An excluded pair with a term of its own, such as a force field's scaled 1-4 term. It adds
/// k qq / r + 4 ε ((σ / r)^12 - (σ / r)^6) for its nearest image, with no cutoff and no switch.
struct Exception {
  int i = 0;                 ///< The first atom.
  int j = 0;                 ///< The second atom.
  double charge_product = 0; ///< qq, which Coulomb::none ignores.
  double sigma = 0;          ///< σ, in Å.
  double epsilon = 0;        ///< ε.
};

/// The atoms' parameters, in host memory.
struct ForceField {
  std::span<const double> charges; ///< One for each atom.
  std::span<const int> types;      ///< One for each atom, from 0.
  std::span<const double> c12;     ///< A symmetric table of types by types.
  std::span<const double> c6;      ///< Likewise.
  /// At most one for a pair, which the list must exclude.
  std::span<const Exception> exceptions{};
};

namespace detail {
struct NonbondedState;
} // namespace detail

/// Lennard-Jones and Coulomb terms on the device, for both precisions. Copies share the tables.
class Nonbonded {
public:
  /// Copies the parameters, and fences `exec`.
  /// @throws Error that names the parameter which is missing, out of range or not finite.
  Nonbonded(const ExecutionSpace& exec, const ForceField& field, const NonbondedOptions& options);

private:
  friend detail::Access;
  std::shared_ptr<const detail::NonbondedState> state_;
};

namespace detail {

void run_nonbonded(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions,
                   const Nonbonded& terms, const AnyView<float* [3]>& forces,
                   const Extras<float>& extras);
void run_nonbonded(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions,
                   const Nonbonded& terms, const AnyView<double* [3]>& forces,
                   const Extras<double>& extras);

} // namespace detail

/// The forces of the terms. It allocates and fences `exec` only for `extras`. Atoms with no
/// term between them may overlap.
/// @param positions Those of the list's atoms now.
/// @param forces A View of doubles or floats indexed (atom, xyz), which is overwritten unless
///   Extras::add is set. The call computes in its precision.
/// @throws Error for a wrong size, Views that overlap, terms of another cutoff, or an exception
/// that
///   the list does not exclude. A call that
///   fences also throws if the list needs rebuilding or atoms that interact overlap; any other call
///   then gives forces that are not finite.
template <class Forces>
void compute_forces(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions,
                    const Nonbonded& terms, const Forces& forces,
                    const Extras<detail::RealIn<Forces>>& extras = {}) {
  detail::run_nonbonded(exec, list, positions, terms, AnyView<detail::RealIn<Forces>* [3]>(forces),
                        extras);
}

} // namespace tercet::md_sched
