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
  Motion motion;
  bool wide;
  Index traversal;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    Quad<double> at{};
    Real weight = 0;
    int tag = 0;
    if (const int atom = slots.atom(slot); atom >= 0) {
      const Vector move = motion.move(slots, positions, slot);
      at = motion.place(slots, slot, move);
      if (motion.too_far(move)) {
        Kokkos::atomic_store(&workspace.stale(0), traversal);
      }
      weight = potential.weight(atom);
      tag = potential.tag(atom);
    }
    if (wide) {
      workspace.atoms(slot) = {at.x, at.y, at.z, weight};
    } else {
      Workspace::as<Real>(workspace.atoms)[slot] = {
          static_cast<Real>(at.x), static_cast<Real>(at.y), static_cast<Real>(at.z), weight};
    }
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
template <class Potential, bool WithTotals, bool Wide>
struct RunPages {
  using Real = typename Potential::Real;
  using Scratch = typename PageKernel<Potential, WithTotals, Wide>::Scratch;
  static constexpr int warps_per_team = warp_width == 32 ? 2 : 1;
  static constexpr int resident_teams = sizeof(Real) == 4 && !Wide ? 8 : 4;
  static constexpr int items_per_turn = 1;
  static constexpr Index items_per_draw = 8;

  PageKernel<Potential, WithTotals, Wide> kernel;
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

template <bool WithTotals, bool Wide, class Potential, class Real>
void run_pages(const ExecutionSpace& exec, const ListState& list, const Potential& potential,
               const WriteForces<Real>& output, PatchReceiver<Real>* receiver) {
  const Index roll_call = receiver != nullptr ? list.patch_count : 0;
  const Index items = roll_call + list.page_count;
  for_each_warp("tercet::md_sched::traverse::pages", exec, on_gpu ? items : list.workspace.workers,
                RunPages<Potential, WithTotals, Wide>{{list, potential},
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

  constexpr bool may_be_wide = sizeof(Real) == 4 && Potential::serves_wide_lists;
  const bool wide = may_be_wide && list.wide;
  exclude_nearest_images(exec, list, positions);
  ++list.traversals;
  Kokkos::parallel_for(
      "tercet::md_sched::traverse::gather", by_argument(RangePolicy<>(exec, 0, list.slot_count())),
      GatherAtoms<Potential>{potential, positions, list.slots, list.workspace, list.completion,
                             list.pages.of_patch, list.motion, wide, list.traversals});
  const WriteForces<Real> output{ForceSums<Real>(list), list.slots.of_atom, forces};
  PatchReceiver<Real> receiver(list, extras);
  PatchReceiver<Real>* listening = extras.on_ready ? &receiver : nullptr;
  if (wide) {
    // Wide lists are rare, so one kernel serves them with or without totals.
    run_pages<true, may_be_wide>(exec, list, potential, output, listening);
  } else if (extras.totals != nullptr) {
    run_pages<true, false>(exec, list, potential, output, listening);
  } else {
    run_pages<false, false>(exec, list, potential, output, listening);
  }
  if (listening == nullptr) {
    Kokkos::parallel_for("tercet::md_sched::traverse::write",
                         by_argument(RangePolicy<>(exec, 0, list.atom_count)), output);
    if (extras.totals == nullptr && !extras.checked) {
      return;
    }
  }

  start_force_check(exec, list, forces);
  if (listening != nullptr) {
    list.completion.idle_sent_as = sizeof(Real);
    receiver.finish(exec);
  } else if (extras.totals == nullptr) {
    exec.fence("tercet::md_sched::traverse::check");
  }
  const Totals totals = extras.totals != nullptr ? sum_totals(exec, list) : Totals{};
  finish_force_check(exec, list, positions, forces);
  if (extras.totals != nullptr) {
    *extras.totals = totals;
  }
}

} // namespace tercet::md_sched::detail
