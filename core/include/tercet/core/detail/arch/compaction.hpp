// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Packs the lanes that a mask selects into consecutive places, and spreads them out again.

#include <tercet/core/detail/arch/shuffle.hpp>
#include <tercet/core/detail/arch/warp.hpp>

#include <array>
#include <bit>

#if !defined(TERCET_GPU_SCHEDULES) && defined(__AVX__)
#include <immintrin.h>
#endif

namespace tercet::detail {

#if defined(TERCET_GPU_SCHEDULES)

/// Bit i is set if the mask is true in lane i of the warp.
KOKKOS_FORCEINLINE_FUNCTION Warp::Votes votes_of(bool mask) {
  return Warp::ballot(mask);
}

/// Calls visit(lane, rank) in each lane that voted. `lane` counts within the calling thread, and
/// `rank` is the number of the warp's earlier lanes that voted.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_vote(Warp::Votes votes, const Visit& visit) {
  const Warp::Votes own = Warp::Votes{1} << Warp::lane();
  if ((votes & own) != 0) {
    visit(0, Kokkos::Experimental::popcount_builtin(votes & (own - 1)));
  }
}

/// Writes the values of the lanes that voted one after the other. `to` must have room for all
/// lanes.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void compress(Warp::Votes votes, Lanes<T> values, T* to) {
  for_each_vote(votes, [&](int /*lane*/, int rank) { to[rank] = values; });
}

/// The inverse of compress, with 0 in the other lanes. `from` must be readable for all lanes.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> expand(Warp::Votes votes, const T* from) {
  T value = 0;
  for_each_vote(votes, [&](int /*lane*/, int rank) { value = from[rank]; });
  return value;
}

#else

template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION Warp::Votes votes_of(Mask mask) {
#if defined(__AVX512F__)
  const auto words = std::bit_cast<__m512i>(mask);
  return sizeof(mask[0]) == 4 ? _mm512_test_epi32_mask(words, words)
                              : _mm512_test_epi64_mask(words, words);
#elif defined(__AVX__)
  return sizeof(mask[0]) == 4 ? _mm256_movemask_ps(std::bit_cast<__m256>(mask))
                              : _mm256_movemask_pd(std::bit_cast<__m256d>(mask));
#else
  Warp::Votes votes = 0;
  for (std::size_t lane = 0; lane < sizeof(mask) / sizeof(mask[0]); ++lane) {
    votes |= static_cast<Warp::Votes>(mask[lane] & 1) << lane;
  }
  return votes;
#endif
}

template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_vote(Warp::Votes votes, const Visit& visit) {
  for (int rank = 0; votes != 0; votes &= votes - 1) {
    visit(Warp::first(votes), rank++);
  }
}

#if defined(__AVX512F__)

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void compress(Warp::Votes votes, Lanes<T> values, T* to) {
  const auto words = std::bit_cast<__m512i>(values);
  _mm512_storeu_si512(to, sizeof(T) == 4 ? _mm512_maskz_compress_epi32(votes, words)
                                         : _mm512_maskz_compress_epi64(votes, words));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> expand(Warp::Votes votes, const T* from) {
  const __m512i words = _mm512_loadu_si512(from);
  return std::bit_cast<Lanes<T>>(sizeof(T) == 4 ? _mm512_maskz_expand_epi32(votes, words)
                                                : _mm512_maskz_expand_epi64(votes, words));
}

#else

/// For each set of votes of N lanes, the 32-bit word of the input that each word of the output
/// takes; -1 where it takes none.
template <int N, int Words, bool Expanding>
inline constexpr auto word_moves = [] {
  constexpr int per_lane = Words / N;
  std::array<std::array<std::int32_t, Words>, 1 << N> table{};
  for (int votes = 0; votes < 1 << N; ++votes) {
    table[votes].fill(-1);
    for (int spread = 0, packed = 0; spread < Words; ++spread) {
      if ((votes >> (spread / per_lane) & 1) != 0) {
        table[votes][Expanding ? spread : packed] = Expanding ? packed : spread;
        ++packed;
      }
    }
  }
  return table;
}();

template <class T, bool Expanding>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> move_words(Warp::Votes votes, Lanes<T> values) {
  using Words = Lanes<std::int32_t>;
  const Words from =
      load_lanes(word_moves<lane_count<T>, lane_count<std::int32_t>, Expanding>[votes].data());
  const Words moved = permute_lanes(std::bit_cast<Words>(values), from);
  return std::bit_cast<Lanes<T>>(Expanding ? moved & (from >= 0) : moved);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void compress(Warp::Votes votes, Lanes<T> values, T* to) {
  store_lanes<T>(to, move_words<T, false>(votes, values));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> expand(Warp::Votes votes, const T* from) {
  return move_words<T, true>(votes, load_lanes(from));
}

#endif
#endif

KOKKOS_FORCEINLINE_FUNCTION int count_votes(Warp::Votes votes) {
  return Kokkos::Experimental::popcount_builtin(votes);
}

} // namespace tercet::detail
