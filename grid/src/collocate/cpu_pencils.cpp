// SPDX-License-Identifier: BSD-3-Clause

// Chooses the boxes of a CPU, and cuts the levels into the pencils of cpu_schedule.hpp.

#include "plan/tables.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tercet::grid::detail {
namespace {

/// A rough measure of a task's cost.
double work_of(const Gaussian& gaussian) {
  return (gaussian.degree + 3.0) * (gaussian.reach[0] + 4) * (gaussian.reach[1] + 4) *
         (gaussian.reach[2] + 4);
}

/// The work in each column of tiles, [y][x]. The last row of tiles also takes the rows that remain.
/// A level that is worked in place has one column along x, because its last strips overlap.
struct WorkMap {
  int columns, rows;
  std::vector<double> work;

  /// Clearing is the first work.
  explicit WorkMap(const LevelRecord& level)
      : columns(level.in_place ? 1 : std::max(1, level.extent[0] / tile_x)),
        rows(std::max(1, level.stored(1) / tile_y)),
        work(Index{columns} * rows, 0.5 * level.extent[0] / columns * tile_y * level.extent[2]) {}

  /// Spreads a task's work over the columns that hold its core.
  void add(const Gaussian& gaussian, const LevelRecord& level) {
    int tiles[2][2];
    for (int axis = 0; axis < 2; ++axis) {
      for (int side = 0; side < 2; ++side) {
        const int index = gaussian.centre[axis] + (2 * side - 1) * gaussian.reach[axis] / 2;
        const int period = level.period[axis];
        const int stored = period == no_period ? std::max(index, 0) : wrap(index, period);
        tiles[axis][side] = std::min(stored / tile_edge(axis), (axis == 0 ? columns : rows) - 1);
      }
    }
    for (const int y : tiles[1]) {
      for (const int x : tiles[0]) {
        work[Index{y} * columns + x] += work_of(gaussian) / 4;
      }
    }
  }
};

/// Threads take the pencils in order. Each cut repeats the tables of the tasks that it divides, so
/// the first pencils are large; the last are small, so that the threads end together.
struct Shares {
  int threads;
  double total, remaining;

  [[nodiscard]] double next() const {
    return threads == 1 ? total : std::max(remaining / 1.5, total / 12) / threads;
  }
};

/// Halves a rectangle of tiles until no piece has much more work than its share.
void bisect(Interval x, Interval y, int number, const WorkMap& map, Shares& shares,
            HostTables& tables) {
  // A cut along x follows the strips, and so splits no block.
  const int axis = x.size() * tile_x > std::max(y.size() * tile_y / 4, tile_x) ? 0 : 1;
  const Interval side = axis == 0 ? x : y;
  std::vector<double> before(side.size() + 1); // The work before each cut.
  for (int j = y.first; j <= y.last; ++j) {
    for (int i = x.first; i <= x.last; ++i) {
      before[(axis == 0 ? i : j) - side.first + 1] += map.work[Index{j} * map.columns + i];
    }
  }
  std::partial_sum(before.begin(), before.end(), before.begin());
  const double pieces = std::round(before.back() / shares.next());
  if (pieces < 2 || side.size() < 2) {
    const Int3& extent = tables.levels[number].extent;
    tables.pencils.push_back(
        {number,
         {x.first * tile_x, (x.last + 1 == map.columns ? extent[0] : (x.last + 1) * tile_x) - 1},
         {y.first * tile_y, (y.last + 1 == map.rows ? extent[1] : (y.last + 1) * tile_y) - 1}});
    shares.remaining -= before.back();
    return;
  }
  const double wanted = before.back() * std::floor(pieces / 2) / pieces;
  const auto cut = std::ranges::min_element(before.begin() + 1, before.end() - 1, {},
                                            [&](double sum) { return std::fabs(sum - wanted); });
  const int middle = side.first + static_cast<int>(cut - before.begin());
  for (const Interval half : {Interval{side.first, middle - 1}, Interval{middle, side.last}}) {
    bisect(axis == 0 ? half : x, axis == 0 ? y : half, number, map, shares, tables);
  }
}

} // namespace

void choose_cpu_box(double volume, LevelRecord& level) {
  level.extent = level.local_points;
  const double size = 1.0 * level.extent[0] * level.extent[1] * level.extent[2];
  // A box pays for clearing and folding it only if the tasks cover each point many times.
  constexpr double least_cover = 16;
  level.in_place = volume == 0 || (volume < least_cover * size && level.stored(0) >= tile_x);
  if (level.in_place) {
    return;
  }
  // A short period is repeated until its last strip wastes at most an eighth of the lanes.
  constexpr int width = lane_count<double>;
  if (level.period[0] == level.local_points[0] && level.border[0] == 0) {
    while (8 * wrap(-level.period[0], width) > level.period[0]) {
      level.period[0] += level.points[0];
    }
  }
  level.extent[0] = ceil_div(level.stored(0), tile_x) * tile_x;
}

void cut_pencils(int threads, const std::vector<Task>& tasks, const Gaussian* placed,
                 HostTables& tables) {
  std::vector<WorkMap> maps(tables.levels.begin(), tables.levels.end());
  for (std::size_t t = 0; threads > 1 && t < tasks.size(); ++t) {
    if (placed[t].slot != Gaussian::no_slot) {
      maps[tasks[t].level].add(placed[t], tables.levels[tasks[t].level]);
    }
  }
  double total = 0;
  for (const WorkMap& map : maps) {
    total = std::accumulate(map.work.begin(), map.work.end(), total);
  }
  // Small levels suffer most from cuts, so they come first.
  std::vector<int> order(tables.levels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int l) {
    return Index{tables.levels[l].extent[0]} * tables.levels[l].extent[1];
  });
  Shares shares{threads, total, total};
  tables.pencils.clear();
  for (const int l : order) {
    const Int3& extent = tables.levels[l].extent;
    if (std::min({extent[0], extent[1], extent[2]}) > 0) {
      bisect({0, maps[l].columns - 1}, {0, maps[l].rows - 1}, l, maps[l], shares, tables);
    }
  }
}

} // namespace tercet::grid::detail
