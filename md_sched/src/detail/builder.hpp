#pragma once

#include "detail/binner.hpp"
#include "detail/cluster_kernels.hpp"

#include <tercet/md_sched/detail/list_state.hpp>

namespace tercet::md_sched::detail {

inline constexpr Index page_bytes = page_size * sizeof(Entry);

/// The part of a list that only build_list uses.
struct Builder {
  PatchGrid grid;
  BinningState binning;
  Index max_bytes = 0;
  View<AtomPair*> exclusions{};
  View<int*> by_urgency{}; // the pids, from the most urgent
  View<Cell*> cells{};
  View<Vector*> relative{};
  View<float* [3]> xyz {}; // Slots::relative, rounded
  View<Bounds*> bounds{};
  Kokkos::Array<Arrangement, 2> arrangements{};
  View<Page*> drafts{};
  View<Index*> pages_taken{};
  PinnedView<Index> pages_needed{}; // the final pages_taken, for the host
};

/// Throws for a list that needs more than `max_bytes`.
[[noreturn]] void refuse_size(const ListState& list);

} // namespace tercet::md_sched::detail
