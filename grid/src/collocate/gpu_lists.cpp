// SPDX-License-Identifier: BSD-3-Clause

#include "collocate/gpu_lists.hpp"

#include "gaussian/shape.hpp"

#include <algorithm>
#include <numeric>

namespace tercet::grid::detail {

/// A warp goes through the bins near one region, for one class. Each lane tests one Gaussian.
struct TileLists::Kernel : LightWarpKernel {
  const Region* regions;
  const LevelRecord* levels;
  const int* bin_starts;
  const Probe* probes;
  int region_tiles, classes;
  int* counts;
  const Index* list_starts = nullptr;
  int* listed = nullptr; ///< Null while the lists are only counted.

  KOKKOS_FUNCTION void operator()(Index item, Scratch& /*scratch*/) const {
    const Region region = regions[item / classes];
    const LevelRecord& level = levels[region.level];
    Interval near[3];
    for (int d = 0; d < 3; ++d) {
      const int end = region.corner[d] + region_tiles * tile_edge(d);
      near[d] = intersection({bin_of(level, d, region.corner[d] - level.reach[d] - 1),
                              bin_of(level, d, end - 1 + level.reach[d])},
                             {0, level.bins[d] - 1});
    }
    const int* starts = bin_starts + level.first_bin + item % classes * level.bin_count();
    int count = 0;
    for (int z = near[2].first; z <= near[2].last && !near[0].empty(); ++z) {
      for (int y = near[1].first; y <= near[1].last; ++y) {
        const int* row = starts + (z * level.bins[1] + y) * level.bins[0];
        const int end = row[near[0].last + 1];
        for (int first = row[near[0].first]; first < end; first += warp_width) {
          const int mine = first + Warp::lane();
          const bool hit = mine < end && touches(probes[mine], level, region.corner);
          const Warp::Votes hits = Warp::ballot(hit);
          if (hit && listed != nullptr) {
            const Warp::Votes before = hits & ((Warp::Votes{1} << Warp::lane()) - 1);
            listed[list_starts[item] + count + Kokkos::Experimental::popcount_builtin(before)] =
                mine;
          }
          count += Kokkos::Experimental::popcount_builtin(hits);
        }
      }
    }
    if (Warp::lane() == 0) {
      counts[item] = count;
    }
  }

