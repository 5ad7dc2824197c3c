// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace tercet::detail {

/// Element `index` of the SplitMix64 sequence `seed` (Steele, Lea and Flood, 2014). It has no
/// state, so every backend and thread count draws the same numbers.
KOKKOS_INLINE_FUNCTION std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = seed * 0xd1342543de82ef95ULL + (index + 1) * 0x9e3779b97f4a7c15ULL;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111ebULL;
  return z ^ (z >> 31U);
}

/// Uniform in [0, 1).
KOKKOS_INLINE_FUNCTION double random_unit(std::uint64_t seed, std::uint64_t index) {
  return static_cast<double>(random_bits(seed, index) >> 11U) * 0x1p-53;
}

/// Walks through one sequence, for host code.
class RandomStream {
public:
  explicit RandomStream(std::uint64_t seed) : seed_(seed) {}

  /// Uniform in [low, high).
  double real(double low, double high) { return low + (high - low) * random_unit(seed_, next_++); }

  /// Uniform in [low, high].
  int integer(int low, int high) {
    const auto count = static_cast<std::uint64_t>(std::int64_t{high} - low + 1);
    return static_cast<int>(low + static_cast<std::int64_t>(random_bits(seed_, next_++) % count));
  }

private:
  std::uint64_t seed_;
  std::uint64_t next_ = 0;
};

} // namespace tercet::detail
