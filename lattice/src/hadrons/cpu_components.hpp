// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/arch/warp.hpp>

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// A CPU's access to component i = 3 * spin + colour of a full pack of sites, in any field with the
/// layout of `like`: double or float, in the default vectors of 16 bytes.
template <class Storage>
class PackComponent {
  static constexpr int lanes = lane_count<double>;
  static constexpr unsigned per_vector = 8 / sizeof(Storage);
  static constexpr std::size_t pack_bytes = 16 * lanes;

  /// Of vectors with two components each, the real parts of one and then its imaginary parts.
  template <int Second>
  struct Parts {
    KOKKOS_FUNCTION static constexpr int at(int lane) {
      return lane % lanes * 4 + 2 * Second + lane / lanes;
    }
  };

public:
  /// Whether two fields of one precision have such a layout, and the same.
  static bool serves(const Blocks& a, const Blocks& b) {
    return a.precision <= Precision::float32 && a.width * bytes_per_real(a.precision) == 16 &&
           a.width == b.width && a.stride == b.stride && a.odd_vectors == b.odd_vectors;
  }

  KOKKOS_FORCEINLINE_FUNCTION PackComponent(const Blocks& like, SitePack sites, unsigned i)
      : offset_(16 * (sites.parity * like.odd_vectors + i / per_vector * like.stride + sites.cb)),
        second_(i % per_vector) {}

  KOKKOS_FORCEINLINE_FUNCTION Pair<Lanes<double>> load(const Blocks& field) const {
    const auto* numbers = reinterpret_cast<const Storage*>(field.values + offset_);
    Lanes<Storage> packs[] = {load_lanes(numbers), load_lanes(numbers + lane_count<Storage>)};
    if constexpr (per_vector == 1) {
      unzip<lanes>(packs);
      return {packs[0], packs[1]};
    } else {
      constexpr std::make_integer_sequence<int, 2 * lanes> all;
      const Lanes<Storage> parts = second_ == 0 ? pick_lanes<Parts<0>>(packs[0], packs[1], all)
                                                : pick_lanes<Parts<1>>(packs[0], packs[1], all);
      const auto* reals = reinterpret_cast<const Storage*>(&parts);
      return {load_converted<double, lanes>(reals), load_converted<double, lanes>(reals + lanes)};
    }
  }

  /// Starts to bring this component's share of a pack, `later` packs on, into the nearest cache.
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Blocks& field, std::size_t later) const {
    constexpr std::size_t share = pack_bytes / per_vector;
    for (std::size_t byte = 0; byte < share; byte += cache_line) {
      prefetch_l1(field.values, offset_ + later * pack_bytes + second_ * share + byte);
    }
  }

private:
  Index offset_;
  unsigned second_;
};

} // namespace tercet::lattice::detail
