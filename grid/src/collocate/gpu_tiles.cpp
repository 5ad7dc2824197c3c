// Lists the tiles of gpu_schedule.hpp, and splits those that would keep one warp busy for too long.

#include "plan/tables.hpp"

#include <algorithm>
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
  int partial = 0;
  for (const Tile& tile : tiles) {
    TilePart part = tile.first;
    part.partial = partial;
    partial += part.count - 1;
    if (part.count > 1) {
      tables.split_tiles.push_back(part);
    }
    for (int number = 0; number < part.count; ++number) {
      part.number = number;
      tables.parts.push_back(part);
    }
  }
  return partial;
}

} // namespace tercet::grid::detail
