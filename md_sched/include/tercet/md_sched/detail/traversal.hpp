// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A traversal is one pass over a pair list, which gives the forces on all atoms.
//
// The list is a Verlet list (Phys. Rev. 159, 98, 1967): it holds the pairs within the cutoff plus a
// skin, and serves until an atom has moved half the skin. As in the cluster algorithm of Pall and
// Hess (Comput. Phys. Commun. 184, 2641, 2013), atoms are grouped into clusters of 8 so that their
// data is reused. But a cluster is paired with single atoms, not with other clusters, which wastes
// fewer pairs beyond the cutoff. A page is one cluster with up to 256 such partners;
// list_format.hpp has the layout.
//
// A patch is a cell of the spatial decomposition, and a slot is an atom's position in the list's
// order. A traversal has three main steps.
// 1. GatherAtoms copies the caller's positions into their slots, measured from their patch's
//    centre. If an atom has moved too far, it marks the list stale, and the forces become NaN.
//    The terms of excluded pairs, if there are any, are added next, so that no patch waits for
//    them.
// 2. RunPages gives each page to a warp (page_kernel.hpp), which adds to the sums of
//    force_sums.hpp. Pages start in the order of ListOptions::urgency, or by patch if it is empty.
// 3. WriteForces copies the sums to the caller. With Extras::on_ready, step 2 does this instead,
//    for each patch as soon as it is complete (streaming.hpp).
//
// The loop over pairs never touches the caller's Views, so their layout costs next to nothing.

#include <tercet/core/detail/checks.hpp>
#include <tercet/md_sched/detail/page_kernel.hpp>
#include <tercet/md_sched/detail/streaming.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::md_sched::detail {

/// Gathers one slot's position, weight and tag. There are more slots than patches, so item p also
/// resets the streaming counters of patch p. The sentinel item of RunPages counts as one more page.
/// After set_cell, item k also places link k, which spares a launch.
template <class Potential>
struct GatherAtoms {
  using Real = typename Potential::Real;

  Potential potential;
  AnyPositions positions;
  Slots slots;
  Workspace workspace;
  Completion completion;
  View<const PageRun*> pages_of_patch;
  Links links;
  Index links_to_place;
  Motion motion;
  bool wide;
  Index traversal;

