// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/radix_sort.hpp>
#include <tercet/core/detail/random.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <numeric>

namespace {

using namespace tercet;

/// Sorts keys with `distinct` different values, whose bits above `bits` must be ignored.
template <class Key, bool GpuSchedule>
void check_sort(detail::RadixSorter<Key, GpuSchedule>& sorter, int count, int bits, int distinct) {
  CAPTURE(sizeof(Key), GpuSchedule, count, bits, distinct);
  const ExecutionSpace exec;
  std::vector<Key> keys(sorter.capacity());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i] = static_cast<Key>(detail::random_bits(1, detail::random_bits(count, i) % distinct));
  }
  std::vector<int> expected(keys.size());
  std::iota(expected.begin(), expected.end(), 0);
  Kokkos::deep_copy(exec, sorter.keys(), to_device(exec, "keys", keys));
  Kokkos::deep_copy(exec, sorter.values(), to_device(exec, "values", expected));
  sorter.sort(exec, count, bits);

  const Key mask = bits == 0 ? 0 : ~Key{0} >> (std::numeric_limits<Key>::digits - bits);
  expected.resize(count);
  std::stable_sort(expected.begin(), expected.end(),
                   [&](int i, int j) { return (keys[i] & mask) < (keys[j] & mask); });
  const std::pair sorted(0, count);
  const auto values = to_host(exec, Kokkos::subview(sorter.values(), sorted));
  const auto sorted_keys = to_host(exec, Kokkos::subview(sorter.keys(), sorted));
  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    wrong += values[i] != expected[i] || sorted_keys[i] != keys[expected[i]] ? 1 : 0;
  }
  CHECK(wrong == 0);
}

template <class Key, bool GpuSchedule>
void check_sizes() {
  constexpr int all_bits = std::numeric_limits<Key>::digits;
  detail::RadixSorter<Key, GpuSchedule> sorter(ExecutionSpace(), "test::sort", 40001);
  for (const int count : {0, 1, 2, 33, 257, 2000, 8193, 10240, 40001}) {
    check_sort(sorter, count, all_bits, count + 1);
    check_sort(sorter, count, all_bits - 1, 5);
    check_sort(sorter, count, 11, count + 1);
    check_sort(sorter, count, 0, 5);
  }
}

} // namespace

TEST_CASE("the radix sort equals std::stable_sort under both schedules") {
  check_sizes<std::uint32_t, detail::Processor::has_warps>();
  check_sizes<std::uint64_t, detail::Processor::has_warps>();
  check_sizes<std::uint64_t, !detail::Processor::has_warps>();
}

TEST_CASE("the radix sort handles more tiles than a team has threads") {
  detail::RadixSorter<std::uint64_t, true> sorter(ExecutionSpace(), "test::sort", 600000);
  check_sort(sorter, 600000, 16, 100000);
}

TEST_CASE("the radix sort refuses what does not fit") {
  const ExecutionSpace exec;
  using Sorter = detail::RadixSorter<std::uint32_t>;
  CHECK_THROWS_AS(Sorter(exec, "test::sort", Index{1} << 31), Error);
  Sorter sorter(exec, "test::sort", 4);
  CHECK_THROWS_AS(sorter.sort(exec, 5), Error);
  CHECK_THROWS_AS(sorter.sort(exec, 4, 33), Error);
}
