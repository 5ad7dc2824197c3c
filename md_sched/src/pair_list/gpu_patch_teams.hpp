// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A GPU's schedule for the short steps of a build, where patches are few and small. Each step then
// takes less time than its launch, so a team takes a patch through several steps, with barriers in
// place of launches.

#include "common/first_fault.hpp"
#include "pair_list/cluster_kernels.hpp"
#include "pair_list/finish_kernels.hpp"

namespace tercet::md_sched::detail {

inline constexpr int patch_team_size = has_device ? 512 : 1;
inline constexpr int max_team_patches = 1024;

inline auto team_for_each_patch(const ExecutionSpace& exec, Index patches) {
  return by_argument(TeamPolicy<Kokkos::LaunchBounds<patch_team_size>>(
      exec, static_cast<int>(patches), patch_team_size));
}

/// Calls step(i) for i from `begin` up to `end`, and waits for the whole team.
template <class Step>
KOKKOS_FORCEINLINE_FUNCTION void team_step(const Team& team, int begin, int end, const Step& step) {
  Kokkos::parallel_for(Kokkos::TeamThreadRange(team, begin, end), step);
  team.team_barrier();
}

/// The steps of cluster_kernels.hpp.
struct ArrangePatch {
  SpreadAtoms spread;
  SortAlong sort;
  PrepareSearch prepare;
  FirstFault fault;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (fault.found()) {
      return;
    }
    const Slots& slots = spread.slots;
    const Links& links = prepare.links;
    const int pid = team.league_rank();
    const int begin = slots.begin(pid);
    const int end = pid + 1 < team.league_size() ? slots.begin(pid + 1) : slots.atom.extent_int(0);
    team_step(team, begin, end, [&](int slot) { spread.spread(slot, pid); });
    TERCET_NO_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      team_step(team, begin, end, [&](int slot) { sort.sort(slot, axis); });
    }
    const int bounds = 3 * ((end - begin) / block_size);
    const int link_count = links.first(pid + 1) - links.first(pid);
    team_step(team, 0, bounds + link_count + 1, [&](int k) {
      if (k < bounds) {
        prepare.bound(3 * (begin / block_size) + k);
      } else if (k < bounds + link_count) {
        prepare.link(links.first(pid) + k - bounds);
      } else {
        prepare.clear_pages(pid);
      }
    });
  }
};

/// The steps of finish_kernels.hpp. A team sums the pages of all more urgent patches by itself.
struct PlacePatchPages {
  View<const int*> by_urgency;
  PlacePages place;
  FirstFault fault;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (fault.found()) {
      return;
    }
    const Pages& pages = place.pages;
    const int pid = by_urgency(team.league_rank());
    int before = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, team.league_rank()),
        [&](int i, int& sum) { sum += pages.of_patch(by_urgency(i)).count; }, before);
    team_step(team, 0, 1, [&](int /*thread*/) {
      pages.of_patch(pid).first = before;
      if (pid == 0) {
        place.report();
      }
    });
    const int begin = place.slots.begin(pid) / cluster_size;
    team_step(team, begin, begin + ceil_div(place.slots.count(pid), +cluster_size),
              [&](int cluster) { place.place(cluster); });
  }
};

} // namespace tercet::md_sched::detail
