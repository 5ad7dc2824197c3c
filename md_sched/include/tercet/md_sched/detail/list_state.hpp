// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/arch/host_signal.hpp>
#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/workspace_lock.hpp>
#include <tercet/md_sched/detail/list_format.hpp>
#include <tercet/md_sched/forces.hpp>

#include <vector>

namespace tercet::md_sched::detail {

/// Two energies, then the virial's xx, yy, zz, xy, xz and yz.
inline constexpr int page_total_count = 8;
/// Those, then the two energies of the exceptions and that of the exclusions.
inline constexpr int total_count = page_total_count + 3;

/// An atom's energy and virial are summed as three vectors, like its force: the energy with two
/// zeros, the virial's diagonal, and the rest of it.
inline constexpr int atom_sum_count = 3;

/// What a traversal writes. Float uses the first half of each buffer of doubles.
struct Workspace {
  View<Quad<double>*> atoms;      // [slot]: the relative position and the potential's weight
  View<int*> tags;                // [slot]: the potential's tag
  View<Quad<double>*> sums;       // [worker][slot]: forces, zero between traversals
  View<Quad<double>*> atom_sums;  // [atom_sum_count][worker][slot], once a call has asked for them
  View<double*> unchecked_forces; // [xyz][atom]: those to be added, until they have been checked
  View<double*> page_totals;      // [page][page_total_count]
  View<double*> block_totals;     // [block][total_count]: of the excluded pairs' terms
  View<double*> patch_totals;     // [patch][total_count]
  View<Index*> stale;             // the last traversal that found an atom too far from its origin
  View<Index*> next_item;         // that a CPU's workers take
  int workers = 1;                // a GPU has one, and adds atomically
  bool repeatable = false;

  template <class Real>
  KOKKOS_FUNCTION static Quad<Real>* as(const View<Quad<double>*>& buffer) {
    return reinterpret_cast<Quad<Real>*>(buffer.data());
  }
};

/// A patch is complete once its own pages have run, and those of each patch that links to it.
struct Completion {
  View<int*> arrivals;      // [patch]: the links that lead to it, plus one
  View<int*> arrivals_left; // [patch]
  View<int*> pages_left;    // [patch]
  View<int*> queue_length;
  PinnedView<int> queue;                // [patch]: complete pids; -1 where there is none yet
  PinnedView<AtomForce<double>> forces; // in the order of Slots::binned
  /// The sizeof(Real) in which `forces` already holds the zeros of the patches that no compute
  /// touches; 0 after a build.
  std::size_t idle_sent_as = 0;
};

struct Builder;

struct ListState {
  double cutoff = 0;
  double skin = 0;
  Index atom_count = 0; // the buffers may hold more
  Index own_count = 0;  // the atoms after these are ghosts
  Index patch_count = 0;
  Index page_count = 0;
  Index traversals = 0;
  bool built = false;
  bool streaming = false;
  bool links_placed = false; // whether Links::offset is that of the present cell
  bool wide = false;         // some atom is too far from its patch's centre for one float
  bool thin = false; // an excluded pair may have had two images within the cutoff since the build
  Motion motion;
  Slots slots;
  Links links;
  Pages pages;
  Workspace workspace;
  Completion completion;
  std::shared_ptr<void> coherent_memory[2]; // owns completion.queue and completion.forces
  std::vector<Index> host_first;            // Slots::first, if streaming
  PinnedView<double> host_totals;
  PinnedView<int> bad_force;      // set by the check of a traversal that fences
  std::vector<int> atom_numbers;  // that errors name, if they are not the atoms' indices
  std::uint64_t atoms_serial = 0; // Terms with a lower one are of other atoms.
  std::shared_ptr<Builder> builder;
  std::shared_ptr<WorkspaceMutex> mutex = std::make_shared<WorkspaceMutex>();

  [[nodiscard]] Index slot_count() const { return static_cast<Index>(slots.atom.size()); }
  [[nodiscard]] Index number_of(Index atom) const {
    return atom_numbers.empty() ? atom : atom_numbers[atom];
  }
  [[nodiscard]] double cutoff_squared() const {
    return (cutoff - cutoff_tie) * (cutoff - cutoff_tie);
  }
};

/// Throws unless the list is built and the positions are of its atoms.
void require_built(const ListState& list, const AnyPositions& positions);

} // namespace tercet::md_sched::detail
