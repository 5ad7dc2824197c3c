// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Lanes<T> holds the values that one thread works on at once: a SIMD register on a CPU, and a
// single number on a GPU. Arithmetic, comparisons and `mask ? a : b` read the same for both, so a
// formula is written once. Lanes<T, N> has a chosen number of lanes, so that types of different
// size can stay side by side; on a GPU, N is always 1. `a - Lanes<T>{}` copies the scalar a into
// every lane: the compiler drops a subtraction of zero, but must keep an addition, which would turn
// -0 into +0.

#include <tercet/core/detail/arch/compiler.hpp>
#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/detail/launch.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace tercet::detail {

/// The lanes of type T that fill a register.
template <class T>
inline constexpr int lane_count = Processor::has_simd ? Processor::vector_bytes / sizeof(T) : 1;

template <class T, int N>
struct VectorOf;

template <class T>
struct VectorOf<T, 1> {
  using Aligned = T;
};

template <class T, int N = lane_count<T>>
using Lanes = typename VectorOf<T, N>::Aligned;

#if defined(TERCET_GPU_SCHEDULES)

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T lane_of(T value, int /*lane*/) {
  return value;
}

template <class T, class F>
KOKKOS_FORCEINLINE_FUNCTION T make_lanes(const F& value_of_lane) {
  return value_of_lane(0);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_lanes(const T* from) {
  return *from;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_lanes(T* to, T value) {
  *to = value;
}

#else

template <class T, int N>
struct VectorOf {
  using Aligned [[gnu::vector_size(N * sizeof(T))]] = T;
  using Unaligned [[gnu::vector_size(N * sizeof(T)), gnu::aligned(alignof(T))]] = T;
};

template <class V>
KOKKOS_FORCEINLINE_FUNCTION auto lane_of(V value, int lane) {
  return value[lane];
}

/// Lane i holds value_of_lane(i).
template <class T, class F>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> make_lanes(const F& value_of_lane) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return Lanes<T>{value_of_lane(I)...};
  }
  (std::make_integer_sequence<int, lane_count<T>>{});
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> load_lanes(const T* from) {
  return *reinterpret_cast<const typename VectorOf<T, lane_count<T>>::Unaligned*>(from);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_lanes(T* to, Lanes<T> value) {
  *reinterpret_cast<typename VectorOf<T, lane_count<T>>::Unaligned*>(to) = value;
}

#endif

/// exp(x) to about one unit in the last place, or 0 where it would not be a normal number.
/// With x = n ln 2 + r, it is 2^n times the Taylor series of exp(r). Overflow is not detected.
/// It has no branch, so a GPU can interleave several.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> exp_by_series(Lanes<T> x) {
  constexpr bool wide = sizeof(T) == 8;
  using Bits = Lanes<std::conditional_t<wide, std::uint64_t, std::uint32_t>>;
  constexpr int mantissa_bits = wide ? 52 : 23;
  constexpr T rounder = wide ? T(0x1.8p52) : T(0x1.8p23);
  constexpr T ln2_high = wide ? T(0x1.62e42fee00000p-1) : T(0x1.62e4p-1);
  constexpr T ln2_low = wide ? T(0x1.a39ef35793c76p-33) : T(0x1.7f7d1cp-20);
  constexpr double inverse_factorial[] = {1.0,
                                          1.0,
                                          1.0 / 2,
                                          1.0 / 6,
                                          1.0 / 24,
                                          1.0 / 120,
                                          1.0 / 720,
                                          1.0 / 5040,
                                          1.0 / 40320,
                                          1.0 / 362880,
                                          1.0 / 3628800,
                                          1.0 / 39916800,
                                          1.0 / 479001600,
                                          1.0 / 6227020800};
  constexpr int pairs = wide ? 7 : 4;

  // Fast math would cancel the rounder, and add the two parts of ln 2 before it uses them.
  const Lanes<T> rounded = opaque(x * T(1.4426950408889634) + rounder);
  const Lanes<T> n = opaque(rounded - rounder);
  const Lanes<T> r = opaque(opaque(x - n * ln2_high) - n * ln2_low);
  const Lanes<T> r2 = r * r;
  Lanes<T> series = T(inverse_factorial[2 * pairs - 2]) + T(inverse_factorial[2 * pairs - 1]) * r;
  TERCET_UNROLL
  for (int i = 2 * pairs - 4; i >= 0; i -= 2) {
    series = series * r2 + (T(inverse_factorial[i]) + T(inverse_factorial[i + 1]) * r);
  }
  const auto result =
      __builtin_bit_cast(Lanes<T>, __builtin_bit_cast(Bits, series) +
                                       (__builtin_bit_cast(Bits, rounded) << mantissa_bits));
  return x < T(wide ? -707 : -86) ? Lanes<T>{} : result;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> exp_lanes(Lanes<T> x) {
  if constexpr (sizeof(T) == 4 && !Processor::has_simd) {
    return Kokkos::exp(x); // A GPU has an instruction for it.
  } else {
    return exp_by_series<T>(x);
  }
}

// ptxas turns a 64-bit select into two extra instructions, so the next two functions write a
// branch, which it turns into one predicated instruction.

/// sum += a * b where the mask is true; `a` must be finite elsewhere too.
template <class Mask, class V, class W>
KOKKOS_FORCEINLINE_FUNCTION void add_product_where(Mask mask, V& sum, V a, W b) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(V) == 8) {
    asm("{.reg .pred p; setp.eq.b32 p, %3, 0; @p bra SKIP; fma.rn.f64 %0, %1, %2, %0; SKIP:}"
        : "+d"(sum)
        : "d"(a), "d"(b), "r"(static_cast<int>(mask)));
  } else
#endif
      if constexpr (Processor::has_masked_arithmetic) {
    sum = mask ? sum + a * b : sum;
  } else {
    sum += a * (mask ? b - V{} : V{});
  }
}

