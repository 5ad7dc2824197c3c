// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Between stored numbers and the reals of N consecutive sites, one site in each SIMD lane. Every
// access to a field goes through these functions.
//
// A field is in QUDA's native order (Clark et al., Comput. Phys. Commun. 181, 1517, 2010): a site's
// reals are cut into vectors of Width numbers, and the same vector of all sites of one parity lies
// side by side. So neighbouring threads of a GPU load neighbouring vectors. A CPU loads the vectors
// of N sites at once, and transposes them so that each register holds one real of all N. Fixed
// point stores integers, and for each site the largest magnitude as a float.
//
// The width 1 stands for a CPU's Layout::tiled. There a tile of sites keeps all its numbers
// together, with the same real of each site side by side, so nothing needs transposing.

#include <tercet/core/detail/arch/conversions.hpp>
#include <tercet/core/detail/arch/memory.hpp>
#include <tercet/core/detail/arch/shuffle.hpp>
#include <tercet/lattice/storage.hpp>

#include <algorithm>

namespace tercet::lattice::detail {

/// Width reals of one site. The alignment lets a GPU move up to 16 bytes with one instruction.
template <class Storage, int Width>
struct alignas(Width * sizeof(Storage) < 16 ? Width * sizeof(Storage) : 16) Vector {
  Storage numbers[Width];
};

/// The sites of a tile in Layout::tiled.
inline constexpr int field_tile = lane_count<float>;

/// Where the first vector of a site with Size reals is, and the distance to its next.
template <int Width, int Size>
struct SiteVectors {
  Index first;
  Index stride;