  KOKKOS_FUNCTION void operator()(Index item) const {
    if (item < links_to_place) {
      links.place(item, motion.cell.lattice());
    }
    if (item < static_cast<Index>(slots.atom.size())) {
      gather(item);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void gather(Index slot) const {
    Quad<double> at{};
    Real weight = 0;
    int tag = 0;
    if (const int atom = slots.atom(slot); atom >= 0) {
      const Vector move = motion.move(slots, positions, slot);
      // A move that is not finite must not reach the sums of the padding, which nothing clears.
      const bool stale = motion.too_far(move);
      at = motion.place(slots, slot, stale ? Vector{} : move);
      if (stale) {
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

/// The items are the pages. With Extras::on_ready, one sentinel item for each patch comes first. It
/// computes nothing but counts as a page, so that a patch without pages is reported too. A GPU
/// starts its warps roughly in order, and a CPU's workers draw items from a counter. The order
/// affects only how soon urgent patches finish.
template <class Potential, Summed What, bool Wide>
struct RunPages {
  using Real = typename Potential::Real;
  using Scratch = typename PageKernel<Potential, What, Wide>::Scratch;
  // Pages differ in length, and a team of one frees its place as soon as it ends. On an H200, that
  // and 20 warps on a multiprocessor are 3% faster than 16 in teams of two, and 24 gain nothing.
  static constexpr int warps_per_team = 1;
  static constexpr int min_blocks_per_sm = sizeof(Real) == 8 || Wide ? 8
                                           : What == Summed::forces  ? 20
                                                                     : 16;
  static constexpr int chunk_size = 1;
  static constexpr Index items_per_draw = 8;

  PageKernel<Potential, What, Wide> kernel;
  PatchSender<Real> sender;
  PatchReceiver<Real>* receiver;
  View<const int*> patch_of_block;
  View<Index*> next_item;
  Index sentinels;
  Index items;

  KOKKOS_FORCEINLINE_FUNCTION void run(Index item, int worker, Scratch& scratch) const {
    const int cluster = item < sentinels ? -1 : kernel.run(item - sentinels, worker, scratch);
    if (sentinels > 0) {
      sender.finish_page(cluster < 0 ? static_cast<int>(item)
                                     : patch_of_block(cluster / (block_size / cluster_size)));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index index, Scratch& scratch) const {
    if constexpr (Processor::has_warps) {
      run(index, 0, scratch);
    } else {
      const auto draw = [&] { return Kokkos::atomic_fetch_add(&next_item(0), items_per_draw); };
      for (Index first = draw(); first < items; first = draw()) {
        for (Index item = first; item < Kokkos::min(first + items_per_draw, items); ++item) {
          run(item, static_cast<int>(index), scratch);
        }
        if (sentinels > 0) {
          KOKKOS_IF_ON_HOST((receiver->poll();))
        }
      }
    }
  }
};

template <Summed What, bool Wide, class Potential, class Real>
void run_pages(const ExecutionSpace& exec, const ListState& list, const Potential& potential,
               const WriteForces<Real>& output, PatchReceiver<Real>* receiver) {
  const Index sentinels = receiver != nullptr ? list.patch_count : 0;
  const Index items = sentinels + list.page_count;
  for_each_warp("tercet::md_sched::traverse::pages", exec,
                Processor::has_warps ? items : list.workspace.workers,
                RunPages<Potential, What, Wide>{{list, potential},
                                                {list, output},
                                                receiver,
                                                list.slots.patch,
                                                list.workspace.next_item,
                                                sentinels,
                                                items});
}

/// The part of a traversal before its first kernel: checks the arguments, and says where the forces
/// go.
template <class Real>
WriteForces<Real> start_traversal(const ExecutionSpace& exec, ListState& list,
                                  const AnyPositions& positions, const AnyView<Real* [3]>& forces,
                                  const Extras<Real>& extras);

/// The part after the pages: writes the outputs and, if the call fences, checks them.
template <class Real>
void finish_traversal(const ExecutionSpace& exec, ListState& list, const AnyPositions& positions,
                      const AnyView<Real* [3]>& forces, const Extras<Real>& extras,
                      const WriteForces<Real>& output, PatchReceiver<Real>& receiver,
                      bool with_excluded_terms);

/// `add_excluded_terms`, if given, queues a kernel that adds to the sums and sets the blocks'
/// totals.
template <class Potential, class Real = typename Potential::Real>
void run_traversal(const ExecutionSpace& exec, ListState& list, const AnyPositions& positions,
                   const Potential& potential, const AnyView<Real* [3]>& forces,
                   const Extras<Real>& extras,
                   const std::function<void()>& add_excluded_terms = {}) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::traverse");
  const WorkspaceLock lock(exec, *list.mutex);
  const WriteForces<Real> output = start_traversal(exec, list, positions, forces, extras);

  // Wide lists and the atoms' sums are rare, so few kernels serve them: the first always have
  // totals, and the second are always wide.
  constexpr bool may_be_wide = sizeof(Real) == 4 && Potential::is_general;
  const bool wide = may_be_wide && (list.wide || wants_atom_sums(extras));
  const Index links_to_place = list.links_placed ? 0 : static_cast<Index>(list.links.slot.size());
  Kokkos::parallel_for(
      "tercet::md_sched::traverse::gather",
      by_argument(RangePolicy<>(exec, 0, std::max(list.slot_count(), links_to_place))),
      GatherAtoms<Potential>{potential, positions, list.slots, list.workspace, list.completion,
                             list.pages.of_patch, list.links, links_to_place, list.motion, wide,
                             list.traversals});
  list.links_placed = true;
  if (add_excluded_terms) {
    add_excluded_terms();
  }
  PatchReceiver<Real> receiver(list, extras);
  PatchReceiver<Real>* listening = extras.on_ready ? &receiver : nullptr;
  if (wants_atom_sums(extras)) {
    constexpr Summed what = Potential::is_general ? Summed::atom_sums : Summed::totals;
    run_pages<what, may_be_wide>(exec, list, potential, output, listening);
  } else if (wide) {
    run_pages<Summed::totals, may_be_wide>(exec, list, potential, output, listening);
  } else if (extras.totals != nullptr) {
    run_pages<Summed::totals, false>(exec, list, potential, output, listening);
  } else {
    run_pages<Summed::forces, false>(exec, list, potential, output, listening);
  }
  finish_traversal(exec, list, positions, forces, extras, output, receiver,
                   static_cast<bool>(add_excluded_terms));
  if (fences(extras)) {
    lock.release();
  }
}

} // namespace tercet::md_sched::detail
