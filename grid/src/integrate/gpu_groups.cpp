// SPDX-License-Identifier: BSD-3-Clause

// Forms the groups of gpu_schedule.hpp, and cuts those that would keep one warp busy for too long.

#include "plan/tables.hpp"

#include <algorithm>
#include <bit>

namespace tercet::grid::detail {
namespace {

struct Group {
  int first, tasks, level;
  int strips;
  Index cost; ///< Roughly the points that its warp walks through.
};

/// Appends the groups of the Gaussians from `first` to before `end`, which have one level and
/// class. They are sorted by place and radius, so each group takes the next ones that are near its
/// first.
void append_groups(const std::vector<Probe>& probes, int first, int end, int number,
                   const LevelRecord& level, std::vector<Group>& groups) {
  constexpr int farthest = 12;
  while (first < end) {
    const Probe& leader = probes[first];
    const auto is_near = [&](const Probe& probe) {
      return std::max({std::abs(probe.centre[0] - leader.centre[0]),
                       std::abs(probe.centre[1] - leader.centre[1]),
                       std::abs(probe.centre[2] - leader.centre[2])}) <= farthest;
    };
    Group group{first, 0, number, 0, 1};
    float radius = 0;
    for (; first < end && group.tasks < group_size && is_near(probes[first]); ++first) {
      radius = std::max(radius, probes[first].radius);
      ++group.tasks;
    }
    for (int d = 2; d >= 0; --d) {
      const int edge =
          std::min(level.extent[d], 2 * static_cast<int>(radius * level.planes_per_length[d]) + 2);
      group.cost *= edge + 2 * bar_edge;
      group.strips = ceil_div(edge, strip_width);
    }
    groups.push_back(group);
  }
}

/// Appends the slices of one stage's groups of one class.
void deal_out(std::vector<Group>& groups, int degree, Index& partial_size, HostTables& tables) {
  // Enough slices to fill a GPU, unless their partial moments would take more than 32 MiB for this
  // stage and class.
  const Index moments = cartesian_count(degree + max_extra_degree);
  const Index wanted = std::min<Index>(4096, (1 << 22) / (group_size * moments));
  Index total = 0;
  for (const Group& group : groups) {
    total += group.cost;
  }
  constexpr Index least_cost = 4096;
  const Index per_slice = std::max(least_cost, total / wanted);
  // The order by cost is coarse, so that neighbours stay together and share the cache.
  std::vector<GroupSlice> by_cost[8];
  for (const Group& group : groups) {
    const auto count =
        static_cast<int>(std::min<Index>(group.strips, ceil_div(group.cost, per_slice)));
    GroupSlice slice{group.first, group.tasks, group.level, 0, count, partial_size};
    partial_size += (count - 1) * group.tasks * moments;
    if (count > 1) {
      tables.cut_groups.push_back(slice);
    }
    const auto halvings =
        std::bit_width(static_cast<std::uint64_t>(per_slice * count / group.cost));
    for (; slice.number < count; ++slice.number) {
      by_cost[std::min<std::size_t>(halvings, std::size(by_cost) - 1)].push_back(slice);
    }
  }
  for (const std::vector<GroupSlice>& slices : by_cost) {
    tables.slices.insert(tables.slices.end(), slices.begin(), slices.end());
  }
}

} // namespace

void group_tasks(const std::vector<Probe>& probes, Summary& summary, HostTables& tables) {
  tables.slices.clear();
  tables.cut_groups.clear();
  summary.slice_starts.assign(1, 0);
  Index partial_size = 0;
  std::vector<Group> groups;
  for (int stage = 0; stage < stage_count; ++stage) {
    for (int c = 0; c < summary.classes.count; ++c) {
      groups.clear();
      for (int l = 0; l < std::ssize(tables.levels); ++l) {
        if (const LevelRecord& level = tables.levels[l]; level.stage == stage) {
          const int* starts = &tables.bin_starts[level.first_bin + c * level.bin_count()];
          append_groups(probes, starts[0], starts[level.bin_count()], l, level, groups);
        }
      }
      deal_out(groups, summary.classes.degree[c], partial_size, tables);
      summary.slice_starts.push_back(std::ssize(tables.slices));
    }
  }
  summary.cut_groups = std::ssize(tables.cut_groups);
  summary.partial_size = std::max(summary.partial_size, partial_size);
}

} // namespace tercet::grid::detail
