// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The GPU's schedule of collocate; collocate.cpp has the method and the terms.
//
// A warp owns a tile of 8 x 16 x 8 points, and keeps it in registers from the first Gaussian to the
// last. The plan has listed the Gaussians that may touch it, by class. The warp takes them in
// batches: two lanes prepare the tables of each Gaussian, and then the whole warp adds one after
// the other, skipping the slabs that it misses. So a pass writes each point once, without atomics,
// and the result repeats bit for bit.
//
// On a coarse level there are few tiles with very many Gaussians. Such a tile is split: several
// warps share its batches, each writes a partial sum, and MergeTiles adds these up in a fixed
// order.

#include "collocate/gpu_tile_tables.hpp"
#include "collocate/horner.hpp"
#include "plan/plan_data.hpp"

namespace tercet::grid::detail {

template <class ThePass>
struct CollocateTiles {
  using Real = typename ThePass::Real;
  using Degrees = typename ThePass::Degrees;
  using Tables = TileTables<typename ThePass::Shape>;
  using Tile = Real[tile_rows][tile_z];
  static constexpr int lanes_per_gaussian = warp_width / batch_size;

  /// The distance between polynomials in scratch memory: an odd multiple of 16 bytes, against bank
  /// conflicts. The longest polynomials are not copied there.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int pitch(int degree) {
    constexpr int unit = 16 / sizeof(Real);
    return degree == max_degree ? unit : (ceil_div(cartesian_count(degree), unit) | 1) * unit;
  }

  struct Scratch {
    Tables tables[batch_size];
    alignas(16) Real polynomials[batch_size * pitch(Degrees::last)];
  };

  static constexpr int warps_per_team = 1;
  static constexpr int min_blocks_per_sm = Degrees::last <= 4 ? 12 : 8;
  static constexpr int chunk_size = 1;

  const TilePart* parts;
  const LevelRecord* levels;
  const Index* list_starts;
  const int* listed;
  const Gaussian* gaussians;
  Classes classes;
  Interval served;
  PolynomialLayout layout;
  const Real* polynomials;
  Real* boxes;
  Real* partial_sums;
  bool accumulate; ///< Adds to what an earlier pass has left.

  KOKKOS_FUNCTION void operator()(Index item, Scratch& scratch) const {
    const TilePart part = parts[item];
    const LevelRecord& level = levels[part.level];
    const Index* starts = list_starts + Index{part.region} * classes.count;
    Tile tile{};
    bool is_zero = true;
    int skip = part.number; // Batches until this part's next one.
    for (int c = served.first; c <= served.last; ++c) {
      const int* list = listed + starts[c];
      const auto count = static_cast<int>(starts[c + 1] - starts[c]);
      const int degree = classes.degree[c] + layout.extra;
      const Real* of_class = polynomials + layout.first[classes.degree[c]];
      const auto entry = [&](int batch) {
        const int i = batch * batch_size + (Warp::lane() & (batch_size - 1));
        return i < count ? list[i] : -1;
      };
      Degrees::dispatch(degree, [&](auto fixed) {
        for (int next = entry(skip); skip * batch_size < count;) {
          const int mine = next;
          is_zero = false;
          skip += part.count;
          next = entry(skip);
          add_batch<decltype(fixed)::value>(mine, next, degree, of_class, level, part.corner,
                                            scratch, tile);
        }
      });
      skip -= ceil_div(count, batch_size);
    }
    if (!(accumulate && is_zero)) {
      store(tile, parts[item], level);
    }
  }

private:
  /// `mine` is the Gaussian that this lane helps to prepare, or -1, and `next` the one after.
  template <int Degree>
  KOKKOS_FORCEINLINE_FUNCTION void
  add_batch(int mine, int next, int run_time_degree, const Real* of_class, const LevelRecord& level,
            const Int3& corner, Scratch& scratch, Tile& tile) const {
    const int place = Warp::lane() & (batch_size - 1);
    const auto helper = static_cast<int>(static_cast<unsigned>(Warp::lane()) / batch_size);
    const int degree = known_degree<Degree>(run_time_degree);
    const Gaussian& gaussian = gaussians[Kokkos::max(mine, 0)];
    const int slot = mine < 0 ? 0 : gaussian.slot;
    const Int3 steps{corner[0] - gaussian.centre[0], corner[1] - gaussian.centre[1],
                     corner[2] - gaussian.centre[2]};

    // The loads come first, so that they are on their way while the tables are prepared.
    constexpr int count = cartesian_count(Degree);
    constexpr int turns = ceil_div(count, lanes_per_gaussian);
    Real coefficients[turns + 1];
    TERCET_GPU_UNROLL
    for (int t = 0; t < turns; ++t) {
      coefficients[t] =
          of_class[Index{slot} * count + Kokkos::min(t * lanes_per_gaussian + helper, count - 1)];
    }
    // Bit batch_size * r + i says that Gaussian i may touch slab r.
    std::uint64_t slabs = 0;
    TERCET_UNROLL
    for (int r = 0; r < tile_rows; r += lanes_per_gaussian) {
      const bool touches = mine >= 0 && r + helper < tile_rows &&
                           Tables::may_touch_slab(gaussian, level, steps, r + helper);
      slabs |= std::uint64_t{Warp::ballot(touches)} << (batch_size * r);
    }
    Warp::sync();
    if (helper < 2 && mine >= 0) {
      scratch.tables[place].prepare(gaussian, level, steps, helper);
    }
    TERCET_GPU_UNROLL
    for (int t = 0; t < turns; ++t) {
      if (const int i = t * lanes_per_gaussian + helper; i < count) {
        scratch.polynomials[place * pitch(Degree) + i] = coefficients[t];
      }
    }
    prefetch_l1(&gaussians[Kokkos::max(next, 0)]);
    Warp::sync();

    constexpr std::uint64_t all_slabs = 0x0001000100010001;
    static_assert(batch_size == 16);
    TERCET_NO_UNROLL
    for (int i = 0; i < batch_size; ++i, slabs >>= 1) {
      if ((slabs & all_slabs) == 0) {
        continue;
      }
      const Real* polynomial =
          Degree == any_degree ? of_class + Index{Warp::shuffle(slot, i)} * cartesian_count(degree)
                               : &scratch.polynomials[i * pitch(Degree)];
      add_gaussian<Degree>(scratch.tables[i], level, degree, polynomial, slabs, tile);
    }
  }

