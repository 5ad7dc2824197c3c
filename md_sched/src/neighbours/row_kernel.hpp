// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The search for each atom's row of neighbours. It runs twice: to count, and then to write.
//
// Atoms are in slots, sorted by bin with a fastest. So the bins that are in reach along a hold one
// range of slots for each periodic image, which a binary search finds. A warp takes a run of atoms
// that share a bin. It collects the candidates, which are the atoms of those ranges that come near
// the run's bounding box, and then each atom of the run meets them a lane at a time.

#include "neighbours/bins.hpp"

#include <tercet/core/detail/arch/atomics.hpp>
#include <tercet/core/detail/arch/compaction.hpp>
#include <tercet/core/detail/arch/warp_lanes.hpp>

namespace tercet::md_sched::detail {

/// What the search knows of a slot, besides its place.
struct alignas(16) SlotAtom {
  int atom;
  Indices cells; // that wrapped it, in the caller's basis; for a candidate, less its image's shift
};

struct SortedAtoms {
  View<const std::uint64_t*> keys;
  View<SlotAtom*> atoms;
  View<Indices*> bins;
  View<double* [4]> places; // wrapped x, y and z, and the atom's index; padded by a warp's lanes
};

/// What the host must know before it makes room for the pairs. It fetches both with one wait.
struct Tally {
  static constexpr Index none = std::numeric_limits<Index>::max();

  Index bad_atom = none; // the first whose position is out of range
  Index pairs = 0;       // that have been counted so far

  /// This also stops the count before it starts, as too many pairs would.
  KOKKOS_FUNCTION void report(Index atom) {
    Kokkos::atomic_min(&bad_atom, atom);
    Kokkos::atomic_store(&pairs, +none);
  }
};

struct SearchRows {
  static constexpr int slots_per_item = tuned({.gpu = 8, .cpu = 32});
  static constexpr int capacity = tuned({.gpu = 128, .cpu = 320}); // of candidates
  static constexpr int warps_per_team = warp_width == 32 ? 2 : 1;
  static constexpr int min_blocks_per_sm = 8;
  static constexpr int chunk_size = 4;
  static constexpr int step = warp_lanes<double>;
  using V = Lanes<double>;
  using Integer = IntegerLike<double>;

  struct Scratch {
    /// A candidate's x, y and z, and its atom's index plus a quarter of the sign of its shift. That
    /// number is an atom's own index only for itself, and is larger for the pairs of a half list.
    alignas(64) double places[4][capacity + 2 * step];
    SlotAtom atoms[capacity + step];
    Integer hits[capacity + 2 * step];
    Index next[slots_per_item]; // each atom's count, or where its next pair goes
  };

  Structures structures;
  SortedAtoms sorted;
  View<Index*> first; // [atom]: receives the counts, and then says where to write
  View<Tally*> tally;
  Index most_pairs; // Counting stops beyond it.
  double cutoff_squared;
  bool full;
  bool writing; // One kernel counts and writes, so that the two cannot round differently.
  PairWriter writer;

  /// Slots that share a bin.
  struct Run {
    Index begin;
    int size;
    Vector low; // of the bounding box
    Vector high;
    int candidates;
    Index found;
  };

