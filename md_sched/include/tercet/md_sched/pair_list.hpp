// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/compute.hpp>

#include <memory>
#include <optional>

namespace tercet::md_sched {

/// A pair counts if its distance is below cutoff - cutoff_tie, in Å, so exact ties are out.
inline constexpr double cutoff_tie = 1e-9;

/// Where two images of an excluded pair are equally near, the separation x_i - x_j is shortened
/// along this line before they are compared, in Å. So exactly one is left out, on every rank alike.
inline constexpr Vector image_tie{1e-9, 0.618e-9, 0.414e-9};

/// Two atoms, by their index in the positions.
struct AtomPair {
  int i = 0; ///< The first atom.
  int j = 0; ///< The second atom.
};

/// What a PairList holds. The Views are copied.
struct ListOptions {
  double cutoff = 0; ///< The range of the interaction, in Å; it has no default.
  double skin = 0;   ///< The list serves until an atom has moved half as far, in Å.
  /// Pairs whose nearest periodic image is left out. Any order; repeats are harmless.
  PackedView<const AtomPair*> exclusions{};
  /// A key for each pid; the forces of patches with smaller keys are completed first. If empty,
  /// the work runs in registration order. urgency_keys gives NAMD's rule.
  PackedView<const std::uint64_t*> urgency{};
  /// This device's share of the grid's computes, whose patches are pids. By default, all of them.
  std::optional<PackedView<const Compute*>> computes{};
  bool repeatable = false; ///< Makes forces repeat bit for bit, whatever the order of the threads.
  bool streaming = false;  ///< Makes room in host memory for Extras::on_ready.
  Index max_bytes = Index{8} << 30; ///< A list whose entries need more is an Error.
  /// The last so many atoms are ghosts: copies of atoms that another domain owns, or periodic
  /// images. They act on the other atoms, but not on each other, and get no force.
  Index ghost_count = 0;
};

/// The atoms of a list, for set_atoms. The members are as in ListOptions.
struct AtomSet {
  Index count = 0;                          ///< With the ghosts.
  Index ghost_count = 0;                    ///< The last so many.
  PackedView<const AtomPair*> exclusions{}; ///< They are copied.
};

/// The size of a built list.
struct ListSize {
  Index pages = 0; ///< Work items: a cluster of 8 atoms and up to 256 partners.
  Index bytes = 0; ///< Of the pages in use.
};

namespace detail {
struct ListState;
} // namespace detail

/// The pairs of atoms within cutoff + skin, and the workspace to traverse them. types.hpp has the
/// rules of all plans.
class PairList {
public:
  /// Prepares an empty list, and fences `exec`.
  /// @param grid Made for at least cutoff + skin.
  /// @throws Error for a grid that does not reach so far, an option that is out of range, or a list
  ///   that would pass `max_bytes`.
  PairList(const ExecutionSpace& exec, const PatchGrid& grid, Index atom_count,
           const ListOptions& options);

private:
  friend detail::Access;
  std::shared_ptr<detail::ListState> state_;
};

/// Finds the pairs, and fences `exec`. It allocates only if the list has outgrown its buffers or
/// needs new patches.
/// @throws Error for a wrong size, for a list past `max_bytes`, or for a coordinate that is not
///   finite. That one names the atom, and leaves the list as it was.
ListSize build_list(const ExecutionSpace& exec, const PairList& list,
                    const AnyPositions& positions);

/// Gives the list other atoms, as when they have migrated between domains. It must be built
/// next, and keeps its patches unless the atoms have doubled and no option fixes the pids.
/// Allocates only if the atoms outgrow its buffers, and fences `exec`.
/// @throws Error as the constructor does, and then leaves the list as it was.
void set_atoms(const ExecutionSpace& exec, const PairList& list, const AtomSet& atoms);

/// Gives the list the cell of the positions that follow, as under pressure control. The same axes
/// stay periodic. The pairs are kept until needs_rebuild says otherwise. It does no work on
/// the device.
///
/// If the cell has shrunk so far that the patches no longer reach cutoff + skin, the next build
/// chooses new ones. With `urgency` or `streaming`, it keeps the pids and lengthens the reach
/// instead. With `computes` that build throws, since the shares change; PatchOptions::margin delays
/// that.
/// @throws Error if the periodic vectors are not finite or not independent.
void set_cell(const ExecutionSpace& exec, const PairList& list, const Lattice& lattice);

/// Whether the list is not built, or an atom is more than skin / 2 from where it was then. Wrapping
/// an atom into the cell is no move. After set_cell, moves are measured from where the cell's
/// strain carries an atom, and compression uses up skin. Fences `exec`.
/// @throws Error for a wrong size.
bool needs_rebuild(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions);

/// The number of pairs within the cutoff, in double precision: every periodic image once, less the
/// excluded ones. Allocates, and fences `exec`.
/// @throws Error for a wrong size, or if the list needs rebuilding.
Index count_pairs(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions);

/// A plain list of pairs.
struct Pairs {
  View<AtomPair*> atoms;     ///< With i <= j, where i = j is an atom and its own image.
  View<Vector*> separations; ///< x_i minus the image of x_j, in Å; empty unless asked for.
};

/// The pairs that count_pairs counts, in an order that repeats. Allocates the result, and fences
/// `exec`.
/// @throws Error as count_pairs does.
Pairs export_pairs(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions,
                   bool with_separations = false);

} // namespace tercet::md_sched
