// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Arithmetic that keeps its IEEE meaning under -ffast-math, -Ofast and nvcc's --use_fast_math.
// Tercet's libraries are compiled without such flags, but its headers are compiled with the user's.

#include <Kokkos_BitManipulation.hpp>

#include <cstdint>
#include <type_traits>

namespace tercet::detail {

/// Returns a number or a SIMD register as it is, but hides where it came from, so that the
/// optimiser can neither fuse nor reorder across it, nor assume that it is finite.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T opaque(T value) {
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
  // nvcc neither reorders nor assumes. It only fuses, which the functions below rule out.
#elif defined(__CUDA_ARCH__)
  const volatile T stored = value;
  value = stored;
#elif defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(value));
#else
  if constexpr (std::is_integral_v<T>) {
    asm("" : "+r"(value));
  } else {
#if defined(__x86_64__)
    asm("" : "+v"(value));
#elif defined(__aarch64__)
    asm("" : "+w"(value));
#else
    asm("" : "+m"(value));
#endif
  }
#endif
  return value;
}

/// a * b, rounded to double: never part of a fused multiply-add.
KOKKOS_FORCEINLINE_FUNCTION double unfused_multiply(double a, double b) {
#if defined(__CUDA_ARCH__)
  return __dmul_rn(a, b);
#else
  return opaque(a * b);
#endif
}

/// a + b, rounded to double: never fused or reassociated.
KOKKOS_FORCEINLINE_FUNCTION double unfused_add(double a, double b) {
#if defined(__CUDA_ARCH__)
  return __dadd_rn(a, b);
#else
  return opaque(a + b);
#endif
}

/// a / b, never as a product with the reciprocal of b.
KOKKOS_FORCEINLINE_FUNCTION double strict_divide(double a, double b) {
#if defined(__CUDA_ARCH__)
  return __ddiv_rn(a, b);
#else
  // The divisor seems to depend on the dividend, so no two divisions can share a reciprocal.
  auto divisor = Kokkos::bit_cast<std::uint64_t>(b);
#if defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(divisor) : "v"(a));
#else
  asm("" : "+r"(divisor) : "r"(Kokkos::bit_cast<std::uint64_t>(a)));
#endif
  return opaque(opaque(a) / Kokkos::bit_cast<double>(divisor));
#endif
}

/// a / b in float, never by an approximate reciprocal. A quotient of floats that is rounded to
/// double first still rounds to the nearest float.
KOKKOS_FORCEINLINE_FUNCTION float strict_divide(float a, float b) {
#if defined(__CUDA_ARCH__)
  return __fdiv_rn(a, b);
#else
  return opaque(static_cast<float>(strict_divide(double{a}, double{b})));
#endif
}

/// The bits of |x|. They order as the magnitudes do, with every NaN above infinity.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t magnitude_bits(double x) {
  return opaque(Kokkos::bit_cast<std::uint64_t>(x)) & ~(std::uint64_t{1} << 63U);
}

/// The magnitude_bits of infinity.
inline constexpr std::uint64_t infinity_bits = 0x7ff0000000000000;

// The libraries use the next two in place of std::isfinite and std::isnan. In a build without
// optimisation, the linker could otherwise pick the copy that a user's file has reduced to a
// constant.

/// Whether x is neither infinite nor NaN.
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(double x) {
  return magnitude_bits(x) < infinity_bits;
}

/// Whether x is NaN.
KOKKOS_FORCEINLINE_FUNCTION bool is_nan(double x) {
  return magnitude_bits(x) > infinity_bits;
}

/// Whether |x| <= |limit|, which is false if x is NaN.
KOKKOS_FORCEINLINE_FUNCTION bool is_within(double x, double limit) {
  return magnitude_bits(x) <= magnitude_bits(limit);
}

} // namespace tercet::detail
