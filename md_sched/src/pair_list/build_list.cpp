// SPDX-License-Identifier: BSD-3-Clause

#include "common/first_fault.hpp"
#include "pair_list/builder.hpp"
#include "pair_list/finish_kernels.hpp"
#include "pair_list/gpu_patch_teams.hpp"
#include "pair_list/search_kernel.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <algorithm>
#include <array>

namespace tercet::md_sched {
namespace detail {
namespace {

/// Queues a step of the build, which bad positions cancel.
template <class Kernel>
void queue_step(const char* name, const ExecutionSpace& exec, const Builder& builder,
                std::size_t count, const Kernel& kernel) {
  Kokkos::parallel_for(std::string("tercet::md_sched::list::") + name,
                       by_argument(RangePolicy<>(exec, 0, static_cast<Index>(count))),
                       UnlessFault<Kernel>{kernel, builder.binning.fault});
}

/// How far from its patch's centre an atom may be before the list is wide, in Å. Up to 32 Å, a
/// float is within 1e-6 Å. Patches of the usual size stay below that, or else below twice their
/// range.
double float_range(const ListState& list) {
  return std::max(32.0, 2 * (list.cutoff + list.skin));
}

/// Whether the short steps run as in gpu_patch_teams.hpp. The last build tells how full patches
/// are.
bool uses_patch_teams(const ListState& list) {
  return Processor::has_warps && list.patch_count <= max_team_patches && !list.builder->was_crowded;
}

PrepareSearch search_preparation(const ListState& list) {
  const Builder& builder = *list.builder;
  return {list.slots,  list.links,     builder.link_atoms,  builder.cell.lattice(),
          builder.xyz, builder.bounds, list.pages.of_patch, builder.pages_taken};
}

void prepare_search(const ExecutionSpace& exec, const ListState& list) {
  const Builder& builder = *list.builder;
  queue_step("prepare", exec, builder, std::max(3 * builder.bounds.size(), list.links.slot.size()),
             search_preparation(list));
}

/// Also prepares the search.
void make_clusters(const ExecutionSpace& exec, const ListState& list, const PatchGrid& grid,
                   const AnyPositions& positions) {
  const Builder& builder = *list.builder;
  builder.far_atom(0) = builder.crowded(0) = 0;
  Vector edges{};
  for (int d = 0; d < 3; ++d) {
    edges[d] = grid.box().width(d) * grid.axis(d).length / grid.axis(d).count;
  }
  const double cube = std::cbrt(edges[0] * edges[1] * edges[2]);
  const Kokkos::Array<float, 2> shape{static_cast<float>(edges[0] / cube),
                                      static_cast<float>(edges[1] / cube)};
  const SpreadAtoms spread{grid,
                           positions,
                           list.slots,
                           builder.cells,
                           builder.relative,
                           builder.xyz,
                           builder.arrangements[0],
                           builder.arrangements[1].keys,
                           float_range(list),
                           builder.far_atom.data(),
                           builder.crowded.data()};
  SortAlong sort{shape,       positions,           list.slots, builder.cells, builder.relative,
                 builder.xyz, builder.arrangements};
  if (uses_patch_teams(list)) {
    Kokkos::parallel_for(
        "tercet::md_sched::list::arrange", team_for_each_patch(exec, list.patch_count),
        ArrangePatch{spread, sort, search_preparation(list), builder.binning.fault});
    return;
  }
  queue_step("spread", exec, builder, list.slot_count(), spread);
  for (; sort.launched_axis < 3; ++sort.launched_axis) {
    queue_step("sort", exec, builder, list.slot_count(), sort);
  }
  prepare_search(exec, list);
}

void put_pages_in_order(const ExecutionSpace& exec, const ListState& list) {
  const Builder& builder = *list.builder;
  const PlacePages place{list.slots, list.pages, builder.drafts, builder.pages_taken,
                         builder.pages_needed};
  if (uses_patch_teams(list)) {
    Kokkos::parallel_for("tercet::md_sched::list::place",
                         team_for_each_patch(exec, list.patch_count),
                         PlacePatchPages{builder.by_urgency, place, builder.binning.fault});
    return;
  }
  Kokkos::parallel_scan("tercet::md_sched::list::place_patches",
                        RangePolicy<>(exec, 0, list.patch_count),
                        PlacePatches{builder.by_urgency, list.pages.of_patch});
  queue_step("place_pages", exec, builder, list.pages.of_cluster.size(), place);
}

/// Fences, and returns the number of pages needed, or -1 if a position was bad. The list is
/// complete if there was room for them.
Index fill_pages(const ExecutionSpace& exec, const ListState& list) {
  const Builder& builder = *list.builder;
  const std::size_t clusters = list.pages.of_cluster.size();
  builder.pages_needed(0) = -1;
  for_each_warp(
      "tercet::md_sched::list::search", exec, static_cast<Index>(clusters),
      UnlessFault<SearchPartners>{
          {list.slots, list.links, builder.link_atoms, list.pages, builder.xyz, builder.bounds,
           builder.drafts, builder.pages_taken, builder.options.max_bytes / page_bytes,
           static_cast<float>(list.cutoff + list.skin), static_cast<int>(list.own_count),
           list.own_count < list.atom_count},
          builder.binning.fault});
  put_pages_in_order(exec, list);
  strike_exclusions(exec, list);
  exec.fence("tercet::md_sched::build_list");
  return builder.pages_needed(0);
}

void grow_pages(const ExecutionSpace& exec, ListState& list, Index needed) {
  Builder& builder = *list.builder;
  const Index capacity = std::min(needed + needed / 8, builder.options.max_bytes / page_bytes);
  // Frees first, and leaves a capacity of 0 if an allocation fails.
  builder.drafts = list.pages.in_order = {};
  list.pages.entries = {};
  list.pages.entries =
      allocate<std::uint32_t*>(exec, "tercet::md_sched::list::entries", capacity * page_size);
  list.workspace.page_totals =
      allocate<double*>(exec, "tercet::md_sched::list::page_totals", capacity * page_total_count);
  const auto drafts = allocate<Page*>(exec, "tercet::md_sched::list::drafts", capacity);
  list.pages.in_order = allocate<Page*>(exec, "tercet::md_sched::list::pages", capacity);
  builder.drafts = drafts;
}

struct FindStray {
  Slots slots;
  AnyPositions positions;
  Motion motion;

