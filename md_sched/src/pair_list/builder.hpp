// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "common/growing_array.hpp"
#include "common/pair_rows.hpp"
#include "decomposition/binner.hpp"
#include "decomposition/nearest_image.hpp"
#include "pair_list/cluster_kernels.hpp"

#include <tercet/md_sched/detail/list_state.hpp>

namespace tercet::md_sched::detail {

inline constexpr Index page_bytes = page_size * sizeof(Entry);

/// The excluded pairs by atom, for the terms that they have.
struct Exclusions {
  PairRows all;
  DeviceRows with_terms;           // all, or those that a SplitList has given to this rank
  bool are_shared_out = false;     // whether it has
  Index unreached = 0;             // the pairs that it could give to no rank
  std::uint64_t checked_terms = 0; // the serial of the last terms whose exceptions were all here
  GrowingArray<AtomPair> pair_memory;
  GrowingArray<Index> first_memory;
  GrowingArray<int> partner_memory;
};

inline void require_reached(const Exclusions& exclusions) {
  require(exclusions.unreached >= 0,
          "exclusions: expected the same on all ranks, since they have terms, but they differ");
  require(exclusions.unreached == 0,
          "exclusions: expected pairs in neighbouring patches, for their terms across ranks, but ",
          exclusions.unreached, " are further apart or unknown to some rank");
}

/// The part of a list that traversals do not see.
struct Builder {
  PatchGrid grid; // in the cell of the last build
  Box cell;       // the present one
  Box first_cell; // for which the patches were chosen
  BinningState binning;
  ListOptions options;        // with copies of the Views; of `computes`, only that there were any
  Index first_atom_count = 0; // for which the patches were chosen
  Exclusions exclusions{};
  std::optional<NearestImage> images{}; // of `cell`, once they are needed
  View<int*> by_urgency{};              // the pids, from the most urgent
  View<Cell*> cells{};
  View<Vector*> relative{};
  SlotCoordinates xyz{};
  View<int*> link_atoms{}; // the number in the patch that each link leads to
  View<Bounds*> bounds{};
  Kokkos::Array<Arrangement, 2> arrangements{};
  View<Page*> drafts{};
  View<Index*> pages_taken{};
  PinnedView<Index> pages_needed{}; // the final pages_taken, for the host
  PinnedView<int> far_atom{};       // set if the list is wide
  PinnedView<int> crowded{};        // set if a patch has more than team_patch_atoms
  bool was_crowded = true;          // at the last build, or there was none

  const NearestImage& nearest_image() { return images ? *images : images.emplace(cell); }
};

/// set_atoms for exclusions on the host that are known to be in range. If `with_terms` is given,
/// only those get the terms of excluded pairs.
void change_atoms(const ExecutionSpace& exec, ListState& list, Index count, Index ghost_count,
                  const std::vector<AtomPair>& exclusions,
                  const std::vector<AtomPair>* with_terms = nullptr);

/// The list's patches in the present cell, with a longer reach if that needs one.
PatchGrid patches_in_present_cell(const ListState& list);

/// The reach, in patches, that axis d of a grid would need in `cell` for pairs up to `range` apart.
double reach_needed(const PatchGrid& grid, const Box& cell, int d, double range);

/// Whether the patches still serve in the present cell. They must reach cutoff + skin, and those
/// that can be replaced should not have grown to twice their size, or twice their atoms.
bool patches_suit_cell(const ListState& list);

/// An empty list like this one, with patches that suit the present cell and these positions.
PairList with_new_patches(const ExecutionSpace& exec, const ListState& list,
                          const AnyPositions& positions);

/// Whether the caller knows patches by their pids, which must then keep their meaning.
inline bool has_fixed_pids(const ListOptions& options) {
  return options.streaming || !options.urgency.empty() || options.computes.has_value();
}

/// Queues the kernel that sets Links::offset for the present cell, unless it is set.
void place_links(const ExecutionSpace& exec, ListState& list);

/// In a thin cell, leaves out just that image of each excluded pair which is now the nearest.
void exclude_nearest_images(const ExecutionSpace& exec, ListState& list,
                            const AnyPositions& positions);

/// Queues the step of a build that strikes out every image of the excluded pairs.
void strike_exclusions(const ExecutionSpace& exec, const ListState& list);

/// Whether an excluded pair can have two images within the cutoff in the present cell.
bool is_thin(const ListState& list);

/// Throws, with the cause, if a built list needs rebuilding. Fences.
void require_fresh(const ExecutionSpace& exec, const ListState& list,
                   const AnyPositions& positions);

/// Throws for a list that needs more than `max_bytes`.
[[noreturn]] void refuse_size(const ListState& list, Index atom_count);

} // namespace tercet::md_sched::detail
