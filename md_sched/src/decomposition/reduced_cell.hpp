// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Many cells describe the same periodic lattice: adding one cell vector to another changes no
// image of any atom. These calls choose among them. They never mix in the vector of an open axis.

#include <tercet/md_sched/box.hpp>

namespace tercet::md_sched::detail {

/// The equivalent cell with the shortest vectors, which is called Minkowski-reduced.
Box reduced_cell(const Box& box);

/// The equivalent cell that is a slight strain away from `previous`, or else `box` itself.
Box cell_like(const Box& box, const Box& previous);

/// The length in Å of the shortest periodic vector; infinite if no axis is periodic.
double shortest_period(const Box& box);

/// The least distance in Å between two periodic faces; infinite if no axis is periodic.
double least_width(const Box& box);

inline AxisFlags periodic_axes(const Box& box) {
  return {box.periodic(0), box.periodic(1), box.periodic(2)};
}

} // namespace tercet::md_sched::detail
