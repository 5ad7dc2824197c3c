#pragma once

#include <tercet/core/detail/arch/host_signal.hpp>
#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/workspace_lock.hpp>
#include <tercet/md_sched/detail/list_format.hpp>
#include <tercet/md_sched/forces.hpp>

#include <vector>

namespace tercet::md_sched::detail {

/// Two energies, then the virial's xx, yy, zz, xy, xz and yz.
inline constexpr int total_count = 8;

/// What a traversal writes. Float uses the first half of each buffer of doubles.
struct Workspace {
  View<Quad<double>*> atoms;  // [slot]: the relative position and the potential's weight
  View<int*> tags;            // [slot]: the potential's tag
  View<Quad<double>*> sums;   // [worker][slot]: forces, zero between traversals
  View<double*> page_totals;  // [page][total_count]
  View<double*> patch_totals; // [patch][total_count]
  View<Index*> stale;         // the last traversal that found an atom too far from its origin
  View<Index*> next_item;     // that a CPU's workers take
  int workers = 1;            // a GPU has one, and adds atomically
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
  Index atom_count = 0;
  Index patch_count = 0;
  Index page_count = 0;
  Index traversals = 0;
  bool built = false;
  bool streaming = false;
  bool wide = false; // some atom is too far from its patch's centre for one float
  bool thin = false; // an excluded pair may have had two images within the cutoff since the build
  Motion motion;
  Slots slots;
  Links links;
  Pages pages;
  Workspace workspace;
  Completion completion;
  std::shared_ptr<void> coherent_memory[2]; // owns completion.queue and completion.forces
  std::vector<Index> host_first;            // Slots::first, if streaming
  std::vector<double> host_totals;
  PinnedView<int> bad_force;     // set by start_force_check
  std::vector<int> atom_numbers; // that errors name, if they are not the atoms' indices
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

/// In a thin cell, leaves out just that image of each excluded pair which is now the nearest.
void exclude_nearest_images(const ExecutionSpace& exec, const ListState& list,
                            const AnyPositions& positions);

/// Queues a search for the forces that a stale list or an overlap leaves.
template <class Real>
void start_force_check(const ExecutionSpace& exec, const ListState& list,
                       const AnyView<Real* [3]>& forces);

/// Once `exec` has been fenced, throws with the cause if there was one.
template <class Real>
void finish_force_check(const ExecutionSpace& exec, const ListState& list,
                        const AnyPositions& positions, const AnyView<Real* [3]>& forces);

/// Adds up the pages' totals in a fixed order, and fences.
Totals sum_totals(const ExecutionSpace& exec, ListState& list);

} // namespace tercet::md_sched::detail
