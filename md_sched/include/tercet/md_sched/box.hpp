// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/any_view.hpp>
#include <tercet/core/detail/access.hpp>
#include <tercet/core/detail/arch/strict_math.hpp>

namespace tercet::md_sched {

/// A Cartesian vector in Å, or its three fractional coordinates.
using Vector = Kokkos::Array<double, 3>;

/// One flag for each of the axes a, b and c.
using AxisFlags = Kokkos::Array<bool, 3>;

/// Atom positions in Å, indexed (atom, xyz). Atoms may lie outside the cell.
using Positions = View<const double* [3]>;

/// A parameter for positions: any View of doubles indexed (atom, xyz), whatever its layout.
using AnyPositions = AnyView<const double* [3]>;

/// The largest coordinate, cell edge or cutoff that is accepted, in Å.
inline constexpr double max_length = 1e9;

namespace detail {

using namespace tercet::detail;

/// (u0 v0 + u1 v1) + u2 v2, rounded after every operation: the same bits on every backend.
KOKKOS_INLINE_FUNCTION double dot(const Vector& u, const Vector& v) {
  return unfused_add(unfused_add(unfused_multiply(u[0], v[0]), unfused_multiply(u[1], v[1])),
                     unfused_multiply(u[2], v[2]));
}

/// u - v, which fast math may not merge with the operations around it.
KOKKOS_INLINE_FUNCTION Vector difference(const Vector& u, const Vector& v) {
  return {opaque(u[0] - v[0]), opaque(u[1] - v[1]), opaque(u[2] - v[2])};
}

/// False for NaN too.
KOKKOS_INLINE_FUNCTION bool in_range(const Vector& v) {
  return is_within(v[0], max_length) && is_within(v[1], max_length) && is_within(v[2], max_length);
}

} // namespace detail

/// The three cell vectors, in Å.
struct Lattice {
  Vector a{1, 0, 0}; ///< The first cell vector.
  Vector b{0, 1, 0}; ///< The second cell vector.
  Vector c{0, 0, 1}; ///< The third cell vector.

  /// (f0 a + f1 b) + f2 c, without fused multiply-add.
  [[nodiscard]] KOKKOS_FUNCTION Vector cartesian(const Vector& fractional) const {
    return {detail::dot(fractional, {a[0], b[0], c[0]}),
            detail::dot(fractional, {a[1], b[1], c[1]}),
            detail::dot(fractional, {a[2], b[2], c[2]})};
  }
};

/// A simulation cell of any shape, periodic along some, all or none of its axes.
class Box {
public:
  /// No cell: open along x, y and z.
  Box() = default;

  /// The vector of an open axis is ignored, and replaced by a unit vector at right angles to the
  /// other two.
  /// @throws Error if the periodic vectors are not finite or not independent.
  explicit Box(const Lattice& lattice, const AxisFlags& periodic = {true, true, true});

  /// The cell vectors, with unit vectors along open axes.
  [[nodiscard]] KOKKOS_FUNCTION const Lattice& lattice() const { return lattice_; }

  /// Whether axis 0, 1 or 2 is periodic.
  [[nodiscard]] KOKKOS_FUNCTION bool periodic(int axis) const { return periodic_[axis]; }

  /// The distance in Å between the two faces that an axis crosses; 1 along an open axis.
  [[nodiscard]] KOKKOS_FUNCTION double width(int axis) const { return width_[axis]; }

  /// The inverse of Lattice::cartesian. Nothing is wrapped.
  [[nodiscard]] KOKKOS_FUNCTION Vector fractional(const Vector& position) const {
    return {detail::dot(position, reciprocal_.a), detail::dot(position, reciprocal_.b),
            detail::dot(position, reciprocal_.c)};
  }

private:
  Lattice lattice_;
  Lattice reciprocal_;
  Vector width_{1, 1, 1};
  AxisFlags periodic_{false, false, false};
};

namespace detail {

/// The periodic image of a separation whose fractional coordinates are within 1/2.
KOKKOS_INLINE_FUNCTION Vector without_whole_cells(const Box& box, const Vector& separation) {
  Vector cells = box.fractional(separation);
  for (int d = 0; d < 3; ++d) {
    cells[d] = box.periodic(d) ? Kokkos::round(cells[d]) : 0.0;
  }
  return difference(separation, box.lattice().cartesian(cells));
}

} // namespace detail
} // namespace tercet::md_sched
