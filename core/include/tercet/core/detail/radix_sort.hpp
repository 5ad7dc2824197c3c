// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A least-significant-digit radix sort. Each pass counts the keys of every chunk by one 8-bit
// digit, scans the counts, and moves the keys, so it is stable. Kokkos' sort_by_key promises no
// stability, allocates, and takes no number of bits; docs/performance.md compares their speed.

#include <tercet/core/detail/arch/gpu_occupancy.hpp>
#include <tercet/core/detail/arena.hpp>
#include <tercet/core/views.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

namespace tercet::detail {
namespace radix {

inline constexpr int digit_bits = 8;
inline constexpr int digits = 1 << digit_bits;

/// One stable pass from the input to the output buffers, on the field (key >> shift) & mask.
template <class Key>
struct Pass {
  const Key* keys;
  const int* values;
  Key* sorted_keys;
  int* sorted_values;
  Index count;
  int shift;
  Key mask;

  [[nodiscard]] KOKKOS_FUNCTION Key field(Index i) const { return (keys[i] >> shift) & mask; }
  [[nodiscard]] KOKKOS_FUNCTION int digit(Index i) const { return static_cast<int>(field(i)); }
  KOKKOS_FUNCTION void move(Index from, Index to) const {
    sorted_keys[to] = keys[from];
    sorted_values[to] = values[from];
  }
};

/// The CPU schedule: each thread walks through one chunk.
template <class Key>
struct Chunks {
  struct Count {};
  struct Scatter {};
  static constexpr Index min_size = 16384;

  Pass<Key> pass;
  Index chunks;
  int* counts; // [chunk][digit]

  KOKKOS_FUNCTION void operator()(Count /*step*/, Index chunk) const {
    const Pass<Key> local = pass;
    const Index end = first(chunk + 1);
    int histogram[digits] = {};
    for (Index i = first(chunk); i < end; ++i) {
      ++histogram[local.digit(i)];
    }
    for (int digit = 0; digit < digits; ++digit) {
      counts[chunk * digits + digit] = histogram[digit];
    }
  }

  KOKKOS_FUNCTION void operator()(Scatter /*step*/, Index chunk) const {
    int next[digits];
    int sum = 0;
    for (int digit = 0; digit < digits; ++digit) {
      next[digit] = sum;
      for (Index other = 0; other < chunks; ++other) {
        const int count = counts[other * digits + digit];
        next[digit] += other < chunk ? count : 0;
        sum += count;
      }
    }
    const Pass<Key> local = pass;
    const Index end = first(chunk + 1);
    for (Index i = first(chunk); i < end; ++i) {
      local.move(i, next[local.digit(i)]++);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION Index first(Index chunk) const {
    return pass.count * chunk / chunks;
  }
};

/// The GPU schedule: a team takes a tile in rounds of `slots` keys. In a round every key sets its
/// bit in a mask that belongs to its digit, and the bits below it count the equal digits before
/// it. That keeps the pass stable without any vote between lanes.
template <class Key>
struct Tiles {
  struct Count {};
  struct Scan {};
  struct Scatter {};
  static constexpr int slots = 256;
  static constexpr int word_bits = 32;
  static constexpr int words = slots / word_bits;

  using Counters = int[digits];
  using Masks = std::uint32_t[words * digits];

  /// Rounds follow each other, so a list that cannot fill the GPU gets short tiles.
  static constexpr Index size_for(Index count) {
    return std::clamp<Index>(count / (256 * slots), 1, 8) * slots;
  }

  /// No count up to `capacity` has more tiles.
  static constexpr Index most_tiles(Index capacity) {
    return std::max(ceil_div(capacity, size_for(capacity)),
                    std::min<Index>(ceil_div<Index>(capacity, slots), 512));
  }

  Pass<Key> pass;
  Index size;
  Index tiles;
  int* counts; // [digit][tile]; Scan turns each row into its exclusive sums
  int* totals; // [digit]

  KOKKOS_FUNCTION void operator()(Count /*step*/, const Team& team) const {
    const Index tile = team.league_rank();
    auto* histogram = static_cast<int*>(team.team_scratch(0).get_shmem(sizeof(Counters)));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, +digits),
                         [&](int digit) { histogram[digit] = 0; });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile * size, end(tile)),
                         [&](Index i) { Kokkos::atomic_add(&histogram[pass.digit(i)], 1); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, +digits),
                         [&](int digit) { counts[digit * tiles + tile] = histogram[digit]; });
  }

