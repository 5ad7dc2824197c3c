// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "gaussian/shape.hpp"

#include <limits>

namespace tercet::grid::detail {

/// The shape of CP2K's stepped sphere on an orthorhombic grid. CP2K measures a point's distance
/// from the grid cell that holds the centre, in whole steps, so the covered points do not depend on
/// where in that cell the centre lies. The Gaussian is the product of one factor for each axis. A
/// point is covered if its squared distance along z fits in the room that x and y leave.
template <class Real>
class SteppedSphere {
public:
  using value_type = Real;
  static constexpr bool stepped = true;
  static constexpr int registers_per_column = 1;
  static constexpr int longest_column = std::numeric_limits<int>::max();

  KOKKOS_FORCEINLINE_FUNCTION SteppedSphere(const Gaussian& gaussian, const LevelRecord& level)
      : weight_{static_cast<Real>(level.shear.xx), static_cast<Real>(level.shear.yy)},
        fraction_{static_cast<Real>(gaussian.fraction[0]), static_cast<Real>(gaussian.fraction[1]),
                  static_cast<Real>(gaussian.fraction[2])},
        exponent_(static_cast<Real>(gaussian.exponent)),
        // In float the tolerance is below rounding, which must not lose the points on the surface.
        radius2_(static_cast<Real>(gaussian.radius * gaussian.radius *
                                   (sizeof(Real) == 8 ? 1 : 1 + 1e-6))),
        on_z_axis_(-radius2_ - static_cast<Real>(2 * stepped_tolerance * gaussian.radius)) {}

  /// The factor along an axis is exp(-exponent(axis) offset^2).
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real exponent(int axis) const {
    return axis == 2 ? exponent_ : exponent_ * weight(axis);
  }

  template <class Value>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value offset(int axis, Value steps) const {
    return steps - (axis == 0 ? fraction_[0] : axis == 1 ? fraction_[1] : fraction_[2]);
  }

  /// The squared distance along x or y of the point `more` steps after `steps`; along y, less the
  /// squared radius. A point's first distance that is not zero, in the order x, y, z, is
  /// `shortened` by the tolerance. The test along z knows no tolerance, so where x and y are both
  /// zero, the room grows by it instead.
  template <class Value>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value square(int axis, Value steps, int more,
                                                         bool shortened) const {
    const Value distance = abs_lanes<Real>(steps + (static_cast<Real>(more) - Real(0.5))) -
                           (shortened ? Real(0.5 + stepped_tolerance) : Real(0.5));
    const Value square = weight(axis) * distance * distance - (axis == 1 ? radius2_ : 0);
    return !shortened ? square : distance < 0 ? (axis == 1 ? on_z_axis_ : 0) - Value{} : square;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Coordinate<Lanes<Real>>
  coordinate(int axis, Lanes<Real> steps) const {
    const Lanes<Real> r = offset(axis, steps);
    return {r, exp_lanes<Real>(-exponent(axis) * r * r), square(axis, steps, 0, false),
            square(axis, steps, 0, true)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Coordinate<Real> beside(const Coordinate<Real>& x,
                                                                    Real steps, int more) const {
    const Real y2 = square(1, steps, more, !(x.near > 0));
    return {offset(1, steps) + static_cast<Real>(more), 0, y2, y2};
  }

  /// The squared distance along z.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value key(Value steps) {
    const Value distance = steps - 1 > -steps ? steps - 1 : -steps;
    return distance * distance;
  }

  /// The largest key that a column covers, from its squares along x and y.
  KOKKOS_FORCEINLINE_FUNCTION static Lanes<Count<Real>> room(Lanes<Real> x2, Lanes<Real> y2) {
    if constexpr (Processor::has_simd) {
      return -x2 - y2;
    } else {
      return floor_count<Real>(-x2 - y2);
    }
  }

  /// More than the rounding of a height.
  static constexpr float margin = 0.01F;

  /// Rounded down, about how many points a column with this room covers on either side. None is
  /// missing with `margin` as the excess, and none is too many with minus that.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value height(Value room, float excess) {
    const Value positive = room > 0 ? room : 1e-6F - Value{};
    if constexpr (Processor::has_simd) {
      return room < 0 ? Value{} : sqrt_lanes<Real>(positive) + (1 + excess);
    } else {
      return room < 0 ? 0 : positive * Kokkos::rsqrt(positive) + (1 + excess); // One instruction.
    }
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Interval steps_of(Value height) {
    return {1 - static_cast<int>(height), static_cast<int>(height)};
  }

  /// The largest square along x that a row covers on the plane with this key. Where x is zero, the
  /// tolerance along y decides.
  KOKKOS_FORCEINLINE_FUNCTION static Lanes<Real> room_along_x(Lanes<Real> y_far, Lanes<Real> y_near,
                                                              Real key) {
    const Lanes<Real> room = -key - y_far;
    return room > 0 ? room : key <= -y_near ? Lanes<Real>{} : -1 - Lanes<Real>{};
  }

  /// The factors are the whole Gaussian.
  struct Unweighted {
    template <class Mask, class Value>
    KOKKOS_FORCEINLINE_FUNCTION static Value weigh(int /*r*/, Mask /*covered*/, Value value) {
      return value;
    }
  };

  template <int Rows>
  class Columns : public Unweighted {
  public:
    KOKKOS_FORCEINLINE_FUNCTION Columns(const SteppedSphere& /*sphere*/,
                                        const Coordinate<Lanes<Real>>& x,
                                        const Coordinate<Lanes<Real>> (&y)[Rows],
                                        Interval /*planes*/) {
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        room_[r] = room(x.near, x.near > 0 ? y[r].far : y[r].near);
      }
    }

    /// For a GPU. A CPU finds the heights of many blocks at once.
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Interval steps() const {
      int most = room_[0];
      TERCET_UNROLL
      for (int r = 1; r < Rows; ++r) {
        most = Kokkos::max(most, room_[r]);
      }
      return steps_of(height(static_cast<float>(most), margin));
    }

    KOKKOS_FORCEINLINE_FUNCTION void start() {}

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto covers(int r, Count<Real> key) const {
      return is_at_most<Count<Real>>(key, room_[r]);
    }

  private:
    Lanes<Count<Real>> room_[Rows];
  };

private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real weight(int axis) const {
    return axis == 0 ? weight_[0] : weight_[1];
  }

  Real weight_[2]; ///< The squared steps along x and y.
  Real fraction_[3];
  Real exponent_, radius2_, on_z_axis_;
};

} // namespace tercet::grid::detail
