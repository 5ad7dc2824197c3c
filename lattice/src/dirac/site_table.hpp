// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A fixed number of reals for each site of one parity, such as its links. The sites of a tile keep
// all their numbers together, so that a kernel reads one stream at offsets that are constants.

#include <tercet/core/views.hpp>

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// Real k of a tile's site s is at ((k / width) * sites + s) * width + k % width.
template <class Storage>
struct TableTile {
  static constexpr int sites = tuned({.gpu = 32, .cpu = lane_count<RealOf<Storage>>});
  static constexpr int width = tuned({.gpu = 16 / sizeof(Storage), .cpu = 1});
};

/// What a kernel needs of a table.
struct TableNumbers {
  const std::byte* bytes = nullptr;
  double step = 1; // the value of a stored 1; fixed point has one for the whole table
};

struct SiteTable {
  View<std::byte*> bytes;
  double step = 1;

  TableNumbers numbers() const { return {bytes.data(), step}; }
};

/// Stores `numbers(k, cb)` in double, float or half, and fences. Their count is a multiple of 8.
SiteTable make_table(const ExecutionSpace& exec, const char* name, const View<double**>& numbers,
                     Precision precision);

/// Reads the sites of one pack from a table with PerSite reals for each. If no other thread will
/// read them, `Once` lets a cache drop them first.
template <class Storage, int PerSite, bool Once>
class TableReader {
  using Real = RealOf<Storage>;
  static constexpr int sites = TableTile<Storage>::sites;
  static constexpr int width = TableTile<Storage>::width;

public:
  KOKKOS_FORCEINLINE_FUNCTION TableReader(const TableNumbers& table, Index cb)
      : start_(reinterpret_cast<const Vector<Storage, width>*>(table.bytes) +
               (cb & -sites) * (PerSite / width) + (cb & (sites - 1))) {}

  /// The stored numbers from `first` on, which is even, and a constant on a GPU.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void read(int first, Lanes<Real> (&reals)[Count]) const {
    if constexpr (Processor::coalesces_accesses) {
      TERCET_UNROLL
      for (int v = 0; v < ceil_div(Count, +width); ++v) {
        Real part[width];
        decode(start_ + (first / width + v) * sites, part);
        TERCET_UNROLL
        for (int j = 0; j < width; ++j) {
          if (const int k = v * width + j - first % width; k >= 0 && k < Count) {
            reals[k] = part[j];
          }
        }
      }
    } else {
      const Storage* numbers = start_[first * sites].numbers;
      for (std::size_t byte = 0; byte < sizeof(Storage) * Count * sites; byte += cache_line) {
        prefetch_l2(numbers, sizeof(Storage) * PerSite * sites + byte);
      }
      for (int k = 0; k < Count; ++k) {
        reals[k] = load_converted<Real, sites>(numbers + k * sites);
      }
    }
  }

private:
  KOKKOS_FORCEINLINE_FUNCTION static void decode(const Vector<Storage, width>* stored,
                                                 Real (&part)[width]) {
    // The hop is short of issue slots, and leaves idle the unit that converts an integer in one.
    const Vector<Storage, width> vector = Once ? load_once(stored) : load_read_only(stored);
    for (int j = 0; j < width; ++j) {
      part[j] = static_cast<Real>(vector.numbers[j]);
    }
  }

  const Vector<Storage, width>* start_;
};

} // namespace tercet::lattice::detail