/// value *= factor where the mask is true.
template <class Mask, class V, class W>
KOKKOS_FORCEINLINE_FUNCTION void multiply_where(Mask mask, V& value, W factor) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(V) == 8) {
    asm("{.reg .pred p; setp.eq.b32 p, %2, 0; @p bra SKIP; mul.rn.f64 %0, %0, %1; SKIP:}"
        : "+d"(value)
        : "d"(factor), "r"(static_cast<int>(mask)));
  } else
#endif
    value = mask ? value * factor : value;
}

/// a <= b for a number a that is not negative, and a b that is not -0. Their bits order as they do,
/// and comparing those leaves the floating-point units free.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto is_at_most(T a, Lanes<T> b) {
  if constexpr (Processor::vector_bytes == 32) {
    using Bits = Lanes<std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>>;
    return __builtin_bit_cast(Bits, a - Lanes<T>{}) <= __builtin_bit_cast(Bits, b);
  } else {
    return a <= b;
  }
}

/// The value in every lane. The compiler must load it so, and may not compute with it as a scalar
/// first, which would cost one more instruction.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> broadcast(T value) {
  return opaque(value - Lanes<T>{});
}

/// first, first + 1, ...
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> count_from(int first) {
  return make_lanes<T>([](int i) { return static_cast<T>(i); }) + static_cast<T>(first);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> sqrt_lanes(Lanes<T> x) {
  return make_lanes<T>([&](int i) { return Kokkos::sqrt(lane_of(x, i)); });
}

/// The smaller of two numbers that are not NaN, in one instruction.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V min_lanes(V a, V b) {
  if constexpr (Processor::has_simd) {
    return a < b ? a : b;
  } else {
    return Kokkos::fmin(a, b);
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> abs_lanes(Lanes<T> x) {
  return make_lanes<T>([&](int i) { return Kokkos::fabs(lane_of(x, i)); });
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> floor_lanes(Lanes<T> x) {
  return make_lanes<T>([&](int i) { return Kokkos::floor(lane_of(x, i)); });
}

/// Combines all lanes as a tree. The operation must be associative and commutative.
template <class T, class Combine>
KOKKOS_FORCEINLINE_FUNCTION T reduce_lanes(Lanes<T> value, const Combine& combine) {
  T part[lane_count<T>];
  store_lanes<T>(part, value);
  TERCET_UNROLL
  for (int half = lane_count<T> / 2; half > 0; half /= 2) {
    TERCET_UNROLL
    for (int i = 0; i < half; ++i) {
      part[i] = combine(part[i], part[i + half]);
    }
  }
  return part[0];
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T largest_lane(Lanes<T> value) {
  return reduce_lanes<T>(value, [](T a, T b) { return a > b ? a : b; });
}

} // namespace tercet::detail
