// Cuts the boxes into the pencils of cpu_schedule.hpp, with about equal work in each.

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

/// Spreads a task's work over the columns of tiles, [y][x], that hold its core.
void add_work(const Gaussian& gaussian, const LevelRecord& level, std::vector<double>& work) {
  const auto tile_of = [&](int axis, int side) {
    const int index = gaussian.centre[axis] + side * gaussian.reach[axis] / 2;
    return Index{std::clamp(index, 0, level.extent[axis] - 1) / tile_edge(axis)};
  };
  for (const int y : {-1, 1}) {
    for (const int x : {-1, 1}) {
      work[tile_of(1, y) * (level.extent[0] / tile_x) + tile_of(0, x)] += work_of(gaussian) / 4;
    }
  }
}

/// Threads take the pencils in order. Each cut repeats the tables of the tasks that it divides, so
/// the first pencils are large; the last are small, so that the threads end together.
struct Shares {
  int threads;
  double total, remaining;

  [[nodiscard]] double next() const {
    return threads == 1 ? total : std::max(remaining / 1.5, total / 12) / threads;
  }
};

/// Halves a pencil until no piece has much more work than its share.
void bisect(const Pencil& pencil, const LevelRecord& level, const std::vector<double>& work,
            Shares& shares, std::vector<Pencil>& pencils) {
  // A cut along x follows the strips, and so splits no block.
  const int axis = pencil.x.size() > std::max(pencil.y.size() / 2, tile_x) ? 0 : 1;
  const Interval side = axis == 0 ? pencil.x : pencil.y;
  std::vector<double> before(side.size() / tile_edge(axis) + 1); // The work before each cut.
  for (int y = pencil.y.first; y <= pencil.y.last; y += tile_y) {
    for (int x = pencil.x.first; x <= pencil.x.last; x += tile_x) {
      before[((axis == 0 ? x : y) - side.first) / tile_edge(axis) + 1] +=
          work[Index{y / tile_y} * (level.extent[0] / tile_x) + x / tile_x];
    }
  }
  std::partial_sum(before.begin(), before.end(), before.begin());
  const double pieces = std::round(before.back() / shares.next());
  if (pieces < 2 || before.size() < 3) {
    pencils.push_back(pencil);
    shares.remaining -= before.back();
    return;
  }
  const double wanted = before.back() * std::floor(pieces / 2) / pieces;
  const auto cut = std::ranges::min_element(before.begin() + 1, before.end() - 1, {},
                                            [&](double sum) { return std::fabs(sum - wanted); });
  const int middle = side.first + static_cast<int>(cut - before.begin()) * tile_edge(axis);
  for (const Interval half : {Interval{side.first, middle - 1}, Interval{middle, side.last}}) {
    bisect({pencil.level, axis == 0 ? half : pencil.x, axis == 0 ? pencil.y : half}, level, work,
           shares, pencils);
  }
}

} // namespace

void cut_pencils(int threads, const std::vector<Task>& tasks, const Gaussian* placed,
                 HostTables& tables) {
  std::vector<std::vector<double>> work;
  for (const LevelRecord& level : tables.levels) {
    work.emplace_back(Index{level.extent[0] / tile_x} * (level.extent[1] / tile_y));
  }
  double total = 0;
  for (std::size_t t = 0; t < tasks.size(); ++t) {
    if (placed[t].slot != Gaussian::no_slot) {
      add_work(placed[t], tables.levels[tasks[t].level], work[tasks[t].level]);
      total += work_of(placed[t]);
    }
  }
  // Small boxes suffer most from cuts, so they come first.
  std::vector<int> order(tables.levels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int l) { return work[l].size(); });
  Shares shares{threads, total, total};
  tables.pencils.clear();
  for (const int l : order) {
    const LevelRecord& level = tables.levels[l];
    if (level.box_size() > 0) {
      bisect({l, {0, level.extent[0] - 1}, {0, level.extent[1] - 1}}, level, work[l], shares,
             tables.pencils);
    }
  }
}

} // namespace tercet::grid::detail
