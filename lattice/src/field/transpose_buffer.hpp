// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A transpose buffer between a field and the caller's array.
//
// A field keeps its even sites apart from its odd ones, and stores each component of consecutive
// sites side by side. The caller's array usually interleaves the parities, and often keeps all
// numbers of a site together. A thread that moved its own site between the two would touch one side
// in a scattered way. So a warp takes a group of sites, which is whole packs of one parity or of
// both, and passes their numbers through scratch memory. It then reads and writes both sides in
// their own order.
//
// A site has a place in its group, in the order of the field, and a slot, in the order of the
// array. The array is a matrix with a row for each site and a column for each of its numbers. A
// site's `lex` is its lexicographic index, with x fastest. Its `cb`, or checkerboard index, is lex
// / 2 and counts the sites of one parity.

#include <tercet/core/detail/arch/scratch_teams.hpp>

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// Calls visit(lane, lex) for the first `count` sites from (parity, cb) on.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_lex(const Geometry& geometry, int parity, Index cb,
                                              int count, const Visit& visit) {
  for (int lane = 0; lane < count;) {
    // Along a lattice line in x, lex rises by two between sites of one parity.
    Index lex = geometry.lex(Site{parity, cb + lane});
    const Index row_end = count == 1 ? lex : lex - lex % geometry.x + geometry.x;
    do {
      visit(lane++, lex);
      lex += 2;
    } while (lane < count && lex < row_end);
  }
}

/// Where an array keeps number n of a site: at row * row_stride + n * column_stride.
struct ArrayMap {
  bool by_lex = true;       // the row is first_row[0] + lex, or else first_row[parity] + cb
  Index first_row[2] = {};  // negative for an array that starts at a later slice
  Index slice_padding = 0;  // rows before and after each time slice of a parity
  Index row_stride = 1;     // in complex numbers
  Index column_stride = 1;  // in complex numbers
  bool is_large = false;    // whether a CPU may write it past its caches
  bool has_no_gaps = false; // whether the kernel writes every element

  /// The same array in a View whose elements lie this far apart.
  [[nodiscard]] ArrayMap strided(Index stride) const {
    ArrayMap map = *this;
    map.row_stride *= stride;
    map.column_stride *= stride;
    map.has_no_gaps = has_no_gaps && stride == 1;
    return map;
  }
};

/// Cuts the checkerboard indices [begin, end) of some sites into groups, one for each warp.
template <class Real>
struct SiteGroups {
  static constexpr int lanes = lane_count<Real>;
  static constexpr int size = tuned({.gpu = warp_width, .cpu = 4 * lanes});

  Geometry geometry;
  Sites sites;
  Index begin;
  Index end;

  /// The sites that a group has of each of its parities.
  KOKKOS_FORCEINLINE_FUNCTION int length() const { return sites == Sites::all ? size / 2 : size; }

  Index count() const { return ceil_div<Index>(end - begin, length()); }

  /// The pack that starts at a place of a group. It may be empty.
  KOKKOS_FORCEINLINE_FUNCTION SitePack pack(Index group, int place) const {
    const bool second = place >= length();
    const Index cb = begin + group * length() + (second ? place - length() : place);
    const Index left = end > cb ? end - cb : 0;
    return {second || sites == Sites::odd ? 1 : 0, cb,
            left < lanes ? static_cast<int>(left) : lanes};
  }

  /// This thread's places are first_place(), first_place() + place_step, ... below `size`.
  KOKKOS_FORCEINLINE_FUNCTION static int first_place() { return Warp::lane() * lanes; }
  static constexpr int place_step = warp_width * lanes;
};

/// Holds `Count` complex numbers for each site of a group.
template <class Real, int Count>
class TransposeBuffer {
  using Groups = SiteGroups<Real>;
  using Number = Vector<Real, 2>;
  static constexpr int size = Groups::size;
  static constexpr int lanes = Groups::lanes;

public:
  /// Finds the slots and rows of a pack's sites. Every pack of the group needs it, also an empty
  /// one.
  KOKKOS_FORCEINLINE_FUNCTION void locate(const Groups& groups, const ArrayMap& map, SitePack sites,
                                          int place) {
    if (map.by_lex) {
      const bool interleaved = groups.sites == Sites::all;
      for_each_lex(groups.geometry, sites.parity, sites.cb, lanes, [&](int lane, Index lex) {
        const int i = place + lane;
        const int slot = interleaved ? 2 * (i % (size / 2)) + static_cast<int>(lex & 1) : i;
        places_[slot] = i;
        starts_[slot] = lane < sites.count ? (map.first_row[0] + lex) * map.row_stride : -1;
      });
      return;
    }
    for (int lane = 0; lane < lanes; ++lane) {
      const Index cb = sites.cb + lane;
      Index row = (sites.parity == 0 ? map.first_row[0] : map.first_row[1]) + cb;
      if (map.slice_padding != 0) {
        row += (2 * (2 * cb / groups.geometry.slice_volume()) + 1) * map.slice_padding;
      }
      places_[place + lane] = place + lane;
      starts_[place + lane] = lane < sites.count ? row * map.row_stride : -1;
    }
  }

