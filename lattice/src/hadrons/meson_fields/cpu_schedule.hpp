// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "hadrons/meson_fields/piece_product.hpp"

namespace tercet::lattice::detail {

/// A thread stages one pack, and adds it to all register blocks in turn.
template <int Spins>
struct LaneProduct : PieceProduct {
  static constexpr int chunk_size = 1;
  static constexpr int lanes = lane_count<double>;
  static constexpr int rows = Processor::vector_registers >= 32 ? 3 : 2;
  static constexpr int columns = Processor::vector_registers >= 32 ? 4 : 2;
  using Values = SiteValues<double, Spins>;

  struct Scratch {
    Values left[group_size];
    Values right[group_size];
    Sum blocks[group_size / rows][group_size / columns][rows][columns];
  };

  void operator()(Index item, Scratch& scratch) const {
    const Piece piece = piece_of(item);
    std::memset(&scratch, 0, sizeof(scratch));
    for (int parity = 0; parity < 2; ++parity) {
      for (Index cb = piece.first_cb; cb < piece.end_cb; cb += lanes) {
        stage(piece, {parity, cb, static_cast<int>(std::min<Index>(lanes, piece.end_cb - cb))},
              scratch);
        for (int i = 0; i < left.size(); i += rows) {
          for (int j = 0; j < right.size(); j += columns) {
            add_block(scratch.blocks[i / rows][j / columns], scratch.left + i, scratch.right + j);
          }
        }
      }
    }
    for (int i = 0; i < left.size(); ++i) {
      for (int j = 0; j < right.size(); ++j) {
        store_sum(item, i, j, scratch.blocks[i / rows][j / columns][i % rows][j % columns]);
      }
    }
  }

  void stage(const Piece& piece, SitePack sites, Scratch& scratch) const {
    for (int i = 0; i < left.size(); ++i) {
      load(left[i], sites, scratch.left[i]);
    }
    const Sum phase = phase_of(piece, sites);
    Sum factors[Spins] = {};
    for (int spin = 0; spin < Spins; ++spin) {
      factors[spin].add_product(gamma.factors[spin], phase);
    }
    for (int j = 0; j < right.size(); ++j) {
      Values values;
      load(right[j], sites, values);
      for (int c = 0; c < 3 * Spins; ++c) {
        scratch.right[j].set(c, factors[c / 3] * values[gamma.source_of(c)]);
      }
    }
  }

  [[gnu::noinline]] static void add_block(Sum (&block)[rows][columns], const Values* a,
                                          const Values* b) {
    Sum sums[rows][columns];
    const auto copy = [](const auto& from, auto& to) TERCET_INLINE_LAMBDA {
      TERCET_UNROLL
      for (int i = 0; i < rows; ++i) {
        TERCET_UNROLL
        for (int j = 0; j < columns; ++j) {
          to[i][j] = {from[i][j].re, from[i][j].im};
        }
      }
    };
    copy(block, sums);
    add_products(
        sums, 3 * Spins, [&](int i, int k) TERCET_INLINE_LAMBDA { return a[i][k]; },
        [&](int j, int k) TERCET_INLINE_LAMBDA { return b[j][k]; });
    copy(sums, block);
  }
};

} // namespace tercet::lattice::detail
