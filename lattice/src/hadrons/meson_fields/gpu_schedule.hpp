// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "hadrons/meson_fields/piece_product.hpp"

namespace tercet::lattice::detail {

/// A warp stages one component of eight sites, and each thread adds to its own register block.
template <int Spins>
struct WarpProduct : PieceProduct {
  static constexpr int warps_per_team = 4;
  static constexpr int min_blocks_per_sm = 3;
  static constexpr int chunk_size = 1;
  static constexpr int stage_sites = 8;
  /// The threads form a grid of so many rows and eight columns, each with every such vector.
  static constexpr int thread_rows = ceil_div(warp_width, stage_sites);
  static constexpr int rows = group_size / thread_rows;
  static constexpr int columns = group_size / stage_sites;

  struct alignas(16) Number {
    Pair<double> value;
  };

  struct Scratch {
    Number sides[2][stage_sites][group_size + Processor::bank_padding];
  };

  /// Stages a component of this thread's site, for its rows.
  template <bool WithFactor>
  struct Stage {
    const VectorGroup& vectors;
    SitePack site;
    int component;
    Pair<double> factor;
    Number* staged;

    template <class Storage>
    KOKKOS_FORCEINLINE_FUNCTION void run() const {
      Pair<double> values[rows] = {};
      TERCET_UNROLL
      for (int r = 0; r < rows; ++r) {
        if (const int i = Warp::lane() / stage_sites + r * thread_rows;
            i < vectors.size() && site.count > 0) {
          values[r] = load_component<Storage>(vectors[i], site.parity, site.cb, component);
        }
      }
      TERCET_UNROLL
      for (int r = 0; r < rows; ++r) {
        staged[Warp::lane() / stage_sites + r * thread_rows] = {WithFactor ? factor * values[r]
                                                                           : values[r]};
      }
    }
  };

  KOKKOS_FUNCTION void operator()(Index item, Scratch& scratch) const {
    const Piece piece = piece_of(item);
    const int row = Warp::lane() / stage_sites;
    const int column = Warp::lane() % stage_sites;
    Sum sums[rows][columns] = {};
    for (int parity = 0; parity < 2; ++parity) {
      for (Index cb = piece.first_cb + column; cb - column < piece.end_cb; cb += stage_sites) {
        const SitePack site{parity, cb, cb < piece.end_cb ? 1 : 0};
        const Sum in_lanes = phase_of(piece, site);
        const Pair<double> phase{lane_of(in_lanes.re, 0), lane_of(in_lanes.im, 0)};
        TERCET_NO_UNROLL
        for (int c = 0; c < 3 * Spins; ++c) {
          with_storage(left.format().precision,
                       Stage<false>{left, site, c, {}, scratch.sides[0][column]});
          with_storage(right.format().precision,
                       Stage<true>{right, site, gamma.source_of(c), phase * gamma.factors[c / 3],
                                   scratch.sides[1][column]});
          Warp::sync();
          add_products(
              sums, stage_sites,
              [&](int i, int k) {
                return Number(scratch.sides[0][k][row + i * thread_rows]).value;
              },
              [&](int j, int k) {
                return Number(scratch.sides[1][k][column + j * stage_sites]).value;
              });
          Warp::sync();
        }
      }
    }
    TERCET_UNROLL
    for (int ij = 0; ij < rows * columns; ++ij) {
      store_sum(item, row + ij / columns * thread_rows, column + ij % columns * stage_sites,
                sums[ij / columns][ij % columns]);
    }
  }
};

} // namespace tercet::lattice::detail
