// SPDX-License-Identifier: BSD-3-Clause

// Tercet's radix sort beside Kokkos' sort_by_key, on the keys that the modules sort.

#include "cli/bench/machine.hpp"

#include <tercet/core/detail/radix_sort.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/core/version.hpp>

#include <Kokkos_Sort.hpp>

#include <cstdio>

namespace tercet::detail {
namespace {

template <class Key>
struct DrawKeys {
  View<Key*> keys;
  View<int*> values;
  int bits;

  KOKKOS_FUNCTION void operator()(Index i) const {
    keys(i) = static_cast<Key>(random_bits(1, i) >> (64 - bits));
    values(i) = static_cast<int>(i);
  }
};

/// Both times include drawing the keys. Kokkos' sort is not asked to be stable.
template <class Key>
void compare(const char* use, Index count, int bits) {
  const ExecutionSpace exec;
  RadixSorter<Key> sorter(exec, "sort", count);
  const auto draw = [&] {
    Kokkos::parallel_for("draw", RangePolicy<>(exec, 0, count),
                         DrawKeys<Key>{sorter.keys(), sorter.values(), bits});
  };
  const double own = cli::best_seconds([&] {
    draw();
    sorter.sort(exec, count, bits);
  });
  const std::vector<Key> expected = to_host(exec, sorter.keys());
  const double kokkos = cli::best_seconds(
      [&] {
        draw();
        Kokkos::Experimental::sort_by_key(exec, sorter.keys(), sorter.values());
      },
      3);
  require(to_host(exec, sorter.keys()) == expected, "the two sorts differ");
  std::printf("%-22s %8ld keys of %2d bits: own %9.1f us, Kokkos %9.1f us\n", use,
              static_cast<long>(count), bits, 1e6 * own, 1e6 * kokkos);
}

} // namespace
} // namespace tercet::detail

int main(int argc, char** argv) {
  using tercet::detail::compare;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::printf("%s\n", tercet::info().device.c_str());
  compare<std::uint32_t>("atoms by patch", 100000, 8);
  compare<std::uint32_t>("atoms by patch", 1000000, 12);
  compare<std::uint32_t>("tasks by bin", 1000000, 14);
  compare<std::uint64_t>("computes by distance", 2000, 63);
  compare<std::uint64_t>("computes by distance", 1000000, 63);
}
