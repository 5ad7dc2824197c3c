#pragma once

// N numbers side by side, as in Lanes but of any length, so that types of different size can keep
// the same number of lanes. A pack of one is a plain number, and a GPU has no other.

#include <tercet/core/lanes.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

#if !defined(TERCET_GPU_SCHEDULES) && defined(__x86_64__)
#define TERCET_X86_PACKS
#endif

namespace tercet::detail {

template <class T, int N>
struct PackOf;

template <class T>
struct PackOf<T, 1> {
  using Type = T;
};

template <class T, int N>
using Pack = typename PackOf<T, N>::Type;

#if !defined(TERCET_GPU_SCHEDULES)

template <class T, int N>
struct PackOf {
  using Type [[gnu::vector_size(N * sizeof(T))]] = T;
};

/// Converts each lane. Packs go by reference, since they may be longer than a register.
template <class To, int N, class V>
KOKKOS_FORCEINLINE_FUNCTION void convert_pack(const V& from, Pack<To, N>& to) {
  constexpr std::size_t from_bytes = sizeof(V) / N;
  // g++ vectorises a conversion only if it at most doubles or halves the size.
  if constexpr (N == 1) {
    to = static_cast<To>(from);
#if defined(__AVX512F__)
  } else if constexpr (std::is_same_v<V, Pack<float, 8>> && std::is_same_v<To, double>) {
    asm("vcvtps2pd %1, %0" : "=v"(to) : "vm"(from)); // g++ 12 takes four instructions
#endif
  } else if constexpr (from_bytes * sizeof(To) == 4 ||
                       (from_bytes == 2 && std::is_same_v<To, float>)) {
    using Between = std::conditional_t<from_bytes == 2, std::int32_t, std::int16_t>;
    convert_pack<To, N>(__builtin_convertvector(from, Pack<Between, N>), to);
  } else {
    to = __builtin_convertvector(from, Pack<To, N>);
  }
}

/// Lane i is lane Pick::at(i) of a and b laid end to end.
template <class Pick, class V, int... I>
KOKKOS_FORCEINLINE_FUNCTION V pick_lanes(V a, V b, std::integer_sequence<int, I...> /*lanes*/) {
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a, b, Pick::at(I)...);
#else
  return __builtin_shuffle(a, b, decltype(a < b){Pick::at(I)...});
#endif
}

#else

template <class To, int N, class V>
KOKKOS_FORCEINLINE_FUNCTION void convert_pack(const V& from, Pack<To, N>& to) {
  to = static_cast<To>(from);
}

template <class Pick, class V, class Sequence>
KOKKOS_FORCEINLINE_FUNCTION V pick_lanes(V a, V b, Sequence /*lanes*/) {
  return Pick::at(0) == 0 ? a : b;
}

#endif

/// N consecutive numbers, converted to To.
template <class To, int N, class From>
KOKKOS_FORCEINLINE_FUNCTION Pack<To, N> load_pack(const From* from) {
  if constexpr (N == 1) {
    return static_cast<To>(*from);
  } else {
    Pack<From, N> stored;
    std::memcpy(&stored, from, sizeof(stored));
    Pack<To, N> result;
    convert_pack<To, N>(stored, result);
    return result;
  }
}

/// Converts a pack and stores it as N consecutive numbers.
template <int N, class To, class V>
KOKKOS_FORCEINLINE_FUNCTION void store_pack(To* to, const V& pack) {
  if constexpr (N == 1) {
    *to = static_cast<To>(pack);
  } else {
    Pack<To, N> stored;
    convert_pack<To, N>(pack, stored);
    std::memcpy(to, &stored, sizeof(stored));
  }
}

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

/// The nearest integer, ties to even, for |x| < 2^22. Adding 1.5 * 2^23 leaves it in the low bits,
/// which is faster than a conversion. The addition never fuses with the product that made x.
template <int N>
KOKKOS_FORCEINLINE_FUNCTION Pack<std::int32_t, N> round_to_integer(Pack<float, N> x) {
#if defined(__CUDA_ARCH__)
  return __float_as_int(__fadd_rn(x, 0x1.8p23F)) - 0x4b400000;
#else
  const auto bits = Kokkos::bit_cast<Pack<std::uint32_t, N>>(opaque(x) + 0x1.8p23F);
  return Kokkos::bit_cast<Pack<std::int32_t, N>>(bits - 0x4b400000U);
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

/// Stores a register of data that will not be read soon. A CPU that can do so writes past its
/// caches, which saves reading the line first; neighbouring calls must then fill whole lines. `to`
/// is aligned to the size of V.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void store_past_cache(void* to, V value) {
  static_assert(sizeof(V) >= 16);
#if defined(TERCET_X86_PACKS) && defined(__AVX__)
  asm("vmovntps %1, %0" : "=m"(*static_cast<std::byte(*)[sizeof(V)]>(to)) : "v"(value));
#elif defined(TERCET_X86_PACKS)
  asm("movntps %1, %0" : "=m"(*static_cast<std::byte(*)[sizeof(V)]>(to)) : "x"(value));
#else
  std::memcpy(to, &value, sizeof(value));
#endif
}

/// Loads 8 or 16 aligned bytes that will not be read again, so that a cache may drop them first.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T* from) {
#if defined(__CUDA_ARCH__)
  using Words = std::conditional_t<sizeof(T) == 8, uint2, uint4>;
  return Kokkos::bit_cast<T>(__ldcs(reinterpret_cast<const Words*>(from)));
#else
  return *from;
#endif
}

/// Starts to fetch, into a cache below the nearest, the line that lies `bytes` after an address. On
/// a CPU it need not exist.
KOKKOS_FORCEINLINE_FUNCTION void read_ahead([[maybe_unused]] const void* address,
                                            [[maybe_unused]] std::size_t bytes) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(static_cast<const char*>(address) + bytes));
#elif !defined(TERCET_GPU_SCHEDULES)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + bytes), 0,
                     2);
#endif
}

} // namespace tercet::detail

#undef TERCET_X86_PACKS
