// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Steps over all the lanes of a warp: its threads on a GPU, one SIMD register on a CPU.

#include <tercet/core/detail/arch/simd.hpp>
#include <tercet/core/detail/arch/warp.hpp>

#if !defined(TERCET_GPU_SCHEDULES) && defined(__AVX__)
#include <immintrin.h>
#define TERCET_AVX_LANES
#endif

namespace tercet::detail {

/// The values of type T that a warp works on at once.
template <class T>
inline constexpr int warp_lanes = warp_width* lane_count<T>;

/// The integer that has as many lanes as T.
template <class T>
using IntegerLike =
    std::conditional_t<sizeof(T) == 8 && Processor::has_simd, std::int64_t, std::int32_t>;

/// 1 / sqrt(x) to a few units in the last place. It is not finite for x = 0.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> rsqrt_lanes(Lanes<T> x) {
  [[maybe_unused]] const auto refine = [x](Lanes<T> y) {
    return y * (T(1.5) - (T(0.5) * x) * (y * y));
  };
  if constexpr (sizeof(T) == 4) {
#if defined(__CUDA_ARCH__)
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#elif defined(TERCET_AVX_LANES) && defined(__AVX512F__)
    return refine(_mm512_maskz_rsqrt14_ps(0xffff, x));
#elif defined(TERCET_AVX_LANES)
    return refine(_mm256_rsqrt_ps(x));
#else
    return make_lanes<T>([&](int i) { return Kokkos::rsqrt(lane_of(x, i)); });
#endif
  } else {
#if defined(TERCET_AVX_LANES) && defined(__AVX512F__)
    return refine(refine(_mm512_maskz_rsqrt14_pd(0xff, x)));
#elif defined(TERCET_AVX_LANES)
    return 1 / Lanes<T>(_mm256_sqrt_pd(x));
#else
    return make_lanes<T>([&](int i) { return Kokkos::rsqrt(lane_of(x, i)); });
#endif
  }
}

/// A table of look_up must be readable up to a multiple of this many entries.
inline constexpr int look_up_padding = 32;

/// table[index] in each lane, for indices below `size`. A CPU permutes a short table in registers.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> look_up(const T* table, [[maybe_unused]] int size,
                                             Lanes<IntegerLike<T>> index) {
#if defined(TERCET_AVX_LANES) && !defined(__clang__)
  constexpr int step = 2 * lane_count<T>;
  const auto part = [&](int first) {
    return __builtin_shuffle(load_lanes(table + first), load_lanes(table + first + step / 2),
                             index);
  };
  if (size <= step) [[likely]] {
    return part(0);
  }
  if (size <= 2 * step) {
    return index < step ? part(0) : part(step);
  }
#endif
  return make_lanes<T>([&](int i) { return table[lane_of(index, i)]; });
}

/// Lane r gets the sum of values[r % N] over the warp. Each step halves the values that a lane
/// keeps, so it takes fewer shuffles than N separate sums would.
template <int N, class T>
KOKKOS_FORCEINLINE_FUNCTION T reduce_scatter(T (&values)[N]) {
  TERCET_UNROLL
  for (int half = N / 2; half > 0; half /= 2) {
    const bool upper = (Warp::lane() & half) != 0;
    TERCET_UNROLL
    for (int k = 0; k < N / 2; ++k) {
      if (k < half) {
        const T kept = upper ? values[k + half] : values[k];
        values[k] = kept + Warp::shuffle(upper ? values[k] : values[k + half], Warp::lane() ^ half);
      }
    }
  }
  return Warp::sum_every<N>(values[0]);
}

/// The sum of values[k] over all lanes of the warp, for the k of a loop `for (k = Warp::lane(); k <
/// N; k += warp_width)`. All threads make it together; N is a power of two.
template <class T, int N>
class WarpSums {
public:
  KOKKOS_FORCEINLINE_FUNCTION explicit WarpSums(Lanes<T> (&values)[N]) {
    if constexpr (Processor::has_warps) {
      sums_[0] = reduce_scatter(values);
    } else {
      for (int k = 0; k < N; ++k) {
        sums_[k] = reduce_lanes<T>(values[k], [](T a, T b) { return a + b; });
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION T operator[](int k) const {
    return sums_[Processor::has_warps ? 0 : k];
  }

private:
  T sums_[Processor::has_warps ? 1 : N];
};

} // namespace tercet::detail

#undef TERCET_AVX_LANES