  KOKKOS_FUNCTION void operator()(Scan /*step*/, const Team& team) const {
    int* row = counts + team.league_rank() * tiles;
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, tiles),
                          [&](Index tile, int& sum, bool final) {
                            const int count = row[tile];
                            if (final) {
                              row[tile] = sum;
                              if (tile == tiles - 1) {
                                totals[team.league_rank()] = sum + count;
                              }
                            }
                            sum += count;
                          });
  }

  KOKKOS_FUNCTION void operator()(Scatter /*step*/, const Team& team) const {
    const Index tile = team.league_rank();
    auto* next = static_cast<int*>(team.team_scratch(0).get_shmem(sizeof(Counters)));
    auto* masks = static_cast<std::uint32_t*>(team.team_scratch(0).get_shmem(sizeof(Masks)));
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, +digits),
                          [&](int digit, int& sum, bool final) {
                            if (final) {
                              next[digit] = sum + counts[digit * tiles + tile];
                            }
                            sum += totals[digit];
                          });
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, digits * words),
                         [&](int word) { masks[word] = 0; });
    for (Index first = tile * size; first < end(tile); first += slots) {
      team.team_barrier();
      const Index left = end(tile) - first;
      scatter_round(team, first, left < slots ? static_cast<int>(left) : slots, next, masks);
    }
  }

  /// `masks` is [word][digit], and all zero on entry and on return.
  KOKKOS_FUNCTION void scatter_round(const Team& team, Index first, int filled, int* next,
                                     std::uint32_t* masks) const {
    using Kokkos::Experimental::popcount_builtin;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, filled), [&](int slot) {
      Kokkos::atomic_or(&masks[slot / word_bits * digits + pass.digit(first + slot)],
                        1U << (slot % word_bits));
    });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, filled), [&](int slot) {
      const int digit = pass.digit(first + slot);
      const int own_word = slot / word_bits;
      const std::uint32_t below = (1U << (slot % word_bits)) - 1U;
      int place = next[digit] + popcount_builtin(masks[own_word * digits + digit] & below);
      for (int word = 0; word < own_word; ++word) {
        place += popcount_builtin(masks[word * digits + digit]);
      }
      pass.move(first + slot, place);
    });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, +digits), [&](int digit) {
      for (int word = 0; word < words; ++word) {
        next[digit] += popcount_builtin(masks[word * digits + digit]);
        masks[word * digits + digit] = 0;
      }
    });
  }

  [[nodiscard]] KOKKOS_FUNCTION Index end(Index tile) const {
    return (tile + 1) * size < pass.count ? (tile + 1) * size : pass.count;
  }
};

/// The GPU schedule for short lists, whose time is all launches: one kernel counts, for each key,
/// the keys that precede it.
template <class Key>
struct AllPairs {
  static constexpr Index max_count = 8192;

  Pass<Key> pass;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int count = static_cast<int>(pass.count);
    const int i = team.league_rank() * team.team_size() + team.team_rank();
    if (i >= count) {
      return;
    }
    const Key own = pass.field(i);
    int place = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, count),
        [&](int j, int& sum) {
          const Key other = pass.field(j);
          sum += other < own || (other == own && j < i) ? 1 : 0;
        },
        place);
    Kokkos::single(Kokkos::PerThread(team), [&] { pass.move(i, place); });
  }
};

} // namespace radix

/// A stable ascending sort of unsigned keys with int values, which has its own buffers: fill keys()
/// and values(), call sort(), and ask for both again. Sorting neither allocates nor fences.
/// `GpuSchedule` lets tests run either schedule on any backend.
template <std::unsigned_integral Key, bool GpuSchedule = Processor::has_warps>
class RadixSorter {
public:
  /// Room for `capacity` pairs. Kernels and Views are labelled `label::...`.
  /// @param arena If given, it supplies the buffers, and its memory must outlive them.
  RadixSorter(const ExecutionSpace& exec, const std::string& label, Index capacity,
              Arena* arena = nullptr)
      : count_label_(label + "::count"), scan_label_(label + "::scan"),
        scatter_label_(label + "::scatter") {
    constexpr Index limit = std::numeric_limits<int>::max();
    require(capacity >= 0 && capacity <= limit, label, ": expected 0 to ", limit, " entries, got ",
            capacity);
    const auto make = [&]<class T>(View<T*>& buffer, const char* name, Index size) {
      buffer = arena != nullptr ? arena->take<T*>(size) : allocate<T*>(exec, label + name, size);
    };
    make(keys_, "::keys", capacity);
    make(spare_keys_, "::keys", capacity);
    make(values_, "::values", capacity);
    make(spare_values_, "::values", capacity);
    const Index rows = GpuSchedule ? radix::Tiles<Key>::most_tiles(capacity) + 1
                                   : std::clamp<Index>(capacity / radix::Chunks<Key>::min_size, 1,
                                                       exec.concurrency());
    make(counts_, "::counts", rows * radix::digits);
  }

  [[nodiscard]] Index capacity() const { return static_cast<Index>(keys_.size()); }
  [[nodiscard]] View<Key*> keys() const { return keys_; }
  [[nodiscard]] View<int*> values() const { return values_; }