  /// P may lie anywhere in the grid cell above the probe's centre.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool
  touches(const Probe& probe, const LevelRecord& level, const Int3& corner) const {
    float low[3];
    float high[3];
    bool near = true;
    for (int d = 0; d < 3; ++d) {
      low[d] = static_cast<float>(corner[d] - 1 - probe.centre[d]);
      high[d] = low[d] + static_cast<float>(region_tiles * tile_edge(d));
      near &= Kokkos::max(low[d], -high[d]) <= 1.002F * probe.radius * level.planes_per_length[d];
    }
    return near && may_touch<1>(level, low, high, probe.radius * probe.radius);
  }
};

namespace {

/// Calls f(corner) for the blocks of `tiles` tiles along each axis that cover a range of a box.
template <class F>
void for_each_corner(const Int3& first, const Int3& end, int tiles, const F& f) {
  for (int z = first[2]; z < end[2]; z += tiles * tile_z) {
    for (int y = first[1]; y < end[1]; y += tiles * tile_y) {
      for (int x = first[0]; x < end[0]; x += tiles * tile_x) {
        f(Int3{x, y, z});
      }
    }
  }
}

struct Tile {
  TilePart first;
  Index cost;
};

/// Roughly the instructions for one Gaussian in a tile, in forties.
int cost_of(const Classes& classes, int number) {
  return classes.degree[number] + (number < classes.first_stepped ? 10 : 3);
}

/// Splits the tiles that would keep one warp busy for too long. Each part costs a partial sum, so
/// the first parts are large; the last are small, so that the warps end together.
void deal_out(std::vector<Tile>& tiles, int& partial_sums, HostTables& tables) {
  constexpr Index parts_in_flight = 2048;
  constexpr Index least_cost = 800;
  std::ranges::stable_sort(tiles, std::greater{}, &Tile::cost);
  Index remaining = 0;
  for (const Tile& tile : tiles) {
    remaining += tile.cost;
  }
  for (Tile& tile : tiles) {
    const Index per_part = std::max(least_cost, remaining / parts_in_flight);
    remaining -= tile.cost;
    tile.first.count = static_cast<int>(std::max<Index>(1, ceil_div(tile.cost, per_part)));
    tile.cost /= tile.first.count;
  }
  std::ranges::stable_sort(tiles, std::greater{}, &Tile::cost);
  for (const Tile& tile : tiles) {
    TilePart part = tile.first;
    part.partial = partial_sums;
    partial_sums += part.count - 1;
    if (part.count > 1) {
      tables.split_tiles.push_back(part);
    }
    for (; part.number < part.count; ++part.number) {
      tables.parts.push_back(part);
    }
  }
}

} // namespace

TileLists::Kernel TileLists::kernel(const TaskSorter& sorter) const {
  return {{},
          regions_.view.data(),
          sorter.levels(),
          sorter.bin_starts(),
          sorter.probes().view.data(),
          region_tiles_,
          classes_,
          counts_.view.data()};
}

void TileLists::lay_out(const ExecutionSpace& exec, const TaskSorter& sorter, Summary& summary,
                        HostTables& tables) {
  classes_ = summary.classes.count;
  // Very wide spheres would make the lists far larger than the tasks, so regions grow instead.
  // The tests' emulated warps have no allowance, so that their small lists reach that case too.
  const Index most_listed = 96 * summary.tasks + (has_device ? 1 << 24 : 0);
  for (region_tiles_ = 1;; region_tiles_ *= 2) {
    regions_.values.clear();
    for (int l = 0; l < std::ssize(tables.levels); ++l) {
      for_each_corner({}, tables.levels[l].extent, region_tiles_, [&](const Int3& corner) {
        regions_.values.push_back({corner, l});
      });
    }
    regions_.send(exec);
    counts_.resize(exec, std::ssize(regions_.values) * classes_);
    for_each_warp("tercet::grid::plan::count_lists", exec, std::ssize(counts_.values),
                  kernel(sorter));
    counts_.fetch(exec);
    tables.list_starts.assign(counts_.values.size() + 1, 0);
    std::inclusive_scan(counts_.values.begin(), counts_.values.end(),
                        tables.list_starts.begin() + 1, std::plus{}, Index{0});
    summary.listed = tables.list_starts.back();
    if (summary.listed <= most_listed) {
      break;
    }
  }

  std::vector<Tile> tiles[stage_count];
  for (int r = 0; r < std::ssize(regions_.values); ++r) {
    const Region& region = regions_.values[r];
    const LevelRecord& level = tables.levels[region.level];
    Index cost = 0;
    for (int c = 0; c < classes_; ++c) {
      cost += Index{counts_.values[Index{r} * classes_ + c]} * cost_of(summary.classes, c);
    }
    Int3 end{};
    for (int d = 0; d < 3; ++d) {
      end[d] = std::min(level.extent[d], region.corner[d] + region_tiles_ * tile_edge(d));
    }
    for_each_corner(region.corner, end, 1, [&](const Int3& corner) {
      tiles[level.stage].push_back({{corner, region.level, r, 0, 1, 0}, cost});
    });
  }
  tables.parts.clear();
  tables.split_tiles.clear();
  for (int stage = 0; stage < stage_count; ++stage) {
    int partial_sums = 0; // The stages use the same memory, one after the other.
    deal_out(tiles[stage], partial_sums, tables);
    summary.part_starts[stage + 1] = std::ssize(tables.parts);
    summary.split_tile_starts[stage + 1] = std::ssize(tables.split_tiles);
    summary.partial_size = std::max(summary.partial_size, Index{partial_sums} * tile_size);
  }
}

void TileLists::file(const ExecutionSpace& exec, const TaskSorter& sorter,
                     const DeviceTables& tables) const {
  Kernel fill = kernel(sorter);
  fill.list_starts = tables.list_starts.data();
  fill.listed = tables.listed.data();
  for_each_warp("tercet::grid::plan::fill_lists", exec, std::ssize(counts_.values), fill);
}

} // namespace tercet::grid::detail
