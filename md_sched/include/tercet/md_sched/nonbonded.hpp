#pragma once

#include <tercet/md_sched/forces.hpp>

namespace tercet::md_sched {

/// How U = c12 / r^12 - c6 / r^6 ends at the cutoff rc. Nothing is shifted.
enum class LennardJones {
  plain,        ///< It is cut off.
  namd_switch,  ///< Beyond rs, times (rc² - r²)² (rc² + 2 r² - 3 rs²) / (rc² - rs²)³.
  openmm_switch ///< Beyond rs, times 1 - 10 y³ + 15 y⁴ - 6 y⁵, with y = (r - rs) / (rc - rs).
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
};

/// The atoms' parameters, in host memory.
struct ForceField {
  std::span<const double> charges; ///< One for each atom.
  std::span<const int> types;      ///< One for each atom, from 0.
  std::span<const double> c12;     ///< A symmetric table of types by types.
  std::span<const double> c6;      ///< Likewise.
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

/// The forces of the terms. Allocates nothing, and fences `exec` only for `extras`. Atoms with no
/// term between them may overlap.
/// @param positions Those of the list's atoms now.
/// @param forces A View of doubles or floats indexed (atom, xyz), which is overwritten. The call
///   computes in its precision.
/// @throws Error for a wrong size, Views that overlap, or terms of another cutoff. A call that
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
