// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/pair_list.hpp>

#include <functional>
#include <span>

namespace tercet::md_sched {

/// Sums over all pairs. A pair with a ghost counts half.
struct Totals {
  /// Lennard-Jones and Coulomb, or a functor's two energies, of the pairs that are not excluded.
  Kokkos::Array<double, 2> energy{};
  /// The sum of d ⊗ f, with d = x_i - x_j and f the force on i; for a PairForce, its symmetric
  /// part.
  Kokkos::Array<Vector, 3> virial{};
  /// Lennard-Jones and Coulomb of ForceField::exceptions.
  Kokkos::Array<double, 2> exception_energy{};
  /// That of NonbondedOptions::correct_exclusions.
  double exclusion_energy = 0;

  /// All energies together.
  [[nodiscard]] double total_energy() const {
    return energy[0] + energy[1] + exception_energy[0] + exception_energy[1] + exclusion_energy;
  }
};

/// The force on one atom.
template <class Real>
struct alignas(4 * sizeof(Real)) AtomForce {
  Kokkos::Array<Real, 3> force; ///< Along x, y and z.
  int atom;                     ///< Its index in the positions.
};

/// What a traversal gives besides the forces. With `totals`, `on_ready` or `checked` the call
/// fences, and throws if the list needs rebuilding or atoms that interact overlap. Outputs that are
/// overwritten are then of no use, and those that are added to are untouched.
template <class Real>
struct Extras {
  /// If not null, receives the energies and the virial, and the call fences.
  Totals* totals = nullptr;
  /// If set, it is called once for every patch, as soon as its forces are complete, and the call
  /// fences. It runs on the calling thread while the kernel does, so it must not call Kokkos. The
  /// forces are in host memory, by ascending atom, and last until the list's next traversal or
  /// build.
  std::function<void(int pid, std::span<const AtomForce<Real>> forces)> on_ready{};
  /// Makes the call fence, for the sake of those errors alone.
  bool checked = false;
  /// Adds to the forces and to the two Views below, instead of overwriting them. `on_ready` still
  /// receives only this call's forces.
  bool add = false;
  /// If not empty, receives half the energy of each of an atom's pairs. The first call that asks
  /// for this or the next allocates their workspace.
  AnyView<Real*> atom_energies{};
  /// If not empty, receives each atom's part of the virial likewise: xx, yy, zz, xy, xz and yz.
  AnyView<Real* [6]> atom_virials {};
};

namespace detail {

template <class Real>
bool fences(const Extras<Real>& extras) {
  return extras.totals != nullptr || extras.on_ready || extras.checked;
}

template <class Real>
bool wants_atom_sums(const Extras<Real>& extras) {
  return extras.atom_energies.size() > 0 || extras.atom_virials.size() > 0;
}

} // namespace detail
} // namespace tercet::md_sched
