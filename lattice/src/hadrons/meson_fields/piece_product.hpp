// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Meson fields as a matrix product straight from the fields, with no copy in memory.
//
// The product has few rows and columns, and a very long inner direction. So that direction is cut
// into pieces of an xy plane, and a warp multiplies one piece of up to 24 by 24 vectors. It stages
// a few sites in scratch memory, decoded and with their gamma matrix and phase, and adds their
// products to a register block. On a GPU, each thread owns one block, and a stage is one component
// of eight sites. A CPU's lanes are sites, and its thread takes all blocks in turn for one pack. A
// second kernel adds the pieces of a slice in a fixed order.

#include "blas/site_products.hpp"
#include "field/columns.hpp"
#include "hadrons/meson_fields/product_inputs.hpp"

namespace tercet::lattice::detail {

/// The most vectors of one side that a kernel takes.
inline constexpr int group_size = 24;

using VectorGroup = FieldList<group_size>;

/// sums[i][j] += the sum over k < length of conj(left(i, k)) * right(j, k).
template <int Rows, int Columns, class Left, class Right>
KOKKOS_FORCEINLINE_FUNCTION void add_products(Sum (&sums)[Rows][Columns], int length,
                                              const Left& left, const Right& right) {
  for (int k = 0; k < length; ++k) {
    Sum row[Rows];
    TERCET_UNROLL
    for (int i = 0; i < Rows; ++i) {
      row[i] = left(i, k);
    }
    TERCET_UNROLL
    for (int j = 0; j < Columns; ++j) {
      const Sum factor = right(j, k);
      TERCET_UNROLL
      for (int i = 0; i < Rows; ++i) {
        sums[i][j].add_conjugate_product(row[i], factor);
      }
    }
  }
}

/// How the slices are cut.
struct Pieces {
  Geometry geometry;
  Along along;
  int length; // at most, in sites of one parity

  KOKKOS_FUNCTION Index half_plane() const { return Index{geometry.x} * geometry.y / 2; }
  KOKKOS_FUNCTION Index per_plane() const { return ceil_div<Index>(half_plane(), length); }
  KOKKOS_FUNCTION Index per_slice() const {
    return per_plane() * (along == Along::t ? geometry.z : geometry.t);
  }
};

/// What the two schedules share.
struct PieceProduct {
  VectorGroup left;
  VectorGroup right;
  SparseGamma gamma;
  Phases phases;
  int momentum;
  Pieces pieces;
  int first_slice;
  View<Pair<double>*> partial_sums; // [slice][piece][left][right]

  struct Piece {
    int z;
    int t;
    Index plane_cb; // of its plane's first sites
    Index first_cb;
    Index end_cb;
  };

  KOKKOS_FORCEINLINE_FUNCTION Piece piece_of(Index item) const {
    const auto slice = static_cast<int>(first_slice + item / pieces.per_slice());
    const auto plane = static_cast<int>(item % pieces.per_slice() / pieces.per_plane());
    const int z = pieces.along == Along::t ? plane : slice;
    const int t = pieces.along == Along::t ? slice : plane;
    const Index start = (Index{t} * pieces.geometry.z + z) * pieces.half_plane();
    const Index offset = item % pieces.per_plane() * pieces.length;
    return {z, t, start, start + offset,
            start + Kokkos::min(offset + pieces.length, pieces.half_plane())};
  }

  /// Lanes without a site get 0.
  KOKKOS_FORCEINLINE_FUNCTION Sum phase_of(const Piece& piece, SitePack sites) const {
    double parts[2][lane_count<double>] = {};
    for (int lane = 0; lane < sites.count; ++lane) {
      const Index even = 2 * (sites.cb + lane - piece.plane_cb);
      const Index in_plane =
          even + (sites.parity + even / pieces.geometry.x + piece.z + piece.t) % 2;
      const Pair<double> phase = phases.at(momentum, in_plane, piece.z, piece.t);
      parts[0][lane] = phase.re;
      parts[1][lane] = phase.im;
    }
    return {load_lanes(parts[0]), load_lanes(parts[1])};
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_sum(Index item, int i, int j, const Sum& sum) const {
    partial_sums((item * group_size + i) * group_size + j) = {lane_sum(sum.re), lane_sum(sum.im)};
  }
};

} // namespace tercet::lattice::detail
