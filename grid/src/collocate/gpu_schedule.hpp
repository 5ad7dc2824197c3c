#pragma once

// The GPU's schedule of collocate; collocate.cpp has the method and the terms.
//
// A warp owns a tile of 8 x 8 x 16 points, which is one register block, and keeps it in registers
// from the first Gaussian to the last. The candidates are the Gaussians in the bins near the tile.
// The warp takes them in batches: each lane tests whether one candidate's sphere touches the tile,
// a ballot collects the hits, and the whole warp adds the hits one after the other. So a pass
// writes each point once, without atomics, and the result repeats bit for bit.
//
// On a coarse level there are few tiles with very many Gaussians. Such a tile is split: several
// warps share its batches, each writes a partial sum, and MergeTiles adds these up in a fixed
// order.

#include "collocate/register_block.hpp"
#include "plan/plan_data.hpp"

namespace tercet::grid::detail {

/// False only if the sphere misses the tile. `low` and `high` bound the offsets from P to the
/// tile's points in grid steps, and `gap` is the smallest offset along each axis. The sphere misses
/// if one axis alone exceeds its reach, or if the whole tile lies beyond the radius in the
/// direction of `gap`. On an orthorhombic grid, that direction leads to the tile's nearest point.
KOKKOS_FORCEINLINE_FUNCTION bool may_touch(const Probe& probe, const LevelRecord& level,
                                           const Int3& corner) {
  float low[3];
  float high[3];
  float gap[3];
  bool near = true;
  for (int d = 0; d < 3; ++d) {
    low[d] = static_cast<float>(corner[d] - 1 - probe.centre[d]);
    high[d] = low[d] + static_cast<float>(tile_edge(d));
    gap[d] = Kokkos::clamp(0.0F, low[d], high[d]);
    near &= Kokkos::fabs(gap[d]) <= probe.radius * level.planes_per_bohr[d];
  }
  float gap2 = 0;
  float distance = 0; // The least projection of an offset on the gap, times its length.
  for (int d = 0; d < 3; ++d) {
    const float normal =
        level.metric[d][0] * gap[0] + level.metric[d][1] * gap[1] + level.metric[d][2] * gap[2];
    gap2 += normal * gap[d];
    distance += Kokkos::min(normal * low[d], normal * high[d]);
  }
  return near && (distance <= 0 || distance * distance <= probe.radius * probe.radius * gap2);
}

/// One lane's values of a tile.
template <class Real>
struct TileValues {
  static constexpr int rows = tile_y / y_lanes;
  Lanes<Real> values[rows][tile_z];

  KOKKOS_FORCEINLINE_FUNCTION Lanes<Real>& at(int r, int k) { return values[r][k]; }

  /// Calls f(value, x, y, z) with the value's position in the tile.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const F& f) {
    const RegisterBlock place{0, 0};
    TERCET_UNROLL
    for (int k = 0; k < tile_z; ++k) {
      TERCET_UNROLL
      for (int r = 0; r < rows; ++r) {
        f(values[r][k], place.lane_x(), place.lane_y(r), k);
      }
    }
  }

  /// Each k is a constant, so that the values stay in registers.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION static void for_planes(Interval planes, const F& f) {
    constexpr int planes_per_test = 4;
    TERCET_UNROLL
    for (int first = 0; first < tile_z; first += planes_per_test) {
      if (planes.first < first + planes_per_test && planes.last >= first) {
        TERCET_UNROLL
        for (int k = first; k < first + planes_per_test; ++k) {
          f(k);
        }
      }
    }
  }
};

template <class ThePass>
struct CollocateTiles {
  using Real = typename ThePass::Real;
  using Shape = typename ThePass::Shape;
  using Degrees = typename ThePass::Degrees;
  using Tables = AxisTables<Real, tile_x, tile_y, tile_z>;
  static constexpr int group = Degrees::last <= 4 ? 4 : Degrees::last < max_degree ? 2 : 1;

  struct Scratch {
    static constexpr int capacity =
        ceil_div(cartesian_count(Degrees::last), warp_width) * warp_width;
    Tables tables[group];
    Real polynomials[group][capacity];
  };

  static constexpr int warps_per_team = 1;
  static constexpr int min_blocks_per_sm = Degrees::last > 4 ? 8 : Shape::stepped ? 16 : 12;
  static constexpr int chunk_size = 1;

  View<const TilePart*> parts;
  View<const LevelRecord*> levels;
  View<const int*> bin_starts;
  View<const Probe*> probes;
  View<const Gaussian*> gaussians;
  PolynomialLayout layout;
  const Real* polynomials;
  Real* boxes;
  Real* partial_sums;
  int coarsening;  ///< Merges this many parts into one, where the partial sums lack room.
  bool accumulate; ///< Adds to what an earlier pass has left.

