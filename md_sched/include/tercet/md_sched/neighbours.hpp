// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Plain neighbour lists with cell shifts, as machine-learned potentials take them.

#include <tercet/md_sched/pair_list.hpp>

#include <functional>
#include <span>

namespace tercet::md_sched {

/// Pairs (i, j, S) with d = x_j - x_i + S0 a + S1 b + S2 c, for the positions and the cell as they
/// were given. They ascend by i, in an order that repeats. Views that were not asked for are empty.
struct Neighbours {
  View<Index*> first;      ///< The row of atom i is the pairs from first(i) up to first(i + 1).
  View<int*> i;            ///< The first atom of each pair.
  View<int*> j;            ///< The second.
  View<Indices*> shift;    ///< S, which is 0 along an open axis.
  View<Vector*> vectors;   ///< d, in Å.
  View<double*> distances; ///< Its length.

  /// The number of pairs.
  [[nodiscard]] Index size() const { return static_cast<Index>(j.size()); }
};

/// What a neighbour list holds besides `first`, `j` and `shift`.
struct NeighbourForm {
  /// Has each pair twice, as (i, j, S) and (j, i, -S). A half list has i < j, or for an atom and
  /// its own image the S whose first entry that is not 0 is positive.
  bool full = false;
  bool rows_only = false;           ///< Leaves out Neighbours::i, which `first` implies.
  bool vectors = false;             ///< Gives Neighbours::vectors.
  bool distances = false;           ///< Gives Neighbours::distances.
  Index max_bytes = Index{8} << 30; ///< A list that needs more is an Error.
  /// If set, it is called once with the number of pairs, and supplies the Views of that length
  /// which the form asks for, such as unmanaged ones from your own pool. Its `first` is not read.
  std::function<Neighbours(Index pairs)> allocate{};
};

/// The pairs that are less than cutoff - cutoff_tie apart, under every periodic image, for many
/// structures at once. Allocates, and fences `exec`.
/// @param boxes The cell of each structure.
/// @param atom_counts The atoms of each structure. They follow each other in `positions`, by whose
///   index the result names them.
/// @throws Error for a wrong size, a coordinate that is not finite, a cutoff that spans more than
///   max_reach cells, or a list past `max_bytes`.
Neighbours find_neighbours(const ExecutionSpace& exec, std::span<const Box> boxes,
                           std::span<const Index> atom_counts, const AnyPositions& positions,
                           double cutoff, const NeighbourForm& form = {});

/// The same for one structure.
Neighbours find_neighbours(const ExecutionSpace& exec, const Box& box,
                           const AnyPositions& positions, double cutoff,
                           const NeighbourForm& form = {});

/// The pairs of export_pairs in that form, so without the list's exclusions and pairs of ghosts.
/// Allocates, and fences `exec`.
/// @param box The list's present cell, in the vectors in which the shifts shall count.
/// @throws Error as export_pairs does, for another cell, or for a list past `max_bytes`.
Neighbours export_neighbours(const ExecutionSpace& exec, const PairList& list, const Box& box,
                             const AnyPositions& positions, const NeighbourForm& form = {});

} // namespace tercet::md_sched
