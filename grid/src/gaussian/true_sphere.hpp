// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "gaussian/shape.hpp"

namespace tercet::grid::detail {

/// The part of a column that a true sphere covers. A point's squared distance from P is
/// across + (z - middle)^2, for its offset z.
template <class Real>
struct Chord {
  Lanes<Real> across, middle;

  KOKKOS_FORCEINLINE_FUNCTION Chord(const Shear& shear, Lanes<Real> x, Lanes<Real> y)
      : across((Real(shear.xx) * x + Real(shear.xy) * y) * x + Real(shear.yy) * y * y),
        middle(-(Real(shear.along_x) * x + Real(shear.along_y) * y)) {}

  /// Finds the first and the last covered plane, counted from that of the offset `origin`. If
  /// there is none, the last lies before the first.
  KOKKOS_FORCEINLINE_FUNCTION void find_ends(Real radius2, Real origin, Lanes<Count<Real>>& first,
                                             Lanes<Count<Real>>& last) const {
    const Lanes<Real> room = radius2 - across;
    const Lanes<Real> half =
        sqrt_lanes<Real>(room > Real(1e-30) ? room : Real(1e-30) - Lanes<Real>{});
    first = -floor_count<Real>(half - (middle - origin));
    last = room < 0 ? first - 1 : floor_count<Real>(half + (middle - origin));
  }
};

/// The shape of a true sphere on any grid. With skewed steps the Gaussian is no product of one
/// factor for each axis. But along a column it is a Gaussian in z alone, so the ratio r of
/// neighbouring values changes by a constant q, and two multiplications replace an exponential:
/// g' = g r, r' = r q. The recurrence starts at the first covered point, so nothing can overflow.
/// The factors only hold the border mask.
template <class Real>
class TrueSphere {
public:
  using value_type = Real;
  static constexpr bool stepped = false;
  static constexpr int registers_per_column = 4;
  /// The recurrence's error grows with the square of its length.
  static constexpr int longest_column = 32;

  KOKKOS_FORCEINLINE_FUNCTION TrueSphere(const Gaussian& gaussian, const LevelRecord& level)
      : gaussian_(gaussian), level_(level), fraction_{static_cast<Real>(gaussian.fraction[0]),
                                                      static_cast<Real>(gaussian.fraction[1]),
                                                      static_cast<Real>(gaussian.fraction[2])},
        exponent_(static_cast<Real>(gaussian.exponent)),
        radius2_(static_cast<Real>(gaussian.radius * gaussian.radius)),
        ratio_step_(Kokkos::exp(-2 * exponent_)) {
    // After n steps the value contains q^(n (n - 1) / 2), which magnifies the rounding error of q.
    // So the exponent is recomputed from the rounded q, and the two agree. For a very small
    // exponent, that would lose more digits than it saves.
    if (exponent_ > Real(0.01) && exponent_ < 1) {
      exponent_ = Kokkos::log(ratio_step_) / -2;
    }
    // The sphere ends where the Gaussian would underflow.
    constexpr Real largest_decay = sizeof(Real) == 8 ? 650 : 75;
    if (exponent_ * radius2_ > largest_decay) {
      radius2_ = largest_decay / exponent_;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real exponent() const { return exponent_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real radius2() const { return radius2_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real ratio_step() const { return ratio_step_; }

  template <class Value>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value offset(int axis, Value steps) const {
    return steps - (axis == 0 ? fraction_[0] : axis == 1 ? fraction_[1] : fraction_[2]);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned border_mask() const {
    return gaussian_.flags & Gaussian::border_bits;
  }

  /// Whether the border mask leaves this plane to the task.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_open(int axis, int steps) const {
    const int index = steps + gaussian_.centre[axis] + level_.origin[axis];
    return masked_window(level_.local_points[axis], level_.border[axis], border_mask(), axis)
        .contains(level_.period[axis] == no_period ? index : wrap(index, level_.points[axis]));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Coordinate<Lanes<Real>>
  coordinate(int axis, Lanes<Real> steps) const {
    Lanes<Real> open = Lanes<Real>{} + 1;
    if (border_mask() != 0) {
      open = make_lanes<Real>([&](int lane) {
        return is_open(axis, static_cast<int>(lane_of(steps, lane))) ? Real(1) : Real(0);
      });
    }
    return {offset(axis, steps), open, Lanes<Real>{}, Lanes<Real>{}};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Coordinate<Real> beside(const Coordinate<Real>& /*x*/,
                                                                    Real steps, int more) const {
    return {offset(1, steps) + static_cast<Real>(more), 0, 0, 0};
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value key(Value steps) {
    return steps;
  }

  template <int Rows>
  class Columns {
  public:
    KOKKOS_FORCEINLINE_FUNCTION Columns(const TrueSphere& sphere, const Coordinate<Lanes<Real>>& x,
                                        const Coordinate<Lanes<Real>> (&y)[Rows], Interval planes)
        : exponent_(sphere.exponent_), ratio_step_(sphere.ratio_step_) {
      const Counts bottom = static_cast<Count<Real>>(planes.first) - Counts{};
      const Counts top = static_cast<Count<Real>>(planes.last) - Counts{};
      const Real origin = -sphere.fraction_[2];
      lowest_ = top + 1;
      highest_ = bottom - 1;
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const Chord<Real> chord(sphere.level_.shear, x.offset, y[r].offset);
        chord.find_ends(sphere.radius2_, origin, first_[r], last_[r]);
        first_[r] = first_[r] > bottom ? first_[r] : bottom;
        last_[r] = last_[r] < top ? last_[r] : top;
        value_[r] = chord.across;
        ratio_[r] = static_cast<Lanes<Real>>(first_[r]) - (chord.middle - origin);
        const auto any = first_[r] <= last_[r];
        const Counts low = any ? first_[r] : lowest_;
        const Counts high = any ? last_[r] : highest_;
        lowest_ = low < lowest_ ? low : lowest_;
        highest_ = high > highest_ ? high : highest_;
      }
    }

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Interval steps() const {
      return {-static_cast<int>(largest_lane<Count<Real>>(-lowest_)),
              static_cast<int>(largest_lane<Count<Real>>(highest_))};
    }

    /// Until now, value_ is the chord's `across`, and ratio_ its first point's z - middle.
    KOKKOS_FORCEINLINE_FUNCTION void start() {
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        value_[r] = exp_lanes<Real>(-exponent_ * (value_[r] + ratio_[r] * ratio_[r]));
        ratio_[r] = exp_lanes<Real>(-exponent_ * (2 * ratio_[r] + 1));
      }
    }

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto covers(int r, Count<Real> key) const {
      return first_[r] <= key && key <= last_[r];
    }

    template <class Mask, class Value>
    KOKKOS_FORCEINLINE_FUNCTION Lanes<Real> weigh(int r, Mask covered, Value value) {
      const Lanes<Real> result = value * value_[r];
      multiply_where(covered, value_[r], ratio_[r]);
      multiply_where(covered, ratio_[r], ratio_step_);
      return result;
    }

  private:
    using Counts = Lanes<Count<Real>>;

    Counts first_[Rows], last_[Rows], lowest_, highest_;
    Lanes<Real> value_[Rows], ratio_[Rows];
    Real exponent_, ratio_step_;
  };

private:
  const Gaussian& gaussian_;
  const LevelRecord& level_;
  Real fraction_[3];
  Real exponent_, radius2_, ratio_step_;
};

} // namespace tercet::grid::detail