  KOKKOS_FUNCTION void operator()(Index item, Scratch& scratch) const {
    if (parts(item).number % coarsening != 0) {
      return;
    }
    const TilePart part = parts(item).coarsened(coarsening);
    const LevelRecord& level = levels(part.level);
    const auto stored = [&](int x, int y, int z) {
      return part.number == 0
                 ? boxes + level.box_index<Real>(part.corner[0] + x, part.corner[1] + y,
                                                 part.corner[2] + z)
                 : partial_sums + Index{part.partial + part.number - 1} * tile_size +
                       (z * tile_y + y) * tile_x + x;
    };
    TileValues<Real> tile;
    tile.for_each([&](Lanes<Real>& value, int x, int y, int z) {
      value = accumulate ? load_lanes(stored(x, y, z)) : Lanes<Real>{};
    });

    const Interval x_bins = bins_near_tile(level, 0, part.corner);
    const Interval y_bins = bins_near_tile(level, 1, part.corner);
    const Interval z_bins = bins_near_tile(level, 2, part.corner);
    int skip = part.number; // Batches until this part's next one.
    for (int z = z_bins.first; z <= z_bins.last; ++z) {
      for (int y = y_bins.first; y <= y_bins.last; ++y) {
        const Interval row = gaussians_in_row(level, bin_starts.data(), x_bins, y, z);
        const int batches = ceil_div(row.size(), warp_width);
        for (; skip < batches; skip += part.count) {
          gather_batch(level, part.corner, row.first + skip * warp_width, row.last, scratch, tile);
        }
        skip -= batches;
      }
    }

    tile.for_each([&](Lanes<Real>& value, int x, int y, int z) {
      store_lanes<Real>(stored(x, y, z), value);
    });
  }

  /// Each lane tests one candidate; then the whole warp adds those that passed.
  KOKKOS_FORCEINLINE_FUNCTION void gather_batch(const LevelRecord& level, const Int3& corner,
                                                int first, int last, Scratch& scratch,
                                                TileValues<Real>& tile) const {
    const Gaussian* batch = gaussians.data() + first;
    const int mine = Warp::lane();
    Index my_offset = 0;
    int my_degree = 0;
    bool wanted = first + mine <= last && may_touch(probes.data()[first + mine], level, corner);
    if (wanted) {
      wanted = ThePass::serves(batch[mine], layout.extra);
      my_offset = layout.offset(batch[mine].degree, batch[mine].slot);
      my_degree = batch[mine].degree + layout.extra;
      prefetch_l1(&batch[mine]);
      prefetch_l1(polynomials + my_offset);
    }
    for (Warp::Votes hits = Warp::ballot(wanted); hits != 0;) {
      add_group(batch, hits, my_offset, my_degree, level, corner, scratch, tile);
    }
  }

  /// Adds the next `group` hits to the tile and clears their bits. Their loads and exponentials are
  /// issued together, so that each hides the others' latency. If fewer remain, the first is loaded
  /// again to keep the loops free of branches, but it is added only once.
  KOKKOS_FORCEINLINE_FUNCTION void add_group(const Gaussian* batch, Warp::Votes& hits,
                                             Index my_offset, int my_degree,
                                             const LevelRecord& level, const Int3& corner,
                                             Scratch& scratch, TileValues<Real>& tile) const {
    const Window window{corner, {{0, tile_x - 1}, {0, tile_y - 1}, {0, tile_z - 1}}};
    constexpr int turns = ceil_div(Scratch::capacity, warp_width);
    Real coefficients[group][turns];
    int lanes[group];
    Warp::Votes ahead = hits;
    TERCET_UNROLL
    for (int g = 0; g < group; ++g, ahead &= ahead - 1) {
      lanes[g] = Warp::first(ahead != 0 ? ahead : hits);
      const Real* polynomial = polynomials + Warp::shuffle(my_offset, lanes[g]);
      const int count = cartesian_count(Warp::shuffle(my_degree, lanes[g]));
      TERCET_UNROLL
      for (int t = 0; t < turns; ++t) {
        const int i = t * warp_width + Warp::lane();
        coefficients[g][t] = i < count ? polynomial[i] : 0;
      }
    }
    Warp::sync();
    TERCET_UNROLL
    for (int g = 0; g < group; ++g) {
      Shape::tabulate(batch[lanes[g]], level, window, scratch.tables[g]);
    }
    TERCET_UNROLL
    for (int g = 0; g < group; ++g) {
      TERCET_UNROLL
      for (int t = 0; t < turns; ++t) {
        scratch.polynomials[g][t * warp_width + Warp::lane()] = coefficients[g][t];
      }
    }
    Warp::sync();
    TERCET_NO_UNROLL
    for (int g = 0; g < group && hits != 0; ++g, hits &= hits - 1) {
      const int lane = Warp::first(hits);
      const int degree = Warp::shuffle(my_degree, lane);
      const Shape shape(batch[lane], level, window);
      Degrees::dispatch(degree, [&](auto fixed) {
        collocate_register_block<decltype(fixed)::value, TileValues<Real>::rows>(
            shape, scratch.tables[g], degree, scratch.polynomials[g], {0, 0}, tile);
      });
    }
  }
};

/// Adds the later parts of each split tile to its first.
template <class Real>
struct MergeTiles {
  View<const TilePart*> tiles;
  View<const LevelRecord*> levels;
  Real* boxes;
  const Real* partial_sums;
  int coarsening;

  static constexpr int items_per_tile = tile_size / lane_count<Real>;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const TilePart tile = tiles(item / items_per_tile).coarsened(coarsening);
    const int point = static_cast<int>(item % items_per_tile) * lane_count<Real>;
    const LevelRecord& level = levels(tile.level);
    Real* target = boxes + level.box_index<Real>(tile.corner[0] + point % tile_x,
                                                 tile.corner[1] + point / tile_x % tile_y,
                                                 tile.corner[2] + point / (tile_x * tile_y));
    Lanes<Real> sum = load_lanes(target);
    for (Index partial = tile.partial; partial < tile.partial + tile.count - 1; ++partial) {
      sum += load_lanes(partial_sums + partial * tile_size + point);
    }
    store_lanes<Real>(target, sum);
  }
};

} // namespace tercet::grid::detail
