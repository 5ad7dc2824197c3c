#pragma once

// The launches of a traversal: gather the atoms, run the pages in order, hand over the forces.

#include <tercet/core/views.hpp>
#include <tercet/md_sched/detail/page_kernel.hpp>
#include <tercet/md_sched/detail/streaming.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::md_sched::detail {

/// Runs over the slots, and also resets the counters, of which there are fewer.
template <class Potential>
struct GatherAtoms {
  using Real = typename Potential::Real;

  Potential potential;
  Positions positions;
  Slots slots;
  Workspace workspace;
  Completion completion;
  View<const PageRun*> pages_of_patch;
  double skin;
  Index traversal;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    Quad<Real> record{};
    int tag = 0;
    if (const int atom = slots.atom(slot); atom >= 0) {
      const Vector move = slots.move(positions, slot);
      const Vector at = slots.relative(slot);
      if (too_far(move, skin)) {
        Kokkos::atomic_store(&workspace.stale(0), traversal);
      }
      record = {static_cast<Real>(at[0] + move[0]), static_cast<Real>(at[1] + move[1]),
                static_cast<Real>(at[2] + move[2]), potential.weight(atom)};
      tag = potential.tag(atom);
    }
    Workspace::as<Real>(workspace.atoms)[slot] = record;
    workspace.tags(slot) = tag;
    if (slot < static_cast<Index>(completion.arrivals.size())) {
      completion.arrivals_left(slot) = completion.arrivals(slot);
      completion.pages_left(slot) = pages_of_patch(slot).count + 1;
    }
    if (slot == 0) {
      workspace.next_item(0) = 0;
      completion.queue_length(0) = 0;
    }
  }
};

/// The items are a roll call of the patches, if streaming, and then the pages. A GPU starts its
/// warps in order. A CPU's workers draw the items from a counter, to the same effect.
template <class Potential, bool WithTotals>
struct RunPages {
  using Real = typename Potential::Real;
  using Scratch = typename PageKernel<Potential, WithTotals>::Scratch;
  static constexpr int warps_per_team = warp_width == 32 ? 2 : 1;
  static constexpr int resident_teams = sizeof(Real) == 4 ? 8 : 4;
  static constexpr int items_per_turn = 1;
  static constexpr Index items_per_draw = 8;

  PageKernel<Potential, WithTotals> kernel;
  PatchSender<Real> sender;
  PatchReceiver<Real>* receiver;
  View<const int*> patch_of_block;
  View<Index*> next_item;
  Index roll_call;
  Index items;

  KOKKOS_FORCEINLINE_FUNCTION void run(Index item, int worker, Scratch& scratch) const {
    const int cluster = item < roll_call ? -1 : kernel.run(item - roll_call, worker, scratch);
    if (roll_call > 0) {
      sender.arrive(cluster < 0 ? static_cast<int>(item)
                                : patch_of_block(cluster / (block_size / cluster_size)));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index index, Scratch& scratch) const {
#if defined(TERCET_GPU_SCHEDULES)
    run(index, 0, scratch);
#else
    const auto draw = [&] { return Kokkos::atomic_fetch_add(&next_item(0), items_per_draw); };
    for (Index first = draw(); first < items; first = draw()) {
      for (Index item = first; item < std::min(first + items_per_draw, items); ++item) {
        run(item, static_cast<int>(index), scratch);
      }
      if (roll_call > 0) {
        receiver->poll();
      }
    }
#endif
  }
};

template <bool WithTotals, class Potential, class Real>
void run_pages(const ExecutionSpace& exec, const ListState& list, const Potential& potential,
               const WriteForces<Real>& output, PatchReceiver<Real>* receiver) {
  const Index roll_call = receiver != nullptr ? list.patch_count : 0;
  const Index items = roll_call + list.page_count;
  for_each_warp("tercet::md_sched::traverse::pages", exec, on_gpu ? items : list.workspace.workers,
                RunPages<Potential, WithTotals>{{list, potential},
                                                {list, output},
                                                receiver,
                                                list.slots.patch,
                                                list.workspace.next_item,
                                                roll_call,
                                                items});
}

template <class Potential, class Real = typename Potential::Real>
void run_traversal(const ExecutionSpace& exec, ListState& list, const Positions& positions,
                   const Potential& potential, const View<Real* [3]>& forces,
                   const Extras<Real>& extras) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::traverse");
  require_built(list, positions);
  require_size("forces", forces, 3 * list.atom_count);
  require_disjoint("forces", forces, "positions", positions);
  require(list.streaming || !extras.on_ready,
          "on_ready: expected a list with ListOptions::streaming, got one without");

  ++list.traversals;
  Kokkos::parallel_for(
      "tercet::md_sched::traverse::gather", by_argument(RangePolicy<>(exec, 0, list.slot_count())),
      GatherAtoms<Potential>{potential, positions, list.slots, list.workspace, list.completion,
                             list.pages.of_patch, list.skin, list.traversals});
  const WriteForces<Real> output{ForceSums<Real>(list), list.slots.of_atom, forces};
  PatchReceiver<Real> receiver(list, extras);
  PatchReceiver<Real>* listening = extras.on_ready ? &receiver : nullptr;
  if (extras.totals != nullptr) {
    run_pages<true>(exec, list, potential, output, listening);
  } else {
    run_pages<false>(exec, list, potential, output, listening);
  }
  if (listening != nullptr) {
    list.completion.idle_sent_as = sizeof(Real);
    receiver.finish(exec);
  } else {
    Kokkos::parallel_for("tercet::md_sched::traverse::write",
                         by_argument(RangePolicy<>(exec, 0, list.atom_count)), output);
  }
  if (extras.totals != nullptr) {
    *extras.totals = sum_totals(exec, list);
  }
}

} // namespace tercet::md_sched::detail
