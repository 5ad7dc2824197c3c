// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Cells and positions from Python's arrays.

#include "array.hpp"

#include <tercet/md_sched.hpp>

namespace tercet::python {

namespace md = md_sched;

/// `cell` has nine numbers for each structure, or nine for all.
inline md::Lattice lattice_from(const HostArray<double>& cell, std::size_t structure = 0) {
  const double* v = cell.data() + 9 * structure % cell.size();
  return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}};
}

/// `periodic` has three flags for each structure, three for all, or one for every axis.
inline md::Box box_from(const HostArray<double>& cell, const HostArray<bool>& periodic,
                        std::size_t structure = 0) {
  const auto flag = [&](int axis) {
    return periodic.data()[(3 * structure + axis) % periodic.size()];
  };
  return about("cell", [&] {
    return md::Box(lattice_from(cell, structure), {flag(0), flag(1), flag(2)});
  });
}

inline md::AnyPositions positions_in(const Array& positions) {
  return positions.view<const double* [3]>({any_extent, 3});
}

} // namespace tercet::python