  KOKKOS_FORCEINLINE_FUNCTION SiteVectors(const Blocks& blocks, int parity, Index cb)
      : first(parity * blocks.odd_vectors + cb +
              (Width == 1 ? (cb & -field_tile) * (Size - 1) : 0)),
        stride(Width == 1 ? field_tile : blocks.stride) {}
};

/// A Vector of fixed point, read as 32-bit words.
template <int Count>
struct alignas(4 * Count) [[gnu::may_alias]] Words {
  std::uint32_t numbers[Count];
};

/// Q, the integer that stands for a site's largest magnitude m.
template <class Storage>
inline constexpr float fixed_point_one = sizeof(Storage) == 2 ? 32767.0F : 127.0F;

/// The value of the integer 1, m * (1 / Q), from a stored norm.
template <class Storage, class Norm>
KOKKOS_FORCEINLINE_FUNCTION Norm step_of(Norm norm, bool norm_is_step) {
  return opaque(norm * (norm_is_step ? 1.0F : 1.0F / fixed_point_one<Storage>));
}

/// The narrower of two types is the cheaper one to shuffle.
template <class Storage, class Real>
using Shuffled = std::conditional_t<sizeof(Storage) == 8, Real, float>;

/// How far ahead a CPU fetches each stream of a field: it has more than the hardware follows. With
/// tiles or a stride of one pack, they are a single stream.
template <int N>
KOKKOS_FORCEINLINE_FUNCTION std::size_t prefetch_distance(const Blocks& blocks) {
  return blocks.stride == N || blocks.width == 1 ? 4096 : 512;
}

/// How a load or store is made.
struct TransferMode {
  Rounding rounding = Rounding::nearest;
  bool non_temporal = false; // a store of a large output that is not read first
  bool prefetches = true;    // a load on a CPU, unless its caller does
};

/// Fixed point is moved in 32-bit words, each with this many numbers of one site.
template <class Storage, int Width>
inline constexpr int per_word = is_fixed_point<Storage>&& Width * sizeof(Storage) >= 4
                                    ? 4 / sizeof(Storage)
                                    : 1;

/// From the vectors of N consecutive sites to a pack for each of their Width numbers.
template <class Narrow, int N, class Storage, int Width>
KOKKOS_FORCEINLINE_FUNCTION void split_vectors(const Storage* numbers,
                                               Lanes<Narrow, N> (&packs)[Width]) {
  constexpr int count = per_word<Storage, Width>;
  using Word = std::conditional_t<count == 1, Narrow, std::int32_t>;
  using Stored = std::conditional_t<count == 1, Storage, std::int32_t>;
  Lanes<Word, N> words[Width / count];
  TERCET_UNROLL
  for (int j = 0; j < Width / count; ++j) {
    words[j] = load_converted<Word, N>(reinterpret_cast<const Stored*>(numbers) + j * N);
  }
  unzip<N>(words);
  TERCET_UNROLL
  for (int j = 0; j < Width; ++j) {
    if constexpr (count == 1) {
      packs[j] = words[j];
    } else {
      constexpr int bits = 32 / count;
      convert_lanes<float, N>(words[j / count] << (32 - bits * (j % count + 1)) >> (32 - bits),
                              packs[j]);
    }
  }
}

/// The reverse, from packs of reals or of integers in range.
template <class Narrow, int N, class Storage, int Width>
KOKKOS_FORCEINLINE_FUNCTION void join_vectors(Storage* numbers,
                                              const Lanes<Narrow, N> (&packs)[Width],
                                              bool non_temporal, std::size_t ahead) {
  constexpr int count = per_word<Storage, Width>;
  using Stored = std::conditional_t<count == 1, Storage, std::int32_t>;
  Lanes<Narrow, N> words[Width / count] = {};
  TERCET_UNROLL
  for (int j = 0; j < Width; ++j) {
    if constexpr (count == 1) {
      words[j] = packs[j];
    } else {
      constexpr int bits = 32 / count;
      words[j / count] |= (packs[j] & ((1 << bits) - 1)) << (bits * (j % count));
    }
  }
  zip<N>(words);
  if constexpr (sizeof(Storage) * Width * N % cache_line == 0 && sizeof(Stored) >= 4) {
    if (non_temporal && reinterpret_cast<std::uintptr_t>(numbers) % cache_line == 0) {
      constexpr int lanes = std::clamp<int>(N, 16 / sizeof(Stored), lane_count<Stored>);
      Stored run[Width / count * N];
      TERCET_UNROLL
      for (int j = 0; j < Width / count; ++j) {
        store_converted<N>(run + j * N, words[j]);
      }
      TERCET_UNROLL
      for (int i = 0; i < Width / count * N; i += lanes) {
        store_non_temporal(numbers + i * count, load_converted<Stored, lanes>(run + i));
      }
      return;
    }
  }
  for (std::size_t byte = 0; byte < sizeof(Storage) * Width * N; byte += cache_line) {
    prefetch_l2(numbers, ahead + byte);
  }
  TERCET_UNROLL
  for (int j = 0; j < Width / count; ++j) {
    store_converted<N>(reinterpret_cast<Stored*>(numbers) + j * N, words[j]);
  }
}

/// Reads the sites from (parity, cb) on. `vectors` is a pointer to, or a View of, `blocks.values`.
template <class Storage, int Width, class Real, int N, class Vectors, int Size>
KOKKOS_FORCEINLINE_FUNCTION void load_sites(const Vectors& vectors, const Blocks& blocks,
                                            int parity, Index cb, Lanes<Real, N> (&reals)[Size],
                                            [[maybe_unused]] TransferMode mode = {}) {
  using Narrow = Shuffled<Storage, Real>;
  [[maybe_unused]] Lanes<float, N> step{};
  if constexpr (is_fixed_point<Storage>) {
    const float* norms = blocks.norms + parity * blocks.odd_norms + cb;
    if constexpr (N > 1) {
      prefetch_l2(norms, prefetch_distance<N>(blocks));
    }
    step = step_of<Storage>(load_converted<float, N>(norms), blocks.norm_is_step);
  }
  const auto [first, stride] = SiteVectors<Width, Size>(blocks, parity, cb);
  for (int v = 0; v < Size / Width; ++v) {
    Lanes<Narrow, N> packs[Width];
    if constexpr (constexpr int count = per_word<Storage, Width>;
                  N == 1 && count > 1 && std::is_pointer_v<Vectors>) {
      const Words<Width / count> words =
          reinterpret_cast<const Words<Width / count>*>(vectors)[first + v * stride];
      for (int j = 0; j < Width; ++j) {
        packs[j] = from_part_of_word<Storage>(words.numbers[j / count], j % count);
      }
    } else if constexpr (N == 1) {
      const Vector<Storage, Width> vector = vectors[first + v * stride];
      for (int j = 0; j < Width; ++j) {
        if constexpr (is_fixed_point<Storage>) {
          packs[j] = from_small_integer(vector.numbers[j]);
        } else {
          packs[j] = static_cast<Narrow>(vector.numbers[j]);
        }
      }
    } else {
      const auto* numbers = reinterpret_cast<const Storage*>(&vectors[first + v * stride]);
      for (std::size_t byte = 0; byte < sizeof(Storage) * Width * N && mode.prefetches;
           byte += cache_line) {
        prefetch_l2(numbers, prefetch_distance<N>(blocks) + byte);
      }
      split_vectors<Narrow, N>(numbers, packs);
    }
    TERCET_UNROLL
    for (int j = 0; j < Width; ++j) {
      if constexpr (is_fixed_point<Storage>) {
        packs[j] *= step;
      }
      convert_lanes<Real, N>(packs[j], reals[v * Width + j]);
    }
  }
}

/// Sets q[k] = rint(v[k] * (Q / m)) in float, and returns the norm m = max |v[k]|. Where Q / m
/// overflows, the site becomes zero. An infinity or NaN gives the norm NaN, which marks the site.
template <class Storage, int N, class V, int Size>
KOKKOS_FORCEINLINE_FUNCTION Lanes<float, N> encode(const V (&reals)[Size], Rounding rounding,
                                                   Lanes<std::int32_t, N> (&q)[Size]) {
  using Floats = Lanes<float, N>;
  using Bits = Lanes<std::int32_t, N>;
  constexpr std::int32_t infinity = 0x7f800000;
  // Magnitudes order as their bits do, with NaN on top; fmax would drop it.
  Floats v[Size];
  Bits largest{};
  for (int k = 0; k < Size; ++k) {
    convert_lanes<float, N>(reals[k], v[k]);
    const Bits magnitude = opaque(Kokkos::bit_cast<Bits>(v[k])) & 0x7fffffff;
    largest = magnitude > largest ? magnitude : largest;
  }
  const auto norm =
      Kokkos::bit_cast<Floats>(opaque(largest < infinity ? largest : Bits{} + 0x7fc00000));
  const Floats divisor = largest == 0 ? Floats{} + 1 : norm;
  Floats ratio;
  if constexpr (N == 1) { // A user's kernel gets here, with the user's flags.
    ratio = strict_divide(fixed_point_one<Storage>, divisor);
  } else {
    ratio = fixed_point_one<Storage> / divisor;
  }
  const auto usable = (opaque(Kokkos::bit_cast<Bits>(ratio)) & 0x7fffffff) < infinity;
  const Floats scale = usable ? ratio : Floats{};
  if (rounding == Rounding::nearest) {
    for (int k = 0; k < Size; ++k) {
      q[k] = round_to_integer<N>(v[k] * scale);
    }
  } else {
    for (int k = 0; k < Size; ++k) {
      convert_lanes<std::int32_t, N>(usable ? v[k] * scale : Floats{}, q[k]);
    }
  }
  return norm;
}

template <class Storage, int Width, class Narrow, int N, class V, int Size>
KOKKOS_FORCEINLINE_FUNCTION void write_vectors(const Blocks& blocks, int parity, Index cb,
                                               const V (&numbers)[Size],
                                               [[maybe_unused]] bool non_temporal) {
  // Offsets count vectors: nvcc splits a store whose address is counted in single numbers.
  auto* vectors = reinterpret_cast<Vector<Storage, Width>*>(blocks.values);
  const auto [first, stride] = SiteVectors<Width, Size>(blocks, parity, cb);
  for (int v = 0; v < Size / Width; ++v) {
    Lanes<Narrow, N> packs[Width];
    TERCET_UNROLL
    for (int j = 0; j < Width; ++j) {
      convert_lanes<Narrow, N>(numbers[v * Width + j], packs[j]);
    }
    if constexpr (N == 1) {
      Vector<Storage, Width> vector;
      TERCET_UNROLL
      for (int j = 0; j < Width; ++j) {
        vector.numbers[j] = static_cast<Storage>(packs[j]);
      }
      vectors[first + v * stride] = vector;
    } else {
      join_vectors<Narrow, N>(vectors[first + v * stride].numbers, packs, non_temporal,
                              prefetch_distance<N>(blocks));
    }
  }
}

/// Writes the sites from (parity, cb) on.
template <class Storage, int Width, class Real, int N, int Size>
KOKKOS_FORCEINLINE_FUNCTION void store_sites(const Blocks& blocks, int parity, Index cb,
                                             const Lanes<Real, N> (&reals)[Size],
                                             TransferMode mode) {
  if constexpr (is_fixed_point<Storage>) {
    Lanes<std::int32_t, N> integers[Size];
    const Lanes<float, N> norm = encode<Storage, N>(reals, mode.rounding, integers);
    float* norms = blocks.norms + parity * blocks.odd_norms + cb;
    if constexpr (N > 1) {
      prefetch_l2(norms, prefetch_distance<N>(blocks));
    }
    store_converted<N>(norms, step_of<Storage>(norm, !blocks.norm_is_step));
    write_vectors<Storage, Width, std::int32_t, N>(blocks, parity, cb, integers, mode.non_temporal);
  } else {
    write_vectors<Storage, Width, Shuffled<Storage, Real>, N>(blocks, parity, cb, reals,
                                                              mode.non_temporal);
  }
}

} // namespace tercet::lattice::detail
