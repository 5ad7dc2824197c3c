// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Conversions between number types, lane by lane.

#include <tercet/core/detail/arch/simd.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tercet::detail {

#if !defined(TERCET_GPU_SCHEDULES)

/// Converts each lane. The values go by reference, since they may be longer than a register.
template <class To, int N, class V>
KOKKOS_FORCEINLINE_FUNCTION void convert_lanes(const V& from, Lanes<To, N>& to) {
  constexpr std::size_t from_bytes = sizeof(V) / N;
  // g++ vectorises a conversion only if it at most doubles or halves the size.
  if constexpr (N == 1) {
    to = static_cast<To>(from);
#if defined(__AVX512F__)
  } else if constexpr (std::is_same_v<V, Lanes<float, 8>> && std::is_same_v<To, double>) {
    asm("vcvtps2pd %1, %0" : "=v"(to) : "vm"(from)); // g++ 12 takes four instructions
#endif
#if defined(__AVX2__)
  } else if constexpr (from_bytes == 2 && std::is_same_v<To, std::int32_t> && N >= 8 &&
                       N <= lane_count<float>) {
    asm("vpmovsxwd %1, %0" : "=v"(to) : "vm"(from)); // likewise
#endif
  } else if constexpr (from_bytes * sizeof(To) == 4 ||
                       (from_bytes == 2 && std::is_same_v<To, float>)) {
    using Between = std::conditional_t<from_bytes == 2, std::int32_t, std::int16_t>;
    Lanes<Between, N> between;
    convert_lanes<Between, N>(from, between);
    convert_lanes<To, N>(between, to);
  } else {
    to = __builtin_convertvector(from, Lanes<To, N>);
  }
}

#else

template <class To, int N, class V>
KOKKOS_FORCEINLINE_FUNCTION void convert_lanes(const V& from, Lanes<To, N>& to) {
  to = static_cast<To>(from);
}

#endif

/// N consecutive numbers, converted to To.
template <class To, int N, class From>
KOKKOS_FORCEINLINE_FUNCTION Lanes<To, N> load_converted(const From* from) {
  if constexpr (N == 1) {
    return static_cast<To>(*from);
  } else {
    Lanes<From, N> stored;
    std::memcpy(&stored, from, sizeof(stored));
    Lanes<To, N> result;
    convert_lanes<To, N>(stored, result);
    return result;
  }
}

/// Converts N lanes and stores them as N consecutive numbers.
template <int N, class To, class V>
KOKKOS_FORCEINLINE_FUNCTION void store_converted(To* to, const V& pack) {
  if constexpr (N == 1) {
    *to = static_cast<To>(pack);
  } else {
    Lanes<To, N> stored;
    convert_lanes<To, N>(pack, stored);
    std::memcpy(to, &stored, sizeof(stored));
  }
}

/// The nearest integer, ties to even, for |x| < 2^22. Adding 1.5 * 2^23 leaves it in the low bits,
/// which is faster than a conversion. The addition never fuses with the product that made x.
template <int N>
KOKKOS_FORCEINLINE_FUNCTION Lanes<std::int32_t, N> round_to_integer(Lanes<float, N> x) {
#if defined(__CUDA_ARCH__)
  return __float_as_int(__fadd_rn(x, 0x1.8p23F)) - 0x4b400000;
#else
  const auto bits = Kokkos::bit_cast<Lanes<std::uint32_t, N>>(opaque(x) + 0x1.8p23F);
  return Kokkos::bit_cast<Lanes<std::int32_t, N>>(bits - 0x4b400000U);
#endif
}

/// The inverse, for |n| < 2^22. NVIDIA's GPUs add several times as fast as they convert short
/// integers.
KOKKOS_FORCEINLINE_FUNCTION float from_small_integer(std::int32_t n) {
#if defined(__CUDA_ARCH__)
  return __fadd_rn(__int_as_float(n + 0x4b400000), -0x1.8p23F);
#else
  return static_cast<float>(n);
#endif
}

/// The same for the j-th of the signed 8- or 16-bit integers in a word, from its low end. The
/// integer, made positive, replaces the low bytes of 2^23.
template <class Small>
KOKKOS_FORCEINLINE_FUNCTION float from_part_of_word(std::uint32_t word, unsigned j) {
  constexpr unsigned bits = 8 * sizeof(Small);
  const std::uint32_t positive = word ^ (bits == 8 ? 0x80808080U : 0x80008000U);
#if defined(__CUDA_ARCH__)
  const std::uint32_t joined =
      __byte_perm(positive, 0x4b000000U, bits == 8 ? 0x7650 + j : 0x7610 + 0x22 * j);
#else
  const std::uint32_t joined = (positive >> (bits * j) & ((1U << bits) - 1)) | 0x4b000000U;
#endif
  return Kokkos::bit_cast<float>(joined) - (0x1p23F + (1U << (bits - 1)));
}

/// a[j] + sign * b[k], for the signed 16-bit integers in two words. NVIDIA's GPUs pick, scale and
/// add such a part in one instruction.
KOKKOS_FORCEINLINE_FUNCTION float sum_of_parts(std::uint32_t a, unsigned j, int sign,
                                               std::uint32_t b, unsigned k) {
#if defined(__CUDA_ARCH__)
  const int first = __dp2a_lo(static_cast<int>(a), 1 << (8 * j), 0x4b400000);
  return __fadd_rn(__int_as_float(__dp2a_lo(static_cast<int>(b), (sign & 0xff) << (8 * k), first)),
                   -0x1.8p23F);
#else
  return static_cast<float>(static_cast<std::int16_t>(a >> (16 * j)) +
                            sign * static_cast<std::int16_t>(b >> (16 * k)));
#endif
}

} // namespace tercet::detail
