// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The bins of the neighbour search, which are at least a cutoff wide where the cell allows.
//
// A bin is only a key by which the atoms are sorted, so empty bins cost nothing, and a structure
// may be mostly vacuum. An open axis needs no bounds either: its bins are counted modulo a number
// so large that atoms which share a key without being close are rare.

#include "neighbours/outputs.hpp"

#include <tercet/core/detail/radix_sort.hpp>

namespace tercet::md_sched::detail {

/// The bins of one structure.
struct Bins {
  Box cell;                        // the caller's, or an equivalent one with less shear
  Kokkos::Array<Indices, 3> basis; // its vectors, in units of the caller's
  Indices count;                   // along each axis
  Indices reach;                   // the bins to either side that may hold a neighbour
  Vector per_unit;                 // the bins in one fractional unit
  std::uint64_t first_key;         // above all keys of the earlier structures

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t key(const Indices& bin) const {
    return first_key + bin[0] +
           static_cast<std::uint64_t>(count[0]) * (bin[1] + Index{count[1]} * bin[2]);
  }

  /// Whole cells, in units of the caller's vectors.
  [[nodiscard]] KOKKOS_FUNCTION Vector in_given_basis(const Vector& cells) const {
    Vector given{};
    for (int d = 0; d < 3; ++d) {
      given[d] = cells[0] * basis[0][d] + cells[1] * basis[1][d] + cells[2] * basis[2][d];
    }
    return given;
  }

  struct Place {
    Indices bin;
    Vector cells; // that are subtracted to wrap the atom
  };

  /// The position must be in range.
  [[nodiscard]] KOKKOS_FUNCTION Place locate(const Vector& position) const {
    const Vector fractional = cell.fractional(position);
    Place place{};
    for (int d = 0; d < 3; ++d) {
      place.cells[d] = cell.periodic(d) ? Kokkos::floor(fractional[d]) : 0.0;
      const auto bin =
          static_cast<Index>(Kokkos::floor(opaque(fractional[d] - place.cells[d]) * per_unit[d]));
      place.bin[d] = static_cast<int>(cell.periodic(d) ? Kokkos::min(bin, Index{count[d] - 1})
                                                       : bin & (count[d] - 1));
    }
    return place;
  }
};

/// All structures of a call.
struct Structures {
  View<const Bins*> bins;
  View<const Index*> first_atom; // [structure + 1]; sorting by key keeps each in its range

  [[nodiscard]] KOKKOS_FUNCTION Index of_atom(Index atom) const {
    return lower_bound(first_atom.data(), static_cast<Index>(first_atom.size()), atom + 1) - 1;
  }
};

} // namespace tercet::md_sched::detail
