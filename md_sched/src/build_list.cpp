#include "detail/builder.hpp"
#include "detail/finish_kernels.hpp"
#include "detail/first_fault.hpp"
#include "detail/search_kernel.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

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

void make_clusters(const ExecutionSpace& exec, const ListState& list, const Positions& positions) {
  const Builder& builder = *list.builder;
  const PatchGrid& grid = builder.grid;
  Vector edges{};
  for (int d = 0; d < 3; ++d) {
    edges[d] = grid.box().width(d) * grid.axis(d).length / grid.axis(d).count;
  }
  const double cube = std::cbrt(edges[0] * edges[1] * edges[2]);
  const Kokkos::Array<float, 2> shape{static_cast<float>(edges[0] / cube),
                                      static_cast<float>(edges[1] / cube)};
  queue_step("spread", exec, builder, list.slot_count(),
             SpreadAtoms{grid, positions, list.slots, builder.cells, builder.relative, builder.xyz,
                         builder.arrangements[0]});
  for (int axis = 0; axis < 3; ++axis) {
    queue_step("sort", exec, builder, list.slot_count(),
               SortAlong{axis, shape, positions, list.slots, builder.cells, builder.relative,
                         builder.xyz, builder.arrangements[axis % 2],
                         builder.arrangements[1 - axis % 2]});
  }
}

void place_patches(const ExecutionSpace& exec, const ListState& list) {
  const std::string label = "tercet::md_sched::list::place_patches";
  const PlacePatches scan{list.builder->by_urgency, list.pages.of_patch};
  if (list.patch_count <= PlaceFewPatches::max_patches) {
    Kokkos::parallel_for(label, TeamPolicy<>(exec, 1, PlaceFewPatches::team_size),
                         PlaceFewPatches{scan});
  } else {
    Kokkos::parallel_scan(label, RangePolicy<>(exec, 0, list.patch_count), scan);
  }
}

/// Waits, and returns the number of pages needed, or -1 if a position was bad. The list is complete
/// if there was room for them.
Index fill_pages(const ExecutionSpace& exec, const ListState& list) {
  const Builder& builder = *list.builder;
  const std::size_t clusters = list.pages.of_cluster.size();
  builder.pages_needed(0) = -1;
  queue_step("prepare", exec, builder, std::max(3 * builder.bounds.size(), list.links.slot.size()),
             PrepareSearch{list.slots, list.links, builder.xyz, builder.bounds, list.pages.of_patch,
                           builder.pages_taken});
  for_each_warp("tercet::md_sched::list::search", exec, static_cast<Index>(clusters),
                UnlessFault<SearchPartners>{{list.slots, list.links, list.pages, builder.xyz,
                                             builder.bounds, builder.drafts, builder.pages_taken,
                                             builder.max_bytes / page_bytes,
                                             static_cast<float>(list.cutoff + list.skin)},
                                            builder.binning.fault});
  place_patches(exec, list);
  queue_step("place_pages", exec, builder, clusters,
             PlacePages{list.slots, list.pages, builder.drafts, builder.pages_taken,
                        builder.pages_needed});
  queue_step("exclude", exec, builder, 2 * builder.exclusions.size(),
             StrikeExclusions{builder.exclusions, list.slots, list.links, list.pages,
                              builder.pages_taken});
  exec.fence("tercet::md_sched::build_list");
  return builder.pages_needed(0);
}

void grow_pages(const ExecutionSpace& exec, ListState& list, Index needed) {
  Builder& builder = *list.builder;
  const Index capacity = std::min(needed + needed / 8, builder.max_bytes / page_bytes);
  // Frees first, and leaves a capacity of 0 if an allocation fails.
  builder.drafts = list.pages.in_order = {};
  list.pages.entries = {};
  list.pages.entries =
      allocate<std::uint32_t*>(exec, "tercet::md_sched::list::entries", capacity * page_size);
  list.workspace.page_totals =
      allocate<double*>(exec, "tercet::md_sched::list::page_totals", capacity * total_count);
  const auto drafts = allocate<Page*>(exec, "tercet::md_sched::list::drafts", capacity);
  list.pages.in_order = allocate<Page*>(exec, "tercet::md_sched::list::pages", capacity);
  builder.drafts = drafts;
}

struct CountStrays {
  Slots slots;
  Positions positions;
  double skin;

  KOKKOS_FUNCTION void operator()(Index slot, Index& strays) const {
    strays += slots.atom(slot) >= 0 && too_far(slots.move(positions, slot), skin) ? 1 : 0;
  }
};

} // namespace
} // namespace detail

ListSize build_list(const ExecutionSpace& exec, PairList& list, const Positions& positions) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::build_list");
  detail::ListState& state = list.state();
  detail::Builder& builder = *state.builder;
  detail::require_size("positions", positions, 3 * state.atom_count);
  builder.binning.start(exec, builder.grid, positions, state.slots.binned, state.slots.first);
  detail::make_clusters(exec, state, positions);
  const Index pages = detail::fill_pages(exec, state);
  if (pages < 0) {
    builder.binning.finish(exec, positions);
  }
  state.built = false;
  state.completion.idle_sent_as = 0;
  detail::require(pages < detail::overfull_mark, "positions: expected at most ",
                  detail::max_patch_atoms, " atoms in a patch, got more");
  if (pages > builder.max_bytes / detail::page_bytes) {
    detail::refuse_size(state);
  }
  if (pages > static_cast<Index>(builder.drafts.size())) {
    detail::grow_pages(exec, state, pages);
    detail::fill_pages(exec, state);
  }
  if (state.streaming) {
    Kokkos::deep_copy(exec, detail::HostSpan<Index>(state.host_first.data(), state.patch_count + 1),
                      state.slots.first);
    exec.fence("tercet::md_sched::build_list");
  }
  state.page_count = pages;
  state.built = true;
  return {pages, pages * detail::page_bytes};
}

bool needs_rebuild(const ExecutionSpace& exec, const PairList& list, const Positions& positions) {
  const detail::ListState& state = list.state();
  detail::require_size("positions", positions, 3 * state.atom_count);
  Index strays = 1;
  if (state.built) {
    Kokkos::parallel_reduce("tercet::md_sched::list::strays",
                            detail::RangePolicy<>(exec, 0, state.slot_count()),
                            detail::CountStrays{state.slots, positions, state.skin}, strays);
  }
  return strays > 0;
}

} // namespace tercet::md_sched