  template <int Degree>
  KOKKOS_FORCEINLINE_FUNCTION static void
  add_gaussian(const Tables& tables, const LevelRecord& level, int degree, const Real* polynomial,
               std::uint64_t slabs, Tile& tile) {
    typename Tables::Columns columns(tables, level);
    const Section<Degree, Real> section(degree, polynomial,
                                        tables.corner[0] + static_cast<Real>(lane_x()));
    const Real y = tables.corner[1] + static_cast<Real>(lane_y());
    Real z[tile_z];
    TERCET_UNROLL
    for (int k = 0; k < tile_z; ++k) {
      z[k] = k == 0 ? tables.corner[2] : z[0] + static_cast<Real>(k);
    }
    TERCET_UNROLL
    for (int r = 0; r < tile_rows; ++r, columns.next()) {
      if ((slabs >> (batch_size * r) & 1U) != 0) {
        const Line<Degree, Real> line = section.line_at(
            degree, r == 0 ? y : y + static_cast<Real>(r * y_lanes), columns.factor(r));
        columns.for_each_point(r, [&](int k, bool covered, Real weight) {
          line.add_at(degree, z[k], weight, covered, tile[r][k]);
        });
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Tile& tile, const TilePart& part,
                                         const LevelRecord& level) const {
    TERCET_UNROLL
    for (int r = 0; r < tile_rows; ++r) {
      const int y = lane_y() + r * y_lanes;
      Real* column = part.number == 0
                         ? boxes + level.box_index(part.corner[0] + lane_x(), part.corner[1] + y,
                                                   part.corner[2])
                         : partial_sums + Index{part.partial + part.number - 1} * tile_size +
                               index_in_bars(lane_x(), y, 0, tile_y, tile_z);
      TERCET_UNROLL
      for (int k = 0; k < tile_z; ++k, column += bar_edge * bar_edge) {
        *column = accumulate ? *column + tile[r][k] : tile[r][k];
      }
    }
  }
};

/// Adds the later parts of each split tile to its first. An item is a point.
template <class Real>
struct MergeTiles {
  const TilePart* tiles;
  const LevelRecord* levels;
  Real* boxes;
  const Real* partial_sums;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const TilePart tile = tiles[item / tile_size];
    const auto point = static_cast<int>(item % tile_size);
    constexpr int bar_size = bar_edge * bar_edge * tile_z;
    const int bar = point / bar_size;
    Real& target =
        boxes[levels[tile.level].box_index(tile.corner[0] + bar / (tile_y / bar_edge) * bar_edge,
                                           tile.corner[1] + bar % (tile_y / bar_edge) * bar_edge,
                                           tile.corner[2]) +
              point % bar_size];
    const Real* partial = partial_sums + Index{tile.partial} * tile_size + point;
    Real sum = target;
    for (int part = 1; part < tile.count; ++part, partial += tile_size) {
      sum += *partial;
    }
    target = sum;
  }
};

} // namespace tercet::grid::detail
