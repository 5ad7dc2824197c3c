// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What follows the search: the pages are put in order, unless they did not fit.

#include <tercet/core/detail/arch/host_signal.hpp>
#include <tercet/md_sched/detail/list_format.hpp>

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

struct PlacePages {
  Slots slots;
  Pages pages;
  View<const Page*> drafts;
  View<const Index*> pages_taken;
  PinnedView<Index> pages_needed;

  KOKKOS_FUNCTION void operator()(Index cluster) const {
    if (cluster == 0) {
      report();
    }
    place(cluster);
  }

  KOKKOS_FUNCTION void report() const { pages_needed(0) = pages_taken(0); }

  KOKKOS_FORCEINLINE_FUNCTION void place(Index cluster) const {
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

} // namespace tercet::md_sched::detail