  /// Sorts the first `count` pairs by the lowest `bits` bits of their keys.
  void sort(const ExecutionSpace& exec, Index count, int bits = key_bits) {
    require(count >= 0 && count <= capacity(), "count: expected 0 to ", capacity(), ", got ",
            count);
    require(bits >= 0 && bits <= key_bits, "bits: expected 0 to ", key_bits, ", got ", bits);
    if (count < 2 || bits == 0) {
      return;
    }
    if constexpr (GpuSchedule) {
      if (count <= radix::AllPairs<Key>::max_count) {
        run_all_pairs(exec, next_pass(count, 0, bits));
        return;
      }
    }
    for (int shift = 0; shift < bits; shift += radix::digit_bits) {
      const auto pass = next_pass(count, shift, std::min(radix::digit_bits, bits - shift));
      if constexpr (GpuSchedule) {
        run_tiles(exec, pass);
      } else {
        run_chunks(exec, pass);
      }
    }
  }

private:
  static constexpr int key_bits = std::numeric_limits<Key>::digits;
  static constexpr int team_size = has_device ? 256 : 1;

  radix::Pass<Key> next_pass(Index count, int shift, int bits) {
    std::swap(keys_, spare_keys_);
    std::swap(values_, spare_values_);
    const Key mask = std::numeric_limits<Key>::max() >> (key_bits - bits);
    return {
        spare_keys_.data(), spare_values_.data(), keys_.data(), values_.data(), count, shift, mask};
  }

  void run_chunks(const ExecutionSpace& exec, const radix::Pass<Key>& pass) const {
    using Kernel = radix::Chunks<Key>;
    const Index rows = static_cast<Index>(counts_.size()) / radix::digits;
    const Index chunks = std::clamp<Index>(pass.count / Kernel::min_size, 1, rows);
    const Kernel kernel{pass, chunks, counts_.data()};
    if (!has_device && chunks == 1) { // Starting the threads may take longer than the sort.
      kernel(typename Kernel::Count{}, 0);
      return kernel(typename Kernel::Scatter{}, 0);
    }
    Kokkos::parallel_for(count_label_, RangePolicy<typename Kernel::Count>(exec, 0, chunks),
                         kernel);
    Kokkos::parallel_for(scatter_label_, RangePolicy<typename Kernel::Scatter>(exec, 0, chunks),
                         kernel);
  }

  void run_tiles(const ExecutionSpace& exec, const radix::Pass<Key>& pass) const {
    using Kernel = radix::Tiles<Key>;
    constexpr std::size_t scatter_bytes =
        sizeof(typename Kernel::Counters) + sizeof(typename Kernel::Masks);
    static_assert(Occupancy<team_size, 1, scatter_bytes>::teams == 1);
    const Index size = Kernel::size_for(pass.count);
    const auto tiles = static_cast<int>(ceil_div(pass.count, size));
    const Kernel kernel{pass, size, tiles, counts_.data() + radix::digits, counts_.data()};
    Kokkos::parallel_for(
        count_label_,
        TeamPolicy<typename Kernel::Count>(exec, tiles, team_size)
            .set_scratch_size(0, Kokkos::PerTeam(sizeof(typename Kernel::Counters))),
        kernel);
    Kokkos::parallel_for(scan_label_,
                         TeamPolicy<typename Kernel::Scan>(exec, radix::digits, team_size), kernel);
    Kokkos::parallel_for(scatter_label_,
                         TeamPolicy<typename Kernel::Scatter>(exec, tiles, team_size)
                             .set_scratch_size(0, Kokkos::PerTeam(scatter_bytes)),
                         kernel);
  }

  void run_all_pairs(const ExecutionSpace& exec, const radix::Pass<Key>& pass) const {
    const int lanes = std::min(team_size, TeamPolicy<>::vector_length_max());
    const int keys_per_team = team_size / lanes;
    const int teams = ceil_div(static_cast<int>(pass.count), keys_per_team);
    Kokkos::parallel_for(scatter_label_, TeamPolicy<>(exec, teams, keys_per_team, lanes),
                         radix::AllPairs<Key>{pass});
  }

  std::string count_label_;
  std::string scan_label_;
  std::string scatter_label_;
  View<Key*> keys_;
  View<Key*> spare_keys_;
  View<int*> values_;
  View<int*> spare_values_;
  View<int*> counts_;
};

/// The first position in the ascending `keys[0, count)` whose key is not below `key`.
template <class Key>
KOKKOS_FUNCTION Index lower_bound(const Key* keys, Index count, Key key) {
  Index low = 0;
  Index high = count;
  while (low < high) {
    const Index middle = (low + high) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

} // namespace tercet::detail
