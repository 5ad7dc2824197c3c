#pragma once

#include "any_field.hpp"

namespace tercet::lattice::detail {

/// Lets a CPU fetch a later pack of four spins in twelve shares. Spread through a long computation,
/// they keep memory busy; in one burst, as `load` makes it, they wait for each other. Fixed point
/// is small enough for a burst, and a GPU has other warps to run.
template <class Real>
class SpreadReads {
  static constexpr int lanes = lane_count<Real>;

public:
  /// For fields of this precision, width and stride.
  KOKKOS_FORCEINLINE_FUNCTION SpreadReads(const Blocks& field, int spins)
      : active_(lanes > 1 && spins == 4 && field.precision <= Precision::float32) {
    const int shift = field.width / 4; // log2 of the pairs in a vector
    const Index share = 2 * bytes_per_real(field.precision) * lanes;
    vector_bytes_ = field.width * bytes_per_real(field.precision);
    second_line_ = share > Index{cache_line} ? cache_line : 0;
    for (int i = 0; i < 12 && active_; ++i) {
      offsets_[i] = (i >> shift) * field.stride * vector_bytes_ + (i & ((1 << shift) - 1)) * share +
                    read_ahead_bytes<lanes>(field);
    }
  }

  /// For `load`.
  KOKKOS_FORCEINLINE_FUNCTION TransferMode mode() const { return {.reads_ahead = !active_}; }

  /// Where `fetch` starts from.
  KOKKOS_FORCEINLINE_FUNCTION const std::byte* start(const Blocks& field, SitePack sites) const {
    return field.values + (sites.parity * field.odd_vectors + sites.cb) * vector_bytes_;
  }

  /// Takes any number of steps; the first twelve fetch.
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const std::byte* start, int step) const {
    if (active_ && step < 12) {
      read_ahead(start, offsets_[step]);
      read_ahead(start, offsets_[step] + second_line_);
    }
  }

private:
  bool active_;
  Index vector_bytes_;
  std::size_t second_line_;
  std::size_t offsets_[12] = {};
};

} // namespace tercet::lattice::detail