  /// Sets number n of the sites of the pack that starts at a place.
  KOKKOS_FORCEINLINE_FUNCTION void put(int n, int place, const Pair<Lanes<Real>>& value) {
    if constexpr (lanes == 1) {
      numbers_[n][place] = Number{{value.re, value.im}};
    } else {
      Lanes<Real> packs[] = {value.re, value.im};
      zip<lanes>(packs);
      store_converted<lanes>(numbers_[n][place].numbers, packs[0]);
      store_converted<lanes>(numbers_[n][place + lanes / 2].numbers, packs[1]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Pair<Lanes<Real>> get(int n, int place) const {
    if constexpr (lanes == 1) {
      const Number number = numbers_[n][place];
      return {number.numbers[0], number.numbers[1]};
    } else {
      Lanes<Real> packs[] = {load_converted<Real, lanes>(numbers_[n][place].numbers),
                             load_converted<Real, lanes>(numbers_[n][place + lanes / 2].numbers)};
      unzip<lanes>(packs);
      return {packs[0], packs[1]};
    }
  }

  /// Copies from the array. The whole warp calls this, after `locate`.
  KOKKOS_FORCEINLINE_FUNCTION void read(const Kokkos::complex<Real>* array, const ArrayMap& map) {
    const auto* from = reinterpret_cast<const Number*>(array);
    Warp::sync();
    if constexpr (!Processor::runs_out_of_order) {
      // All reads come before the first write, so that they are in flight together.
      Number fresh[Count] = {};
      for_each_number(map,
                      [&](int turn, Number& /*buffered*/, Index at) { fresh[turn] = from[at]; });
      for_each_number(map,
                      [&](int turn, Number& buffered, Index /*at*/) { buffered = fresh[turn]; });
    } else {
      for_each_number(map, [&](int /*turn*/, Number& buffered, Index at) { buffered = from[at]; });
    }
    Warp::sync();
  }

  /// A CPU fetches one pack's share of a later group, so that memory is busy while it computes.
  KOKKOS_FORCEINLINE_FUNCTION void fetch_later(const Kokkos::complex<Real>* array,
                                               const ArrayMap& map, int place) const {
    if constexpr (Processor::relies_on_caches) {
      if (map.column_stride != 1) {
        return;
      }
      for (int slot = place; slot < place + lanes && starts_[slot] >= 0; ++slot) {
        for (std::size_t byte = 0; byte < Count * sizeof(Number); byte += cache_line) {
          prefetch_l2(array + starts_[slot], size * Count * sizeof(Number) + byte);
        }
      }
    }
  }

  /// Copies or adds to the array. The whole warp calls this, after `locate` and `put`.
  KOKKOS_FORCEINLINE_FUNCTION void write(Kokkos::complex<Real>* array, const ArrayMap& map,
                                         bool add) {
    auto* to = reinterpret_cast<Number*>(array);
    const auto sum = [](const Number& a, const Number& b) {
      return Number{{a.numbers[0] + b.numbers[0], a.numbers[1] + b.numbers[1]}};
    };
    Warp::sync();
    if (add && !Processor::runs_out_of_order) {
      Number old[Count] = {};
      for_each_number(map, [&](int turn, Number& /*buffered*/, Index at) { old[turn] = to[at]; });
      for_each_number(
          map, [&](int turn, Number& buffered, Index at) { to[at] = sum(old[turn], buffered); });
    } else if (!write_registers(to, map, add)) {
      fetch_next(to, map);
      for_each_number(map, [&](int /*turn*/, Number& buffered, Index at) {
        to[at] = Processor::runs_out_of_order && add ? sum(to[at], buffered) : buffered;
      });
    }
  }

private:
  // The CPU's fast path stores whole SIMD registers. It needs a full group and an array without
  // gaps, contiguous along its columns or within each site. Otherwise it writes nothing and returns
  // false.
  KOKKOS_FORCEINLINE_FUNCTION bool write_registers(Number* array, const ArrayMap& map, bool add) {
    if constexpr (lanes > 1 && Count > 3) {
      const bool columns = map.row_stride == 1 && map.by_lex;
      if (!map.has_no_gaps || starts_[size - 1] < 0 || (!columns && map.column_stride != 1)) {
        return false;
      }
      if (columns) {
        write_columns(array + starts_[0], map, add);
      } else {
        write_sites(array, map, add);
      }
    }
    return lanes > 1 && Count > 3;
  }

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION static void update(Number* to, V value, bool add, bool non_temporal) {
    constexpr int count = sizeof(V) / sizeof(Real);
    if (non_temporal) {
      store_non_temporal(to, value);
    } else {
      prefetch_l2(to, size * sizeof(Number));
      store_converted<count>(to->numbers,
                             add ? value + load_converted<Real, count>(to->numbers) : value);
    }
  }

  // The two sites of a checkerboard index are neighbours, and either parity may come first.
  KOKKOS_FORCEINLINE_FUNCTION void write_columns(Number* first, const ArrayMap& map, bool add) {
    Real odd_first[size];
    for (int i = 0; i < size; ++i) {
      odd_first[i] = places_[i & ~1] >= size / 2 ? 1 : 0;
    }
    const bool non_temporal =
        !add && map.is_large &&
        (reinterpret_cast<std::uintptr_t>(first) | map.column_stride * sizeof(Number)) %
                cache_line ==
            0;
    constexpr std::make_integer_sequence<int, lanes> sequence;
    TERCET_NO_UNROLL
    for (int n = 0; n < Count; ++n) {
      Number* column = first + n * map.column_stride;
      TERCET_UNROLL
      for (int i = 0; i < size / 2; i += lanes / 2) {
        const auto even = load_converted<Real, lanes>(numbers_[n][i].numbers);
        const auto odd = load_converted<Real, lanes>(numbers_[n][size / 2 + i].numbers);
        const auto swap = load_converted<Real, lanes>(odd_first + 2 * i) != 0;
        const Lanes<Real> low = swap ? odd : even;
        const Lanes<Real> high = swap ? even : odd;
        update(column + 2 * i, pick_lanes<PairsInTurns<0, lanes>>(low, high, sequence), add,
               non_temporal);
        update(column + 2 * i + lanes / 2,
               pick_lanes<PairsInTurns<lanes / 2, lanes>>(low, high, sequence), add, non_temporal);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_sites(Number* array, const ArrayMap& map, bool add) {
    constexpr int reals = 16 / sizeof(Real);
    const bool non_temporal =
        !add && map.is_large && reinterpret_cast<std::uintptr_t>(array) % 16 == 0;
    TERCET_NO_UNROLL
    for (int slot = 0; slot < size; ++slot) {
      Number* site = array + starts_[slot];
      const int place = places_[slot];
      TERCET_UNROLL
      for (int n = 0; n < Count; n += reals / 2) {
        if constexpr (reals == 2) {
          update(site + n, load_converted<Real, reals>(numbers_[n][place].numbers), add,
                 non_temporal);
        } else {
          const Lanes<std::int64_t, reals / 2> two{
              Kokkos::bit_cast<std::int64_t>(numbers_[n][place]),
              Kokkos::bit_cast<std::int64_t>(numbers_[n + 1][place])};
          update(site + n, Kokkos::bit_cast<Lanes<Real, reals>>(two), add, non_temporal);
        }
      }
    }
  }

  // A CPU's hardware does not follow as many streams as there are columns.
  KOKKOS_FORCEINLINE_FUNCTION void fetch_next(const Number* array, const ArrayMap& map) const {
    constexpr std::size_t bytes = size * sizeof(Number);
    for (int n = 0; n < Count && Processor::relies_on_caches && map.row_stride == 1; ++n) {
      for (std::size_t byte = 0; byte < bytes; byte += cache_line) {
        prefetch_l2(array + starts_[0] + n * map.column_stride, bytes + byte);
      }
    }
  }

  // Shares out the numbers in the order of the array. A GPU thread gets one in each of Count turns.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_number(const ArrayMap& map, const Visit& visit) {
    const Index column_stride = map.column_stride;
    const bool by_column = map.row_stride == 1;
    const auto visit_at = [&](int turn, int slot, int n) {
      if (starts_[slot] >= 0) {
        visit(turn, numbers_[n][places_[slot]], starts_[slot] + n * column_stride);
      }
    };
    if constexpr (Processor::coalesces_accesses) {
      TERCET_UNROLL
      for (int turn = 0; turn < Count; ++turn) {
        const unsigned i = turn * size + Warp::lane();
        visit_at(turn, by_column ? Warp::lane() : i / Count, by_column ? turn : i % Count);
      }
    } else if (by_column) {
      TERCET_NO_UNROLL
      for (int n = 0; n < Count; ++n) {
        TERCET_UNROLL
        for (int slot = 0; slot < size; ++slot) {
          visit_at(0, slot, n);
        }
      }
    } else {
      TERCET_NO_UNROLL
      for (int slot = 0; slot < size; ++slot) {
        const Index start = starts_[slot];
        const int place = places_[slot];
        for (int n = 0; n < Count && start >= 0; ++n) {
          visit(0, numbers_[n][place], start + n * column_stride);
        }
      }
    }
  }

  // The extra number spreads a site over the banks of a GPU's scratch memory.
  alignas(cache_line) Number numbers_[Count][size + Processor::bank_padding];
  Index starts_[size]; // by slot, where the site's row starts in the array; -1 if it is absent
  int places_[size];
};

/// The launch parameters of a kernel that uses a TransposeBuffer.
template <class Real, int Count>
struct TransposingKernel : ScratchTeams<sizeof(Real) == 8 ? 3 : 5> {
  using Scratch = TransposeBuffer<Real, Count>;
  static constexpr int chunk_size = 64;
};

} // namespace tercet::lattice::detail