  KOKKOS_FUNCTION void operator()(Index slot, int& first) const {
    const int atom = slots.atom(slot);
    if (atom >= 0 && atom < first && motion.too_far(motion.move(slots, positions, slot))) {
      first = atom;
    }
  }
};

/// The first atom that has moved too far for a built list. Fences.
std::optional<int> first_stray(const ExecutionSpace& exec, const ListState& list,
                               const AnyPositions& positions) {
  int first = 0;
  Kokkos::parallel_reduce("tercet::md_sched::list::strays",
                          by_argument(RangePolicy<>(exec, 0, list.slot_count())),
                          FindStray{list.slots, positions, list.motion}, Kokkos::Min<int>(first));
  return first < list.atom_count ? std::optional(first) : std::nullopt;
}

/// Whether the patches leave out a vacuum, into which the atoms may since have drifted.
bool skips_vacuum(const PatchGrid& grid) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int d) {
    return grid.box().periodic(d) && grid.axis(d).length < 1;
  });
}

/// Sorts the atoms into the patches, in the present cell, and searches. Returns as fill_pages does,
/// but throws for a bad position.
Index search(const ExecutionSpace& exec, ListState& list, const AnyPositions& positions) {
  Builder& builder = *list.builder;
  const PatchGrid grid(builder.cell,
                       {builder.grid.axis(0), builder.grid.axis(1), builder.grid.axis(2)});
  builder.binning.start(exec, grid, positions,
                        View<int*>(list.slots.binned.data(), list.atom_count), list.slots.first);
  make_clusters(exec, list, grid, positions);
  const Index pages = fill_pages(exec, list);
  if (pages < 0) {
    builder.binning.finish(exec, positions);
  }
  builder.grid = grid;
  list.built = false;
  builder.was_crowded = builder.crowded(0) != 0;
  list.wide = builder.far_atom(0) != 0;
  list.thin = is_thin(list);
  list.links_placed = true;
  list.motion = {builder.cell, list.skin};
  list.completion.idle_sent_as = 0;
  return pages;
}