  KOKKOS_FUNCTION void operator()(Index item, Scratch& scratch) const {
    const Index end =
        Kokkos::min((item + 1) * slots_per_item, static_cast<Index>(sorted.atoms.size()));
    for (Index begin = item * slots_per_item; begin < end;) {
      if (!writing && Warp::ballot(load_relaxed(tally(0).pairs) > most_pairs) != 0) {
        return;
      }
      Run run = run_from(begin, end);
      for (int k = Warp::lane(); k < run.size; k += warp_width) {
        scratch.next[k] = writing ? first(sorted.atoms(begin + k).atom) : 0;
        if (Processor::relies_on_caches && writing) {
          writer.prefetch(scratch.next[k], first(sorted.atoms(begin + k).atom + 1));
        }
      }
      search_around(run, scratch);
      meet_candidates(run, scratch);
      for (int k = Warp::lane(); k < run.size && !writing; k += warp_width) {
        first(sorted.atoms(begin + k).atom) = scratch.next[k];
      }
      if (!writing && Warp::lane() == 0) {
        Kokkos::atomic_add(&tally(0).pairs, run.found);
      }
      begin += run.size;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Vector place_of(Index slot) const {
    return {sorted.places(slot, 0), sorted.places(slot, 1), sorted.places(slot, 2)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Run run_from(Index begin, Index end) const {
    Run run{begin, 1, place_of(begin), place_of(begin), 0, 0};
    for (; begin + run.size < end && sorted.keys(begin + run.size) == sorted.keys(begin);
         ++run.size) {
      const Vector at = place_of(begin + run.size);
      TERCET_UNROLL
      for (int c = 0; c < 3; ++c) {
        run.low[c] = Kokkos::min(run.low[c], at[c]);
        run.high[c] = Kokkos::max(run.high[c], at[c]);
      }
    }
    return run;
  }

  /// The floor of bin / count.
  KOKKOS_FORCEINLINE_FUNCTION static int period_of(int bin, int count) {
    return bin >= 0 ? (bin < count ? 0 : bin / count) : -((count - 1 - bin) / count);
  }

  /// The first of the slots from `begin` up to `end` whose key is not below `key`. The search
  /// widens from a guess, which is close where the atoms are spread evenly.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index find_key(std::uint64_t key, Index begin,
                                                           Index end, double guess) const {
    const std::uint64_t* keys = sorted.keys.data();
    const auto near = static_cast<Index>(Kokkos::clamp<double>(guess, begin, end));
    Index reach = 64;
    while ((near - reach > begin && keys[near - reach] >= key) ||
           (near + reach < end && keys[near + reach] < key)) {
      reach *= 4;
    }
    Index low = Kokkos::max(near - reach, begin);
    for (Index size = Kokkos::min(near + reach, end) - low; size > 0; size /= 2) {
      // A mask leaves no branch to mispredict.
      low += (size - size / 2) & -Index{keys[low + size / 2] < key};
    }
    return low;
  }

  KOKKOS_FORCEINLINE_FUNCTION void search_around(Run& run, Scratch& scratch) const {
    const Index structure = structures.of_atom(run.begin);
    const Bins& bins = structures.bins(structure);
    const Index begin = structures.first_atom(structure);
    const Index end = structures.first_atom(structure + 1);
    const Indices home = sorted.bins(run.begin);
    const Indices count = bins.count;
    const int low = home[0] - bins.reach[0];
    const int high = home[0] + bins.reach[0];
    const std::uint64_t own_key = sorted.keys(run.begin);
    const double slots_per_key = static_cast<double>(end - begin) /
                                 static_cast<double>(sorted.keys(end - 1) - sorted.keys(begin) + 1);
    const auto find = [&](std::uint64_t key) {
      const auto ahead = static_cast<double>(static_cast<std::int64_t>(key - own_key));
      return find_key(key, begin, end, static_cast<double>(run.begin) + ahead * slots_per_key);
    };
    for (int c = home[2] - bins.reach[2]; c <= home[2] + bins.reach[2]; ++c) {
      for (int b = home[1] - bins.reach[1]; b <= home[1] + bins.reach[1] && run.found <= most_pairs;
           ++b) {
        Indices period{period_of(low, count[0]), period_of(b, count[1]), period_of(c, count[2])};
        const std::uint64_t row = bins.key({0, b - period[1] * count[1], c - period[2] * count[2]});
        for (; period[0] * count[0] <= high; ++period[0]) {
          const int from = Kokkos::max(low - period[0] * count[0], 0);
          const int beyond = Kokkos::min(high + 1 - period[0] * count[0], count[0]);
          collect(bins, period, find(row + from), find(row + beyond), run, scratch);
        }
      }
    }
  }

  /// Adds the candidates among the slots from `begin` up to `end`, moved by whole periods.
  KOKKOS_FORCEINLINE_FUNCTION void collect(const Bins& bins, const Indices& period, Index begin,
                                           Index end, Run& run, Scratch& scratch) const {
    Vector cells{};
    TERCET_UNROLL
    for (int d = 0; d < 3; ++d) {
      cells[d] = bins.cell.periodic(d) ? period[d] : 0;
    }
    const Vector offset = bins.cell.lattice().cartesian(cells);
    const Indices shift = rounded(bins.in_given_basis(cells));
    const double sign = is_positive(shift) ? 1 : (shift[0] | shift[1] | shift[2]) != 0 ? -1 : 0;
    const double limit = cutoff_squared * (1 + 1e-12);
    const auto stride = static_cast<Index>(sorted.places.extent(0));
    for (Index base = begin; base < end; base += step) {
      const double* from = sorted.places.data() + base + Warp::lane();
      V place[4];
      V gap_squared{};
      TERCET_UNROLL
      for (int c = 0; c < 3; ++c) {
        place[c] = load_lanes(from + c * stride) + offset[c];
        const V gap = min_lanes(min_lanes(place[c] - run.low[c], run.high[c] - place[c]), V{});
        gap_squared += gap * gap;
      }
      place[3] = load_lanes(from + 3 * stride) + sign / 4;
      const Warp::Votes votes = votes_of(gap_squared < limit) & first_lanes(end - base);
      TERCET_UNROLL
      for (int c = 0; c < 4; ++c) {
        compress<double>(votes, place[c], scratch.places[c] + run.candidates);
      }
      for_each_vote(writing ? votes : 0, [&](int lane, int rank) {
        const SlotAtom other = sorted.atoms(base + Warp::lane() + lane);
        scratch.atoms[run.candidates + rank] = {
            other.atom,
            {other.cells[0] - shift[0], other.cells[1] - shift[1], other.cells[2] - shift[2]}};
      });
      run.candidates += count_votes(votes);
      if (run.candidates > capacity) {
        meet_candidates(run, scratch);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Warp::Votes first_lanes(Index count) {
    return count < step ? (Warp::Votes{1} << count) - 1 : ~Warp::Votes{0};
  }

  /// Pairs each atom of the run with the candidates, and forgets those.
  TERCET_CPU_NOINLINE void meet_candidates(Run& run, Scratch& scratch) const {
    constexpr double out_of_range = 1e100;
    const int candidates = run.candidates;
    TERCET_UNROLL
    for (auto& numbers : scratch.places) {
      store_lanes<double>(numbers + candidates + Warp::lane(), V{} + out_of_range);
    }
    Warp::sync();
    for (int k = 0; k < run.size; ++k) {
      const Vector at = place_of(run.begin + k);
      const double own = sorted.places(run.begin + k, 3);
      const double below = full ? own : -1;
      const double limit = cutoff_squared;
      int hits = 0;
      for (int base = 0; base < candidates; base += step) {
        const int n = base + Warp::lane();
        const V x = load_lanes(scratch.places[0] + n) - at[0];
        const V y = load_lanes(scratch.places[1] + n) - at[1];
        const V z = load_lanes(scratch.places[2] + n) - at[2];
        const V other = load_lanes(scratch.places[3] + n);
        const Warp::Votes votes =
            votes_of(x * x + y * y + z * z < limit && (other > own || other < below));
        compress<Integer>(votes, count_from<Integer>(n), scratch.hits + hits);
        hits += count_votes(votes);
      }
      const Index next = scratch.next[k];
      Warp::sync();
      if (writing) {
        write_hits(run.begin + k, hits, next, scratch);
      }
      if (Warp::lane() == k % warp_width) {
        scratch.next[k] = next + hits;
      }
      run.found += hits;
      Warp::sync();
    }
    run.candidates = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_hits(Index slot, int hits, Index next,
                                              const Scratch& scratch) const {
    const SlotAtom own = sorted.atoms(slot);
    const Vector at = place_of(slot);
    const PairWriter write = writer;
    for (int hit = Warp::lane(); hit < hits; hit += warp_width) {
      const Integer n = scratch.hits[hit];
      const SlotAtom other = scratch.atoms[n];
      write(next + hit, own.atom, other.atom,
            {own.cells[0] - other.cells[0], own.cells[1] - other.cells[1],
             own.cells[2] - other.cells[2]},
            [&] {
              return Vector{scratch.places[0][n] - at[0], scratch.places[1][n] - at[1],
                            scratch.places[2][n] - at[2]};
            });
    }
  }
};

} // namespace tercet::md_sched::detail
