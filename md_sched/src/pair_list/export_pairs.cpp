// SPDX-License-Identifier: BSD-3-Clause

#include "pair_list/builder.hpp"

#include <tercet/core/views.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::md_sched {
namespace detail {
namespace {

struct PlaceAtoms {
  Slots slots;
  AnyPositions positions;
  Motion motion;
  View<Quad<double>*> atoms;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    atoms(slot) = {};
    if (slots.atom(slot) >= 0) {
      atoms(slot) = motion.place(slots, slot, motion.move(slots, positions, slot));
    }
  }
};

/// Counts a page's pairs, and writes them if there is an output. One loop serves both, so that
/// they cannot round differently.
struct VisitPairs {
  Links links;
  Pages pages;
  View<const Quad<double>*> atoms;
  View<const int*> atom_of_slot;
  double cutoff_squared;
  View<Index*> first_pair; // [page]; counts on the first visit
  Pairs output;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Page page = pages.in_order(index);
    const bool writing = output.atoms.span() > 0;
    Index next = writing ? first_pair(index) : 0;
    for (int k = 0; k < page.count; ++k) {
      const Entry entry{pages.entries_of(page)[k]};
      const int link = page.first_link + entry.link();
      const int partner = links.slot(link) + entry.place();
      const Quad<double> to = atoms(partner) + links.offset(link);
      for (int i = 0; i < cluster_size; ++i) {
        const int slot = page.cluster * cluster_size + i;
        const Vector d{atoms(slot).x - to.x, atoms(slot).y - to.y, atoms(slot).z - to.z};
        const int within = (dot(d, d) < cutoff_squared ? 1 : 0) & entry.mask() >> i;
        if (writing && within != 0) {
          write(next, atom_of_slot(slot), atom_of_slot(partner), d);
        }
        next += within;
      }
    }
    if (!writing) {
      first_pair(index) = next;
    }
  }

  KOKKOS_FUNCTION void write(Index at, int i, int j, const Vector& d) const {
    output.atoms(at) = {Kokkos::min(i, j), Kokkos::max(i, j)};
    if (output.separations.span() > 0) {
      const double sign = i <= j ? 1 : -1;
      output.separations(at) = {sign * d[0], sign * d[1], sign * d[2]};
    }
  }
};

struct NumberPairs {
  using value_type = Index;

  View<Index*> first_pair;

  KOKKOS_FUNCTION void operator()(Index page, Index& before, bool final) const {
    const Index count = first_pair(page);
    if (final) {
      first_pair(page) = before;
    }
    before += count;
  }
};

/// Returns the visitor, ready to write, and the number of pairs.
std::pair<VisitPairs, Index> number_pairs(const ExecutionSpace& exec, const PairList& list,
                                          const AnyPositions& positions) {
  ListState& state = detail::state_of(list);
  require_built(state, positions);
  require_fresh(exec, state, positions);
  place_links(exec, state);
  exclude_nearest_images(exec, state, positions);
  Kokkos::parallel_for("tercet::md_sched::pairs::place", RangePolicy<>(exec, 0, state.slot_count()),
                       PlaceAtoms{state.slots, positions, state.motion, state.workspace.atoms});
  const VisitPairs visit{state.links,
                         state.pages,
                         state.workspace.atoms,
                         state.slots.atom,
                         state.cutoff_squared(),
                         allocate<Index*>(exec, "tercet::md_sched::pairs::first", state.page_count),
                         {}};
  const RangePolicy<> each_page(exec, 0, state.page_count);
  Kokkos::parallel_for("tercet::md_sched::pairs::count", each_page, visit);
  Index count = 0;
  Kokkos::parallel_scan("tercet::md_sched::pairs::number", each_page, NumberPairs{visit.first_pair},
                        count);
  return {visit, count};
}

} // namespace
} // namespace detail

Index count_pairs(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::count_pairs");
  const detail::WorkspaceLock lock(exec, *detail::state_of(list).mutex);
  const Index count = detail::number_pairs(exec, list, positions).second;
  lock.release();
  return count;
}

Pairs export_pairs(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions,
                   bool with_separations) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::export_pairs");
  const detail::WorkspaceLock lock(exec, *detail::state_of(list).mutex);
  auto [visit, count] = detail::number_pairs(exec, list, positions);
  visit.output = {allocate<AtomPair*>(exec, "tercet::md_sched::pairs::atoms", count),
                  allocate<Vector*>(exec, "tercet::md_sched::pairs::separations",
                                    with_separations ? count : 0)};
  Kokkos::parallel_for("tercet::md_sched::pairs::write",
                       detail::RangePolicy<>(exec, 0, detail::state_of(list).page_count), visit);
  lock.fence(exec, "tercet::md_sched::export_pairs");
  return visit.output;
}

} // namespace tercet::md_sched
