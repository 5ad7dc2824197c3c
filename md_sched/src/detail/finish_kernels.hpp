#pragma once

// What follows the search: the pages are put in order, and the excluded pairs are struck out.
// Neither happens if the pages did not fit.

#include <tercet/core/atomics.hpp>
#include <tercet/core/host_signal.hpp>
#include <tercet/core/radix_sort.hpp>
#include <tercet/md_sched/detail/list_format.hpp>
#include <tercet/md_sched/pair_list.hpp>

namespace tercet::md_sched::detail {

/// A scan over the patches, from the most urgent. It gives the same when it is run again.
struct PlacePatches {
  using value_type = Index;

  View<const int*> by_urgency;
  View<PageRun*> pages_of_patch;

  KOKKOS_FUNCTION void operator()(Index i, Index& before, bool final) const {
    PageRun& run = pages_of_patch(by_urgency(i));
    if (final) {
      run.first = static_cast<int>(before);
    }
    before += run.count;
  }
};

/// The same by one team, which spares a GPU the second launch of a scan.
struct PlaceFewPatches {
  static constexpr int team_size = has_device ? 256 : 1;
  static constexpr int max_patches = 4 * team_size;

  PlacePatches scan;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, scan.by_urgency.extent_int(0)),
                          [&](int i, Index& before, bool final) { scan(i, before, final); });
  }
};

struct PlacePages {
  Slots slots;
  Pages pages;
  View<const Page*> drafts;
  View<const Index*> pages_taken;
  PinnedView<Index> pages_needed;

  KOKKOS_FUNCTION void operator()(Index cluster) const {
    if (cluster == 0) {
      pages_needed(0) = pages_taken(0);
    }
    const PageRun found = pages.of_cluster(cluster);
    if (found.count == 0 || pages_taken(0) > static_cast<Index>(drafts.size())) {
      return;
    }
    const int pid = slots.patch_of_cluster(static_cast<int>(cluster));
    int first = pages.of_patch(pid).first;
    for (int other = slots.begin(pid) / cluster_size; other < cluster; ++other) {
      first += pages.of_cluster(other).count;
    }
    int storage = found.first;
    for (int k = found.count - 1; k >= 0; --k) {
      const Page draft = drafts(storage);
      pages.in_order(first + k) = {storage, draft.cluster, draft.first_link, draft.count};
      storage = draft.storage;
    }
    pages.of_cluster(cluster).first = first;
  }
};

/// Runs over each exclusion twice, since either of its atoms may be the one in the cluster.
struct StrikeExclusions {
  View<const AtomPair*> exclusions;
  Slots slots;
  Links links;
  Pages pages;
  View<const Index*> pages_taken;

  KOKKOS_FUNCTION void operator()(Index index) const {
    if (pages_taken(0) > static_cast<Index>(pages.in_order.size())) {
      return;
    }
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
        strike(slot, link, partner - links.slot(link));
      }
    }
  }

  KOKKOS_FUNCTION void strike(int slot, int link, int place) const {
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
      const auto key = [&](int at) { return load_relaxed(entries[at]) >> cluster_size; };
      if (key(page.count - 1) < wanted) {
        continue;
      }
      int at = 0;
      for (int step = page_size / 2; step > 0; step /= 2) {
        at += key(Kokkos::min(at + step, page.count) - 1) < wanted ? step : 0;
      }
      if (key(at) == wanted) {
        Kokkos::atomic_and(entries + at, ~(1U << (slot % cluster_size)));
      }
      return;
    }
  }
};

} // namespace tercet::md_sched::detail
