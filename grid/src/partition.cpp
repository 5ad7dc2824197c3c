// How collocate's boxes are dealt out: in tiles to a GPU's warps, and in prisms to a CPU's threads.

#include "detail/tables.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace tercet::grid::detail {
namespace {

Index count_candidates(const LevelRecord& level, const int* bin_starts, const Int3& corner) {
  const Interval x_bins = bins_near_tile(level, 0, corner);
  const Interval y_bins = bins_near_tile(level, 1, corner);
  const Interval z_bins = bins_near_tile(level, 2, corner);
  Index count = 0;
  for (int z = z_bins.first; z <= z_bins.last; ++z) {
    for (int y = y_bins.first; y <= y_bins.last; ++y) {
      count += gaussians_in_row(level, bin_starts, x_bins, y, z).size();
    }
  }
  return count;
}

struct Tile {
  TilePart first;
  Index cost; ///< In tests of a candidate.
};

constexpr Index cost_per_hit = 24;

/// A level's hits are shared among its tiles like its candidates.
void append_tiles(int number, Index hits, const HostTables& tables, std::vector<Tile>& tiles) {
  const LevelRecord& level = tables.levels[number];
  const std::size_t first = tiles.size();
  Index candidates = 1;
  for (int z = 0; z < level.extent[2]; z += tile_z) {
    for (int y = 0; y < level.extent[1]; y += tile_y) {
      for (int x = 0; x < level.extent[0]; x += tile_x) {
        tiles.push_back({{{x, y, z}, number, 0, 1, 0},
                         count_candidates(level, tables.bin_starts.data(), {x, y, z})});
        candidates += tiles.back().cost;
      }
    }
  }
  const double weight =
      1 + cost_per_hit * std::min(1.0, static_cast<double>(hits) / static_cast<double>(candidates));
  for (Tile& tile : std::span(tiles).subspan(first)) {
    tile.cost = static_cast<Index>(weight * static_cast<double>(tile.cost));
  }
}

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

/// Threads take the prisms in order. Each cut repeats the tables of the tasks that it divides, so
/// the first prisms are large; the last are small, so that the threads end together.
struct Shares {
  int threads;
  double total, remaining;

  [[nodiscard]] double next() const {
    return threads == 1 ? total : std::max(remaining / 1.5, total / 12) / threads;
  }
};

/// Halves a prism until no piece has much more work than its share.
void bisect(const Prism& prism, const LevelRecord& level, const std::vector<double>& work,
            Shares& shares, std::vector<Prism>& prisms) {
  // A cut along x follows the strips, and so splits no patch.
  const int axis = prism.x.size() > std::max(prism.y.size() / 2, tile_x) ? 0 : 1;
  const Interval side = axis == 0 ? prism.x : prism.y;
  std::vector<double> before(side.size() / tile_edge(axis) + 1); // The work before each cut.
  for (int y = prism.y.first; y <= prism.y.last; y += tile_y) {
    for (int x = prism.x.first; x <= prism.x.last; x += tile_x) {
      before[((axis == 0 ? x : y) - side.first) / tile_edge(axis) + 1] +=
          work[Index{y / tile_y} * (level.extent[0] / tile_x) + x / tile_x];
    }
  }
  std::partial_sum(before.begin(), before.end(), before.begin());
  const double pieces = std::round(before.back() / shares.next());
  if (pieces < 2 || before.size() < 3) {
    prisms.push_back(prism);
    shares.remaining -= before.back();
    return;
  }
  const double wanted = before.back() * std::floor(pieces / 2) / pieces;
  const auto cut = std::ranges::min_element(before.begin() + 1, before.end() - 1, {},
                                            [&](double sum) { return std::fabs(sum - wanted); });
  const int middle = side.first + static_cast<int>(cut - before.begin()) * tile_edge(axis);
  for (const Interval half : {Interval{side.first, middle - 1}, Interval{middle, side.last}}) {
    bisect({prism.level, axis == 0 ? half : prism.x, axis == 0 ? prism.y : half}, level, work,
           shares, prisms);
  }
}

} // namespace

Index split_tiles(const std::vector<Placer>& placers, Index wanted_parts, HostTables& tables) {
  std::vector<Tile> tiles;
  for (int l = 0; l < std::ssize(tables.levels); ++l) {
    append_tiles(l, placers[l].tiles_reached, tables, tiles);
  }
  Index total = 0;
  for (const Tile& tile : tiles) {
    total += tile.cost;
  }

  constexpr Index min_cost_per_part = 64 * cost_per_hit;
  const Index per_part = std::max(min_cost_per_part, total / wanted_parts);
  for (Tile& tile : tiles) {
    tile.first.count = static_cast<int>(std::max<Index>(1, ceil_div(tile.cost, per_part)));
    // Coarse, so that neighbours with similar loads stay together and share the cache.
    tile.cost = 8 * tile.cost / tile.first.count / per_part;
  }
  std::ranges::stable_sort(tiles, std::greater{}, &Tile::cost);

  tables.parts.clear();
  tables.split_tiles.clear();
  int spare = 0;
  for (const Tile& tile : tiles) {
    TilePart part = tile.first;
    part.spare = spare;
    spare += part.count - 1;
    if (part.count > 1) {
      tables.split_tiles.push_back(part);
    }
    for (int number = 0; number < part.count; ++number) {
      part.number = number;
      tables.parts.push_back(part);
    }
  }
  return spare;
}

void cut_prisms(int threads, const std::vector<Task>& tasks, const Gaussian* placed,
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
  tables.prisms.clear();
  for (const int l : order) {
    const LevelRecord& level = tables.levels[l];
    if (level.box_size() > 0) {
      bisect({l, {0, level.extent[0] - 1}, {0, level.extent[1] - 1}}, level, work[l], shares,
             tables.prisms);
    }
  }
}

} // namespace tercet::grid::detail
