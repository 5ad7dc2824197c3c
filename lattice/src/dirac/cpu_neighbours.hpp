// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// How a CPU brings the spinors of a pack's neighbours into its SIMD lanes.

#include "dirac/neighbours.hpp"

namespace tercet::lattice::detail {

/// Loads them from a field in QUDA's order. Those that are not consecutive are first copied side by
/// side.
template <class Storage>
[[gnu::noinline]] void load_neighbours(const Blocks& field,
                                       const Neighbours<RealOf<Storage>>& neighbours,
                                       bool prefetches, SpinorLanes<Storage>& values) {
  using Real = RealOf<Storage>;
  using Stored = Vector<Storage, spinor_width<Storage>>;
  constexpr int lanes = lane_count<Real>;
  constexpr int count = 24 / spinor_width<Storage>;
  const int parity = neighbours.parity;
  if (neighbours.are_consecutive) {
    return transfer<Real>(field, parity, neighbours.cb[0], values, {.prefetches = prefetches});
  }
  alignas(cache_line) Stored vectors[count][lanes];
  float norms[lanes];
  for (int lane = 0; lane < lanes; ++lane) {
    const int cb = neighbours.cb[lane];
    const auto* from =
        reinterpret_cast<const Stored*>(field.values) + parity * field.odd_vectors + cb;
    for (int v = 0; v < count; ++v) {
      vectors[v][lane] = from[v * field.stride];
    }
    norms[lane] = is_fixed_point<Storage> ? field.norms[parity * field.odd_norms + cb] : 0;
  }
  Blocks copy = field;
  copy.values = reinterpret_cast<std::byte*>(vectors);
  copy.norms = norms;
  copy.stride = lanes;
  transfer<Real>(copy, 0, 0, values, {.prefetches = false});
}

/// A pack's spinors as they are stored in a tile, without the step of fixed point.
template <class Storage>
struct TileSpinor {
  using Real = RealOf<Storage>;

  const Storage* numbers;

  KOKKOS_FORCEINLINE_FUNCTION Pair<Lanes<Real>> operator[](int i) const {
    return {load_converted<Real, lane_count<Real>>(numbers + 2 * i * field_tile),
            load_converted<Real, lane_count<Real>>(numbers + (2 * i + 1) * field_tile)};
  }
};

/// The same, picked from the lanes of two packs.
template <class Storage>
struct PermutedSpinor {
  using Real = RealOf<Storage>;
  using Lane = std::conditional_t<sizeof(Real) == 8, std::int64_t, std::int32_t>;

  TileSpinor<Storage> packs[2];
  Lanes<Lane> lanes;

  KOKKOS_FORCEINLINE_FUNCTION Pair<Lanes<Real>> operator[](int i) const {
    const Pair<Lanes<Real>> a = packs[0][i];
    const Pair<Lanes<Real>> b = packs[1][i];
    return {permute_lanes(a.re, b.re, lanes), permute_lanes(a.im, b.im, lanes)};
  }
};

/// Where the neighbours lie in any tiled field of one format. Most are a whole pack, which is read
/// in place, and nearly all others lie within two.
template <class Storage>
class TileNeighbours {
  using Real = RealOf<Storage>;
  using Lane = typename PermutedSpinor<Storage>::Lane;
  static constexpr int lanes = lane_count<Real>;

public:
  KOKKOS_FORCEINLINE_FUNCTION void find(const Blocks& format, const Neighbours<Real>& neighbours) {
    int low = neighbours.cb[0];
    int high = low;
    TERCET_NO_UNROLL
    for (const int cb : neighbours.cb) {
      low = cb < low ? cb : low;
      high = cb > high ? cb : high;
    }
    is_whole_ = neighbours.are_consecutive && low % lanes == 0;
    low &= -lanes;
    high &= -lanes;
    starts_[0] = tiled_place(format, 24, neighbours.parity, low, 0);
    starts_[1] = tiled_place(format, 24, neighbours.parity, high, 0);
    int strays = 0;
    TERCET_NO_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      const int cb = neighbours.cb[lane];
      lanes_[lane] = cb < low + lanes ? cb - low : cb - high + lanes;
      strays |= static_cast<int>(cb >= low + lanes) & static_cast<int>(cb < high);
    }
    is_scattered_ = strays != 0;
  }

  /// Calls use(spinor), with a TileSpinor or a PermutedSpinor.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Blocks& field, const Neighbours<Real>& neighbours,
                                        const Use& use) const {
    const auto* numbers = reinterpret_cast<const Storage*>(field.values);
    alignas(cache_line) Storage gathered[24 * field_tile];
    if (is_scattered_) {
      gather(field, neighbours, gathered);
    }
    if (is_whole_ || is_scattered_) {
      use(TileSpinor<Storage>{is_whole_ ? numbers + starts_[0] : gathered});
    } else {
      use(PermutedSpinor<Storage>{{{numbers + starts_[0]}, {numbers + starts_[1]}},
                                  load_lanes(lanes_)});
    }
  }

  /// Starts to fetch a pack's share of the next tile.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_next(const Blocks& field) const {
    constexpr std::size_t pack_bytes = 24 * lanes * sizeof(Storage);
    const Index within = starts_[1] & (field_tile - 1);
    const std::size_t next = (starts_[1] - within + 24 * (field_tile + within)) * sizeof(Storage);
    for (std::size_t byte = 0; byte < pack_bytes; byte += cache_line) {
      prefetch_l2(field.values, next + byte);
    }
  }

private:
  [[gnu::noinline]] static void gather(const Blocks& field, const Neighbours<Real>& neighbours,
                                       Storage* tile) {
    for (int lane = 0; lane < lanes; ++lane) {
      const Storage* site = reinterpret_cast<const Storage*>(field.values) +
                            tiled_place(field, 24, neighbours.parity, neighbours.cb[lane], 0);
      for (int k = 0; k < 24 * field_tile; k += field_tile) {
        tile[k + lane] = site[k];
      }
    }
  }

  bool is_whole_;
  bool is_scattered_;
  Index starts_[2];
  Lane lanes_[lanes];
};

} // namespace tercet::lattice::detail
