#pragma once

#include "decomposition/binner.hpp"
#include "pair_list/cluster_kernels.hpp"

#include <tercet/md_sched/detail/list_state.hpp>

namespace tercet::md_sched::detail {

inline constexpr Index page_bytes = page_size * sizeof(Entry);

/// The part of a list that traversals do not see.
struct Builder {
  PatchGrid grid; // in the cell of the last build
  Box cell;       // the present one
  Box first_cell; // for which the patches were chosen
  BinningState binning;
  ListOptions options;          // with copies of the Views; of `computes`, only that there were any
  View<Vector*> link_offsets{}; // Links::offset, fractional
  View<int*> by_urgency{};      // the pids, from the most urgent
  View<Cell*> cells{};
  View<Vector*> relative{};
  View<float* [3]> xyz {}; // Slots::relative, rounded
  View<Bounds*> bounds{};
  Kokkos::Array<Arrangement, 2> arrangements{};
  View<Page*> drafts{};
  View<Index*> pages_taken{};
  PinnedView<Index> pages_needed{}; // the final pages_taken, for the host
  PinnedView<int> far_atom{};       // set if the list is wide
};

/// The reach, in patches, that axis d of a grid would need in `cell` for pairs up to `range` apart.
double reach_needed(const PatchGrid& grid, const Box& cell, int d, double range);

/// Whether the patches still serve in the present cell. They must reach cutoff + skin, and those
/// that can be replaced should not have grown to twice their size.
bool patches_suit_cell(const ListState& list);

/// An empty list like this one, with patches that suit the present cell and these positions.
PairList with_new_patches(const ExecutionSpace& exec, const ListState& list,
                          const AnyPositions& positions);

/// Whether the caller knows patches by their pids, which must then keep their meaning.
inline bool has_fixed_pids(const ListOptions& options) {
  return options.streaming || !options.urgency.empty() || options.computes.has_value();
}

/// Queues the kernel that sets Links::offset for the present cell.
void place_links(const ExecutionSpace& exec, const ListState& list);

/// Queues the step of a build that strikes out every image of the excluded pairs.
void strike_exclusions(const ExecutionSpace& exec, const ListState& list);

/// Whether an excluded pair can have two images within the cutoff in the present cell.
bool is_thin(const ListState& list);

/// Throws, with the cause, if a built list needs rebuilding. Fences.
void require_fresh(const ExecutionSpace& exec, const ListState& list,
                   const AnyPositions& positions);

/// Throws for a list that needs more than `max_bytes`.
[[noreturn]] void refuse_size(const ListState& list);

} // namespace tercet::md_sched::detail
