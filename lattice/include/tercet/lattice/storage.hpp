// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/error.hpp>
#include <tercet/core/types.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// Declared for the using-directive below.
namespace tercet::detail {} // namespace tercet::detail

namespace tercet::lattice {

/// 16-bit fixed point (not IEEE half): integers in [-32767, 32767] and one float norm per site.
using Half = std::int16_t;

/// 8-bit fixed point: integers in [-127, 127] and one float norm per site.
using Quarter = std::int8_t;

/// The storage types as values, for a choice at run time.
enum class Precision { float64, float32, half, quarter };

/// How a number becomes fixed point.
enum class Rounding {
  nearest, ///< Ties go to even.
  truncate ///< Towards zero, as in QUDA 0.7: twice the error, and biased.
};

/// The types that a field can be stored in: `double`, `float`, `Half` and `Quarter`.
template <class T>
concept SpinorStorage = std::is_same_v<T, double> || std::is_same_v<T, float> ||
    std::is_same_v<T, Half> || std::is_same_v<T, Quarter>;

/// The type that kernels compute in for a storage type: double for double, otherwise float.
template <class Storage>
using RealOf = std::conditional_t<std::is_same_v<const Storage, const double>, double, float>;

/// The Precision of a storage type.
template <SpinorStorage Storage>
inline constexpr Precision precision_of = sizeof(Storage) == 8   ? Precision::float64
                                          : sizeof(Storage) == 4 ? Precision::float32
                                          : sizeof(Storage) == 2 ? Precision::half
                                                                 : Precision::quarter;

namespace detail {

using namespace tercet::detail;

template <class Storage>
inline constexpr bool is_fixed_point = std::is_integral_v<Storage>;

KOKKOS_INLINE_FUNCTION constexpr int bytes_per_real(Precision precision) {
  return 8 >> static_cast<int>(precision);
}

/// At most 16 bytes, the widest load of a GPU thread. The six reals of one spin go in pairs.
KOKKOS_INLINE_FUNCTION constexpr int default_vector_width(std::size_t bytes_per_real, int spins) {
  return spins == 1 || bytes_per_real == 8 ? 2 : bytes_per_real == 4 ? 4 : 8;
}

/// Where a field's numbers are, for kernels. The pointers lead into Views that the field keeps.
struct Blocks {
  std::byte* values = nullptr;
  float* norms = nullptr; // null unless in fixed point
  Index stride = 0;       // in vectors
  Index odd_vectors = 0;  // where the odd block starts; 0 in a field of one parity
  Index odd_norms = 0;
  Precision precision = Precision::float64;
  int width = 2;
  bool norm_is_step = false; // a norm holds m / Q in place of m

  friend bool operator==(const Blocks&, const Blocks&) = default;
};

} // namespace detail
} // namespace tercet::lattice