/// The same, in new patches if the cell or the atoms have left the old ones behind.
Index search_in_suitable_patches(const ExecutionSpace& exec, const PairList& list,
                                 const AnyPositions& positions) {
  if (ListState& state = detail::state_of(list); patches_suit_cell(state)) {
    const bool was_wide = state.wide;
    const Index pages = search(exec, state, positions);
    const bool drifted = pages >= overfull_mark || (state.wide && !was_wide);
    if (!drifted || !skips_vacuum(state.builder->grid) || has_fixed_pids(state.builder->options)) {
      return pages;
    }
  }
  const PairList fresh = with_new_patches(exec, detail::state_of(list), positions);
  const Index pages = search(exec, detail::state_of(fresh), positions);
  // Copies of the list follow it into its new patches.
  state_of(fresh).mutex = state_of(list).mutex;
  state_of(list) = std::move(state_of(fresh));
  return pages;
}

} // namespace

void require_fresh(const ExecutionSpace& exec, const ListState& list,
                   const AnyPositions& positions) {
  if (const auto atom = first_stray(exec, list, positions)) {
    const double skin_left = list.motion.skin_left;
    require(skin_left >= 0, "cell: expected a strain that the skin of ", list.skin,
            " Å allows for, got one that needs ", list.skin - skin_left,
            " Å; the list needs rebuilding");
    fail("positions: expected each atom within half the skin, ", skin_left / 2,
         " Å, of where the list was built, but atom ", list.number_of(*atom),
         " is not; the list needs rebuilding");
  }
}

} // namespace detail

ListSize build_list(const ExecutionSpace& exec, const PairList& list,
                    const AnyPositions& positions) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::build_list");
  const detail::WorkspaceLock lock(exec, *detail::state_of(list).mutex);
  detail::require_size("positions", positions, 3 * detail::state_of(list).atom_count);
  const Index pages = detail::search_in_suitable_patches(exec, list, positions);
  detail::ListState& state = detail::state_of(list);
  const detail::Builder& builder = *state.builder;
  require(pages < detail::overfull_mark, "positions: expected at most ", detail::max_patch_atoms,
          " atoms in a patch, got more");
  if (pages > builder.options.max_bytes / detail::page_bytes) {
    detail::refuse_size(state, state.atom_count);
  }
  if (pages > static_cast<Index>(builder.drafts.size())) {
    detail::grow_pages(exec, state, pages);
    detail::prepare_search(exec, state);
    detail::fill_pages(exec, state);
  }
  if (state.streaming) {
    Kokkos::deep_copy(exec, detail::HostSpan<Index>(state.host_first.data(), state.patch_count + 1),
                      state.slots.first);
    exec.fence("tercet::md_sched::build_list");
  }
  state.page_count = pages;
  state.built = true;
  lock.release();
  return {pages, pages * detail::page_bytes};
}

bool needs_rebuild(const ExecutionSpace& exec, const PairList& list,
                   const AnyPositions& positions) {
  const detail::ListState& state = detail::state_of(list);
  detail::require_size("positions", positions, 3 * state.atom_count);
  const detail::WorkspaceLock lock(exec, *state.mutex);
  const bool stale = !state.built || detail::first_stray(exec, state, positions).has_value();
  if (state.built) {
    lock.release();
  }
  return stale;
}

} // namespace tercet::md_sched
