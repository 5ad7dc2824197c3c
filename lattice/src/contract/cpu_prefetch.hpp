// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// Prefetches a later pack of a four-spin field, in twelve steps. A CPU has room for only so many
/// outstanding loads. If all prefetches come in one burst, as `load` issues them, most wait for
/// each other; spread through the arithmetic, they keep memory busy all the time. It does nothing
/// for fixed point, which is small enough for a burst, or on a GPU, which has other warps to run.
template <class Real>
class SoftwarePrefetch {
  static constexpr int lanes = lane_count<Real>;

public:
  /// Finds each step's offset from a pack's start. A step covers `share` bytes, which is one
  /// complex component of a pack, and fetches at most its first two cache lines.
  KOKKOS_FORCEINLINE_FUNCTION SoftwarePrefetch(const Blocks& field, int spins)
      : active_(lanes > 1 && spins == 4 && field.width > 1 &&
                field.precision <= Precision::float32) {
    const int shift = field.width / 4; // log2 of the pairs in a vector
    const Index share = 2 * bytes_per_real(field.precision) * lanes;
    vector_bytes_ = field.width * bytes_per_real(field.precision);
    second_line_ = share > Index{cache_line} ? cache_line : 0;
    for (int i = 0; i < 12 && active_; ++i) {
      offsets_[i] = (i >> shift) * field.stride * vector_bytes_ + (i & ((1 << shift) - 1)) * share +
                    prefetch_distance<lanes>(field);
    }
  }

  /// For `load`.
  KOKKOS_FORCEINLINE_FUNCTION TransferMode mode() const { return {.prefetches = !active_}; }

  /// Where `fetch` starts from.
  KOKKOS_FORCEINLINE_FUNCTION const std::byte* start(const Blocks& field, SitePack sites) const {
    return field.values + (sites.parity * field.odd_vectors + sites.cb) * vector_bytes_;
  }

  /// Prefetches one twelfth of the later pack. A step of 12 or more does nothing.
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const std::byte* start, int step) const {
    if (active_ && step < 12) {
      prefetch_l2(start, offsets_[step]);
      prefetch_l2(start, offsets_[step] + second_line_);
    }
  }

private:
  bool active_;
  Index vector_bytes_;
  std::size_t second_line_;
  std::size_t offsets_[12] = {};
};

} // namespace tercet::lattice::detail
