// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/patch_grid.hpp>

namespace tercet::md_sched {

/// The interactions between two patches, or within one. For atoms i of `patch0` and j of `patch1`,
/// each measured from its patch's centre, the separation is x_i + lattice.cartesian(offset) - x_j,
/// with the lattice of PatchGrid::box.
struct Compute {
  int patch0 = 0;  ///< Index into the list of patches; the pid, if the list is the whole grid.
  int patch1 = 0;  ///< Likewise.
  Vector offset{}; ///< (centre(patch0) - centre(patch1)) - shift, fractional.
  Indices shift{}; ///< The periodic image of `patch1`, in cells. The order does not use it.
};

/// Whether a compute pairs a patch with itself, and not with one of its own images.
KOKKOS_INLINE_FUNCTION bool is_self(const Compute& compute) {
  return compute.patch0 == compute.patch1 && compute.shift[0] == 0 && compute.shift[1] == 0 &&
         compute.shift[2] == 0;
}

/// The squared distance between the two patch centres, in Å². Symmetric neighbours differ in it
/// only by rounding, so it is free of fused multiply-add under any compiler flags.
KOKKOS_INLINE_FUNCTION double distance_squared(const Lattice& lattice, const Compute& compute) {
  const Vector v = lattice.cartesian(compute.offset);
  return detail::dot(v, v);
}

/// Writes the grid's compute_count() computes in NAMD's registration order: the self computes by
/// pid, then for each pid the steps (dc, db, da) > (0, 0, 0) in lexicographic order. It only
/// enqueues.
/// @throws Error if `computes` has another size.
void list_computes(const ExecutionSpace& exec, const PatchGrid& grid,
                   const AnyView<Compute*>& computes);

} // namespace tercet::md_sched
