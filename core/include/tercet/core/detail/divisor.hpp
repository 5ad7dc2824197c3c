// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace tercet::detail {

/// Divides numbers below 2^31 by one that is known only at run time, with a product and a shift
/// (Granlund and Montgomery, 1994). A GPU takes some twenty instructions for a real division.
class Divisor {
public:
  /// The divisor is from 1 to 2^31.
  explicit Divisor(std::uint32_t divisor = 1) : divisor_(divisor) {
    while ((std::uint64_t{1} << shift_) < divisor) {
      ++shift_;
    }
    multiplier_ = static_cast<std::uint32_t>((std::uint64_t{1} << (31 + shift_)) / divisor + 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t value() const { return divisor_; }

  KOKKOS_FORCEINLINE_FUNCTION friend std::uint32_t operator/(std::uint32_t n, const Divisor& d) {
    return static_cast<std::uint32_t>(std::uint64_t{2 * n} * d.multiplier_ >> 32U) >> d.shift_;
  }

  KOKKOS_FORCEINLINE_FUNCTION friend std::uint32_t operator%(std::uint32_t n, const Divisor& d) {
    return n - n / d * d.divisor_;
  }

private:
  std::uint32_t divisor_;
  std::uint32_t shift_ = 0;
  std::uint32_t multiplier_;
};

} // namespace tercet::detail
