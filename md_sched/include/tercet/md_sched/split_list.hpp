// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Forces across ranks. Each rank runs the computes of its home patches. Positions go to the ranks
/// that need them, and a patch's forces go back as soon as they are complete. All calls here are
/// collective, and fence `exec`.

#include <tercet/md_sched/nonbonded.hpp>
#include <tercet/md_sched/partition.hpp>

namespace tercet::md_sched {

/// The order of a rank's work, unless ListOptions::urgency gives one.
enum class WorkOrder {
  priority,    ///< NAMD's rule, with each rank as a host: other ranks' patches come first.
  registration ///< By pid.
};

/// Who holds what.
struct Shares {
  std::span<const int> home_rank; ///< Of each pid, the same on all ranks; see place_patches.
  /// The numbers, in the whole system, of the atoms whose positions this rank gives and whose
  /// forces it receives. Any atoms serve; those of its home patches need the fewest messages.
  std::span<const int> own_atoms;
  WorkOrder order = WorkOrder::priority; ///< The order of this rank's computes.
};

namespace detail {
struct SplitState;
} // namespace detail

/// A rank's pair list, with the routes of its atoms. It serves until `needs_rebuild`; then call
/// `build_list`. types.hpp has the rules of all plans.
class SplitList {
public:
  /// Builds the list.
  /// @param positions Those of the partition's own atoms.
  /// @param options The exclusions name atoms by their numbers in the whole system, and may include
  ///   other ranks'. `computes` must be absent, and there are no ghosts of the caller's.
  /// @throws Error as PairList and build_list do, on all ranks.
  SplitList(const ExecutionSpace& exec, const Partition& partition, const AnyPositions& positions,
            const ListOptions& options, WorkOrder order = WorkOrder::priority)
      : SplitList(exec, partition.ranks(), partition.grid(),
                  {partition.home_ranks(), partition.own_atoms(), order}, positions, options) {}

  /// The same for a code that has shared out its atoms itself, and where no rank knows them all.
  /// @param grid The same on all ranks.
  SplitList(const ExecutionSpace& exec, const Ranks& ranks, const PatchGrid& grid,
            const Shares& shares, const AnyPositions& positions, const ListOptions& options);
  /// The numbers in the whole system of the atoms that this rank computes with: its own, and then
  /// those of other ranks. Terms and pair functors index atoms by their place here.
  [[nodiscard]] const std::vector<int>& atoms() const;

  /// The size of this rank's list.
  [[nodiscard]] ListSize size() const;

  /// How long the last pass waited for other ranks' forces after its own work had ended.
  [[nodiscard]] double wait_seconds() const;

private:
  friend detail::Access;
  std::shared_ptr<detail::SplitState> state_;
};

/// Builds the list again in the present cell, with new routes. It keeps the patches, their home
/// ranks and its buffers, so it searches once unless those are outgrown. `atoms()` changes, so make
/// the terms again.
/// @throws Error as the constructor does. The list must then be built before it is used.
ListSize build_list(const ExecutionSpace& exec, const SplitList& list,
                    const AnyPositions& positions);

/// The same after atoms have migrated; see Shares::own_atoms.
/// @param exclusions If given, they replace the list's. A rank that was given only those of its
///   neighbourhood needs that.
ListSize build_list(const ExecutionSpace& exec, const SplitList& list,
                    const AnyPositions& positions, std::span<const int> own_atoms,
                    const std::optional<PackedView<const AtomPair*>>& exclusions = std::nullopt);

/// The terms of `list.atoms()`, from the force field of the whole system. Not collective.
/// @throws Error as Nonbonded does, or if excluded pairs have terms and one of them does not lie in
///   neighbouring patches. Any pair within the cutoff does. Such terms also need the same
///   exclusions on all ranks.
Nonbonded make_terms(const ExecutionSpace& exec, const SplitList& list, const ForceField& field,
                     const NonbondedOptions& options);

/// Gives the list the cell of the positions that follow, which is the same on all ranks.
void set_cell(const ExecutionSpace& exec, const SplitList& list, const Lattice& lattice);

/// Whether an atom of any rank has moved too far since the list was made, given the cell's strain.
bool needs_rebuild(const ExecutionSpace& exec, const SplitList& list,
                   const AnyPositions& positions);

/// One rank's work: a call of `traverse` or `compute_forces` with these four arguments.
template <class Real>
using LocalPass =
    std::function<void(PairList&, const Positions&, const View<Real* [3]>&, const Extras<Real>&)>;

namespace detail {

template <class Real>
void run_split_pass(const ExecutionSpace& exec, const SplitList& list,
                    const AnyPositions& positions, const LocalPass<Real>& pass,
                    const AnyView<Real* [3]>& forces, const Extras<Real>& extras);

} // namespace detail

/// The forces of the caller's own potential on the own atoms.
/// @param positions Those of the own atoms.
/// @param forces A View of doubles or floats indexed (own atom, xyz).
/// @param extras As for one device, with Views of the own atoms and without `on_ready`. The totals
///   are those of the whole system. All ranks must ask for the same.
/// @tparam Real The precision of the forces. It need not be given.
/// @throws Error on all ranks, if the list needs rebuilding or atoms that interact overlap.
template <class Real = void, class Forces>
void run_pass(const ExecutionSpace& exec, const SplitList& list, const AnyPositions& positions,
              const LocalPass<detail::RealIn<Forces>>& pass, const Forces& forces,
              const Extras<detail::RealIn<Forces>>& extras) {
  using Used = std::conditional_t<std::is_void_v<Real>, detail::RealIn<Forces>, Real>;
  detail::run_split_pass<Used>(exec, list, positions, pass, forces, extras);
}

/// The same with the totals alone, or with nothing but the forces.
template <class Real = void, class Forces>
void run_pass(const ExecutionSpace& exec, const SplitList& list, const AnyPositions& positions,
              const LocalPass<detail::RealIn<Forces>>& pass, const Forces& forces,
              Totals* totals = nullptr) {
  run_pass<Real>(exec, list, positions, pass, forces, Extras<detail::RealIn<Forces>>{totals});
}

/// `run_pass` for the terms of make_terms.
template <class Forces>
void compute_forces(const ExecutionSpace& exec, const SplitList& list,
                    const AnyPositions& positions, const Nonbonded& terms, const Forces& forces,
                    const Extras<detail::RealIn<Forces>>& extras) {
  const auto pass = [&](const PairList& own, const Positions& all, const auto& local,
                        const auto& local_extras) {
    compute_forces(exec, own, all, terms, local, local_extras);
  };
  run_pass(exec, list, positions, pass, forces, extras);
}

/// The same with the totals alone, or with nothing but the forces.
template <class Forces>
void compute_forces(const ExecutionSpace& exec, const SplitList& list,
                    const AnyPositions& positions, const Nonbonded& terms, const Forces& forces,
                    Totals* totals = nullptr) {
  compute_forces(exec, list, positions, terms, forces, Extras<detail::RealIn<Forces>>{totals});
}

} // namespace tercet::md_sched
