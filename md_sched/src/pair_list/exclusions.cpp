// SPDX-License-Identifier: BSD-3-Clause

// An exclusion leaves out the nearest image of its pair, by clearing a bit in an entry's mask.
//
// A build strikes out every image. That is right if no lattice vector is shorter than twice the
// cutoff, since an image within the cutoff is then the nearest. In a thinner cell the other images
// count, and which is the nearest can change while a list is reused. There, each traversal first
// sets the bits of the images that are in range.

#include "pair_list/builder.hpp"

#include <tercet/core/detail/arch/atomics.hpp>

namespace tercet::md_sched::detail {
namespace {

/// Finds the entries of the excluded pairs. Each pair has two indices, since either of its atoms
/// may be the one in the cluster.
struct ExcludedEntries {
  View<const AtomPair*> exclusions;
  Slots slots;
  Links links;
  Pages pages;

  /// Calls visit(slot, partner, link) for each link under which the list may hold the pair.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_image(Index index, const Visit& visit) const {
    const AtomPair pair = exclusions(index / 2);
    const int slot = slots.of_atom(index % 2 == 0 ? pair.i : pair.j);
    const int partner = slots.of_atom(index % 2 == 0 ? pair.j : pair.i);
    const int pid = slots.patch(slot / block_size);
    const int other = slots.patch(partner / block_size);
    // A patch's links ascend by the patch that they lead to.
    const int begin = links.first(pid);
    const int end = links.first(pid + 1);
    auto link =
        begin + static_cast<int>(lower_bound(links.patch.data() + begin, end - begin, other));
    for (; link < end && links.patch(link) == other; ++link) {
      if (link != links.self(pid) || partner > slot) {
        visit(slot, partner, link);
      }
    }
  }

  /// Clears or sets the bit of one image, if the list has an entry for it.
  KOKKOS_FORCEINLINE_FUNCTION void mark(int slot, int partner, int link, bool excluded) const {
    const int place = partner - links.slot(link);
    const PageRun run = pages.of_cluster(slot / cluster_size);
    for (int k = 0; k < run.count; ++k) {
      const Page page = pages.in_order(run.first + k);
      if (link < page.first_link || link >= page.first_link + Entry::max_links) {
        continue;
      }
      const auto wanted =
          static_cast<std::uint32_t>((link - page.first_link) << Entry::place_bits | place);
      std::uint32_t* entries = pages.entries_of(page);
      // Other threads change masks meanwhile, but never the bits that are compared.
      const auto key = [&](int at) { return load_unchanged_bits(entries[at]) >> cluster_size; };
      if (key(page.count - 1) < wanted) {
        continue;
      }
      int at = 0;
      for (int step = page_size / 2; step > 0; step /= 2) {
        at += key(Kokkos::min(at + step, page.count) - 1) < wanted ? step : 0;
      }
      if (key(at) == wanted) {
        const std::uint32_t bit = 1U << (slot % cluster_size);
        if (excluded) {
          Kokkos::atomic_and(entries + at, ~bit);
        } else {
          Kokkos::atomic_or(entries + at, bit);
        }
      }
      return;
    }
  }
};

/// Does nothing if the pages did not fit.
struct StrikeAllImages {
  ExcludedEntries entries;
  View<const Index*> pages_taken;

  KOKKOS_FUNCTION void operator()(Index index) const {
    if (pages_taken(0) <= static_cast<Index>(entries.pages.in_order.size())) {
      entries.for_each_image(
          index, [&](int slot, int partner, int link) { entries.mark(slot, partner, link, true); });
    }
  }
};

struct StrikeNearestImage {
  ExcludedEntries entries;
  AnyPositions positions;
  Motion motion;
  NearestImage nearest_image;
  double range; // the cutoff, with room for a traversal's rounding

  [[nodiscard]] KOKKOS_FUNCTION Vector place(int slot) const {
    const Quad<double> at =
        motion.place(entries.slots, slot, motion.move(entries.slots, positions, slot));
    return {at.x, at.y, at.z};
  }

  KOKKOS_FUNCTION void operator()(Index index) const {
    const AtomPair pair = entries.exclusions(index / 2);
    const int i = index % 2 == 0 ? pair.i : pair.j;
    const int j = index % 2 == 0 ? pair.j : pair.i;
    const Vector nearest =
        nearest_image({positions(i, 0) - positions(j, 0), positions(i, 1) - positions(j, 1),
                       positions(i, 2) - positions(j, 2)});
    const Vector unshifted =
        difference(place(entries.slots.of_atom(i)), place(entries.slots.of_atom(j)));
    entries.for_each_image(index, [&](int slot, int partner, int link) {
      const Quad<double> offset = entries.links.offset(link);
      const Vector image = difference(unshifted, {offset.x, offset.y, offset.z});
      if (is_shorter(image, range)) {
        entries.mark(slot, partner, link,
                     is_shorter(difference(image, nearest), nearest_image.half_period()));
      }
    });
  }
};

ExcludedEntries excluded_entries(const ListState& list) {
  return {list.builder->options.exclusions, list.slots, list.links, list.pages};
}

auto each_exclusion_twice(const ExecutionSpace& exec, const ListState& list) {
  const auto count = static_cast<Index>(list.builder->options.exclusions.size());
  return by_argument(RangePolicy<>(exec, 0, 2 * count));
}

} // namespace

void strike_exclusions(const ExecutionSpace& exec, const ListState& list) {
  const Builder& builder = *list.builder;
  Kokkos::parallel_for("tercet::md_sched::list::exclude", each_exclusion_twice(exec, list),
                       UnlessFault<StrikeAllImages>{{excluded_entries(list), builder.pages_taken},
                                                    builder.binning.fault});
}

bool is_thin(const ListState& list) {
  const Box& cell = list.builder->cell;
  // No period is shorter than the least width, which is quicker to find.
  return list.builder->options.exclusions.extent(0) > 0 && least_width(cell) < 2 * list.cutoff &&
         shortest_period(cell) < 2 * list.cutoff;
}

void exclude_nearest_images(const ExecutionSpace& exec, ListState& list,
                            const AnyPositions& positions) {
  if (!list.thin) {
    return;
  }
  constexpr double float_rounding = 1e-3; // Å, with much to spare
  place_links(exec, list);
  Kokkos::parallel_for("tercet::md_sched::list::exclude_nearest", each_exclusion_twice(exec, list),
                       StrikeNearestImage{excluded_entries(list), positions, list.motion,
                                          list.builder->nearest_image(),
                                          list.cutoff + float_rounding});
}

} // namespace tercet::md_sched::detail
