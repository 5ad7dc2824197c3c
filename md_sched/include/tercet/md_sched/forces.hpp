#pragma once

#include <tercet/md_sched/pair_list.hpp>

#include <functional>
#include <span>

namespace tercet::md_sched {

/// Sums over all pairs.
struct Totals {
  /// Lennard-Jones and Coulomb, or a functor's two energies.
  Kokkos::Array<double, 2> energy{};
  /// The sum of d ⊗ f, with d = x_i - x_j and f the force on i. It is symmetric.
  Kokkos::Array<Vector, 3> virial{};
};

/// The force on one atom.
template <class Real>
struct alignas(4 * sizeof(Real)) AtomForce {
  Kokkos::Array<Real, 3> force; ///< Along x, y and z.
  int atom;                     ///< Its index in the positions.
};

/// What a traversal gives besides the forces. With any of these the call fences, and throws if the
/// list needs rebuilding or atoms that interact overlap. The forces are then of no use.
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
};

} // namespace tercet::md_sched
