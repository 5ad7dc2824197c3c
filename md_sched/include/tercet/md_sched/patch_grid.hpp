// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/box.hpp>

namespace tercet::md_sched {

/// The most patches along one axis that a patch may look ahead. Only a cell far thinner than the
/// cutoff needs more than 2.
inline constexpr int max_reach = 64;

/// The most computes that a grid may have.
inline constexpr Index max_computes = Index{1} << 26;

/// A patch's indices (ia, ib, ic), or a step between patches or cells.
using Indices = Kokkos::Array<int, 3>;

/// How one axis is cut. Lengths are fractional, which along an open axis means Å. Atoms beyond the
/// patches belong to the nearer edge patch.
struct PatchAxis {
  int count = 1;        ///< Patches along the axis.
  int reach = 1;        ///< Patches this many steps apart interact: 1, or 2 for twoAway.
  double length = 1;    ///< Of all patches together; at most 1 along a periodic axis.
  double origin = -0.5; ///< Where the first patch begins.
};

/// Where an atom lies in a PatchGrid.
struct Location {
  int pid = 0;       ///< Its patch.
  Vector relative{}; ///< Its position in Å, wrapped and measured from that patch's centre.
};

/// A box cut into patches, numbered pid = ia + na (ib + nb ic). Kernels may capture it by value.
class PatchGrid {
public:
  /// A grid of the caller's own choice; make_patch_grid chooses one from a cutoff.
  /// @throws Error for an axis that is out of range, or for more than max_computes computes.
  PatchGrid(const Box& box, const Kokkos::Array<PatchAxis, 3>& axes);

  /// The cell that is cut. Offsets and shifts of computes count in its vectors.
  [[nodiscard]] KOKKOS_FUNCTION const Box& box() const { return box_; }

  /// How axis 0, 1 or 2 is cut.
  [[nodiscard]] KOKKOS_FUNCTION const PatchAxis& axis(int axis) const { return axes_[axis]; }

  /// na nb nc.
  [[nodiscard]] KOKKOS_FUNCTION Index patch_count() const {
    return Index{axes_[0].count} * axes_[1].count * axes_[2].count;
  }

  /// Self and pair computes together.
  [[nodiscard]] KOKKOS_FUNCTION Index compute_count() const { return compute_count_; }

  /// The patch at (ia, ib, ic).
  [[nodiscard]] KOKKOS_FUNCTION int pid(const Indices& indices) const {
    return indices[0] + axes_[0].count * (indices[1] + axes_[1].count * indices[2]);
  }

  /// The inverse of pid().
  [[nodiscard]] KOKKOS_FUNCTION Indices indices(int pid) const {
    const int row = pid / axes_[0].count;
    return {pid % axes_[0].count, row % axes_[1].count, row / axes_[1].count};
  }

  /// A patch's fractional centre: ((i + 0.5) / count) length + origin.
  [[nodiscard]] KOKKOS_FUNCTION Vector centre(const Indices& indices) const {
    Vector centre{};
    for (int d = 0; d < 3; ++d) {
      const PatchAxis& cut = axes_[d];
      const double fraction = detail::strict_divide(indices[d] + 0.5, 1.0 * cut.count);
      centre[d] = detail::unfused_add(detail::unfused_multiply(fraction, cut.length), cut.origin);
    }
    return centre;
  }

  /// Wraps along periodic axes, to the image that is nearest to the middle of the grid. Beyond an
  /// edge, an atom belongs to the edge patch. The position must be finite.
  [[nodiscard]] KOKKOS_FUNCTION Location locate(const Vector& position) const {
    const Vector fractional = box_.fractional(position);
    Vector image{};
    Indices indices{};
    for (int d = 0; d < 3; ++d) {
      const PatchAxis& cut = axes_[d];
      const double from_origin = detail::opaque(fractional[d] - cut.origin);
      const double half_gap = detail::opaque((1 - cut.length) / 2);
      image[d] = box_.periodic(d) ? Kokkos::floor(from_origin + half_gap) : 0.0;
      const double along = detail::strict_divide(from_origin - image[d], cut.length);
      const double index = Kokkos::clamp(along * cut.count, 0.0, 1.0 * cut.count);
      indices[d] = Kokkos::min(static_cast<int>(index), cut.count - 1);
    }
    const Vector middle = centre(indices);
    const Vector anchor = box_.lattice().cartesian(
        {middle[0] + image[0], middle[1] + image[1], middle[2] + image[2]});
    return {pid(indices),
            {position[0] - anchor[0], position[1] - anchor[1], position[2] - anchor[2]}};
  }

private:
  Box box_;
  Kokkos::Array<PatchAxis, 3> axes_;
  Index compute_count_ = 0;
};

/// What sizes the patches. They are cutoff + skin + padding + margin wide, in Å.
struct PatchOptions {
  double cutoff = 0;    ///< The range of the interaction; it has no default.
  double skin = 0;      ///< NAMD's pairlistdist minus the cutoff.
  double padding = 2.5; ///< Room for hydrogens that stay in their heavy atom's patch.
  double margin = 0;    ///< Room for the cell to shrink under pressure control.
  AxisFlags two_away{false, false, false}; ///< Halves the patches along an axis.
  int min_atoms_per_patch = 40;            ///< Patches grow until they average this; 0 never.
  int min_patches = 1; ///< With fewer, twoAway is turned on for a, then b, then c.
};

/// Chooses the patches by NAMD's rules. Along an open axis the grid is centred on the atoms,
/// outliers aside, and so it is along a periodic axis that is mostly vacuum. A cell thinner than a
/// patch gets a longer reach. If it is that thin only through strong shear, the reduced cell of the
/// same lattice is cut instead, and PatchGrid::box returns that. Fences `exec` if an axis is open
/// or the cell is nearly empty.
/// @throws Error for an option that is out of range, or for more than max_computes computes.
PatchGrid make_patch_grid(const ExecutionSpace& exec, const Box& box, const AnyPositions& positions,
                          const PatchOptions& options);

} // namespace tercet::md_sched
