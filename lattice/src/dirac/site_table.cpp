// SPDX-License-Identifier: BSD-3-Clause

#include "dirac/site_table.hpp"

#include "field/aligned_memory.hpp"

#include <tercet/core/detail/arch/strict_math.hpp>

namespace tercet::lattice::detail {

struct LargestMagnitude {
  View<const double*> numbers;

  KOKKOS_FUNCTION void operator()(Index i, double& largest) const {
    largest = is_nan(numbers(i)) ? Kokkos::Experimental::infinity_v<double>
                                 : Kokkos::max(largest, Kokkos::abs(numbers(i)));
  }
};

/// Runs over the sites, with those that fill up the last tile.
template <class Storage>
struct FillTable {
  View<const double**> numbers;
  View<std::byte*> bytes;
  double step;

  KOKKOS_FUNCTION void operator()(Index cb) const {
    constexpr int sites = TableTile<Storage>::sites;
    constexpr int width = TableTile<Storage>::width;
    const int count = numbers.extent_int(0);
    Storage* tile = reinterpret_cast<Storage*>(bytes.data()) + cb / sites * sites * count;
    for (int k = 0; k < count; ++k) {
      const double value = cb < static_cast<Index>(numbers.extent(1)) ? numbers(k, cb) : 0;
      tile[(k / width * sites + cb % sites) * width + k % width] =
          static_cast<Storage>(is_fixed_point<Storage> ? Kokkos::nearbyint(value / step) : value);
    }
  }
};

template <class Storage>
SiteTable table_in(const ExecutionSpace& exec, const char* name, const View<double**>& numbers,
                   double largest) {
  require(largest <= std::numeric_limits<RealOf<Storage>>::max(), name,
          ": expected numbers that are finite in ", precision_of<Storage>, ", got ", largest);
  constexpr Index tile = TableTile<Storage>::sites;
  const Index sites = ceil_div<Index>(numbers.extent(1), tile) * tile;
  const SiteTable table{allocate_aligned(exec, std::string("tercet::lattice::") + name,
                                         sites * numbers.extent(0) * sizeof(Storage)),
                        is_fixed_point<Storage> && largest > 0 ? largest / fixed_point_one<Storage>
                                                               : 1};
  Kokkos::parallel_for("tercet::lattice::table::fill", RangePolicy<>(exec, 0, sites),
                       FillTable<Storage>{numbers, table.bytes, table.step});
  exec.fence("tercet::lattice::table");
  return table;
}

SiteTable make_table(const ExecutionSpace& exec, const char* name, const View<double**>& numbers,
                     Precision precision) {
  double largest = 0;
  Kokkos::parallel_reduce("tercet::lattice::table::largest",
                          RangePolicy<>(exec, 0, static_cast<Index>(numbers.size())),
                          LargestMagnitude{View<const double*>(numbers.data(), numbers.size())},
                          Kokkos::Max<double>(largest));
  const auto make = precision == Precision::float64   ? table_in<double>
                    : precision == Precision::float32 ? table_in<float>
                                                      : table_in<Half>;
  return make(exec, name, numbers, largest);
}

} // namespace tercet::lattice::detail
