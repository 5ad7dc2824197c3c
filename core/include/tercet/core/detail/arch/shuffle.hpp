// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Permutations of SIMD lanes: between records that lie one after the other in memory and registers
// that hold the same member of each record. A GPU thread has one lane, so there they do nothing.

#include <tercet/core/detail/arch/simd.hpp>

namespace tercet::detail {

#if !defined(TERCET_GPU_SCHEDULES)

/// Lane i is lane Pick::at(i) of a and b laid end to end.
template <class Pick, class V, int... I>
KOKKOS_FORCEINLINE_FUNCTION V pick_lanes(V a, V b, std::integer_sequence<int, I...> /*lanes*/) {
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a, b, Pick::at(I)...);
#else
  return __builtin_shuffle(a, b, decltype(a < b){Pick::at(I)...});
#endif
}

/// Lane i is lane lanes[i] of a, modulo their number. The lanes are known only at run time, as
/// integers of the same size.
template <class V, class Indices>
KOKKOS_FORCEINLINE_FUNCTION V permute_lanes(V a, Indices lanes) {
#if defined(__clang__)
  // Clang finds the instruction that permutes one register.
  constexpr int count = sizeof(V) / sizeof(a[0]);
  const Indices within = lanes & (count - 1);
  V result{};
  for (int i = 0; i < count; ++i) {
    result[i] = a[within[i]];
  }
  return result;
#else
  return __builtin_shuffle(a, lanes);
#endif
}

/// The same from a and b laid end to end.
template <class V, class Indices>
KOKKOS_FORCEINLINE_FUNCTION V permute_lanes(V a, V b, Indices lanes) {
#if defined(__clang__)
  constexpr int count = sizeof(V) / sizeof(a[0]);
  return lanes < count ? permute_lanes(a, lanes) : permute_lanes(b, lanes);
#else
  return __builtin_shuffle(a, b, lanes);
#endif
}

#else

template <class Pick, class V, class Sequence>
KOKKOS_FORCEINLINE_FUNCTION V pick_lanes(V a, V b, Sequence /*lanes*/) {
  return Pick::at(0) == 0 ? a : b;
}

template <class V, class Index>
KOKKOS_FORCEINLINE_FUNCTION V permute_lanes(V a, V b, Index lane) {
  return lane == 0 ? a : b;
}

#endif

template <int First>
struct EverySecond {
  KOKKOS_FUNCTION static constexpr int at(int lane) { return First + 2 * lane; }
};

template <int First, int N>
struct InTurns {
  KOKKOS_FUNCTION static constexpr int at(int lane) { return First + lane / 2 + lane % 2 * N; }
};

template <int First, int N>
struct PairsInTurns {
  KOKKOS_FUNCTION static constexpr int at(int lane) {
    const int pair = First + lane / 2;
    return pair % 2 * N + pair / 2 * 2 + lane % 2;
  }
};

/// From N records of Width numbers, laid end to end, to Width packs that each hold one number of
/// every record. Width is a power of two.
template <int N, int Round = 1, class V, int Width>
KOKKOS_FORCEINLINE_FUNCTION void unzip([[maybe_unused]] V (&packs)[Width]) {
  if constexpr (N > 1 && Round < Width) {
    constexpr std::make_integer_sequence<int, N> lanes;
    V next[Width];
    TERCET_UNROLL
    for (int j = 0; j < Width / 2; ++j) {
      next[j] = pick_lanes<EverySecond<0>>(packs[2 * j], packs[2 * j + 1], lanes);
      next[j + Width / 2] = pick_lanes<EverySecond<1>>(packs[2 * j], packs[2 * j + 1], lanes);
    }
    TERCET_UNROLL
    for (int j = 0; j < Width; ++j) {
      packs[j] = next[j];
    }
    unzip<N, 2 * Round>(packs);
  }
}

/// The inverse of unzip.
template <int N, int Round = 1, class V, int Width>
KOKKOS_FORCEINLINE_FUNCTION void zip([[maybe_unused]] V (&packs)[Width]) {
  if constexpr (N > 1 && Round < Width) {
    constexpr std::make_integer_sequence<int, N> lanes;
    V next[Width];
    TERCET_UNROLL
    for (int j = 0; j < Width / 2; ++j) {
      next[2 * j] = pick_lanes<InTurns<0, N>>(packs[j], packs[j + Width / 2], lanes);
      next[2 * j + 1] = pick_lanes<InTurns<N / 2, N>>(packs[j], packs[j + Width / 2], lanes);
    }
    TERCET_UNROLL
    for (int j = 0; j < Width; ++j) {
      packs[j] = next[j];
    }
    zip<N, 2 * Round>(packs);
  }
}

} // namespace tercet::detail
