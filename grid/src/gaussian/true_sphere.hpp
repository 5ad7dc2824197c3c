#pragma once

#include "gaussian/window.hpp"

namespace tercet::grid::detail {

/// The shape of a true sphere on any grid. With skewed steps the Gaussian is no product of one
/// factor for each axis. But along a column it is a Gaussian in z alone, so the ratio r of
/// neighbouring values changes by a constant q, and two multiplications replace an exponential: g'
/// = g r, r' = r q. The recurrence starts at the first covered point, so nothing can overflow. The
/// tables' factors only hold the border mask.
template <class Real>
class TrueSphere {
public:
  using value_type = Real;
  static constexpr bool stepped = false;
  static constexpr int registers_per_column = 4;

  template <class Tables>
  KOKKOS_FORCEINLINE_FUNCTION static void tabulate(const Gaussian& gaussian,
                                                   const LevelRecord& level, const Window& window,
                                                   Tables& tables) {
    const unsigned mask = gaussian.flags & Gaussian::border_bits;
    for_each_entry<Tables>(gaussian, window, [&](int axis, int entry, Lanes<Real> steps) {
      Lanes<Real> allowed = Lanes<Real>{} + 1;
      if (mask != 0) {
        const Interval open =
            masked_window(level.local_points[axis], level.border[axis], mask, axis);
        allowed = make_lanes<Real>([&](int lane) {
          const int index =
              static_cast<int>(lane_of(steps, lane)) + gaussian.centre[axis] + level.origin[axis];
          return open.contains(wrap(index, level.points[axis])) ? Real(1) : Real(0);
        });
      }
      store_lanes<Real>(&tables.offset[entry], steps - static_cast<Real>(gaussian.fraction[axis]));
      store_lanes<Real>(&tables.factor[entry], allowed);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION TrueSphere(const Gaussian& gaussian, const LevelRecord& level,
                                         const Window& window)
      : shear_(level.shear), planes_(window.used[2]),
        exponent_(static_cast<Real>(gaussian.exponent * shear_.unit)),
        radius2_(static_cast<Real>(gaussian.radius * gaussian.radius * shear_.inverse_unit)),
        ratio_step_(Kokkos::exp(-2 * exponent_)),
        first_z_(static_cast<Real>(window.corner[2] - gaussian.centre[2] - gaussian.fraction[2])) {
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

  template <int Rows>
  class Columns {
  public:
    template <class Tables>
    KOKKOS_FORCEINLINE_FUNCTION Columns(const TrueSphere& sphere, const Tables& tables,
                                        RegisterBlock place)
        : ratio_step_(sphere.ratio_step_) {
      const Shear& shear = sphere.shear_;
      const Lanes<Real> x = load_lanes(&tables.offset[Tables::x + place.lane_x()]);
      const Counter bottom = counter(static_cast<Real>(sphere.planes_.first) - Lanes<Real>{});
      const Counter top = counter(static_cast<Real>(sphere.planes_.last) - Lanes<Real>{});
      Counter lowest = top + 1;
      Counter highest = bottom - 1;
      Lanes<Real> across[Rows]; // The squared distance of the column from P, in steps along z.
      Lanes<Real> along[Rows];  // How far along it the first covered point lies from P.
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const Real y = tables.offset[Tables::y + place.lane_y(r)];
        across[r] = (Real(shear.xx) * x + Real(shear.xy) * y) * x + Real(shear.yy) * y * y;
        const Lanes<Real> middle =
            -(Real(shear.along_x) * x + (Real(shear.along_y) * y + sphere.first_z_));
        const Lanes<Real> room = sphere.radius2_ - across[r];
        const Lanes<Real> half =
            sqrt_lanes<Real>(room > Real(1e-30) ? room : Real(1e-30) - Lanes<Real>{});
        const Counter first = -counter(floor_lanes<Real>(half - middle));
        const Counter last = counter(floor_lanes<Real>(middle + half));
        first_[r] = first > bottom ? first : bottom;
        last_[r] = room < 0 ? bottom - 1 : last < top ? last : top;
        along[r] = static_cast<Lanes<Real>>(first_[r]) - middle;
        const auto any = first_[r] <= last_[r];
        const Counter low = any ? first_[r] : lowest;
        const Counter high = any ? last_[r] : highest;
        lowest = low < lowest ? low : lowest;
        highest = high > highest ? high : highest;
      }
      planes = {smallest(lowest), -smallest(-highest)};
      if (planes.empty()) {
        return;
      }
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        value_[r] = exp_lanes<Real>(-sphere.exponent_ * (across[r] + along[r] * along[r]));
        ratio_[r] = exp_lanes<Real>(-sphere.exponent_ * (2 * along[r] + 1));
      }
    }

    template <class Tables>
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto covers(const Tables& /*tables*/, int r,
                                                          int k) const {
      const auto plane = static_cast<std::conditional_t<Processor::has_simd, Real, int>>(k);
      return first_[r] <= plane && plane <= last_[r];
    }

    template <class Mask, class Value>
    KOKKOS_FORCEINLINE_FUNCTION Lanes<Real> weigh(int r, Mask covered, Value value) {
      const Lanes<Real> result = value * value_[r];
      multiply_where(covered, value_[r], ratio_[r]);
      multiply_where(covered, ratio_[r], ratio_step_);
      return result;
    }

    Interval planes;

  private:
    /// A plane's number: a GPU compares integers faster, and SIMD lanes need masks of their width.
    using Counter = std::conditional_t<Processor::has_simd, Lanes<Real>, int>;

    KOKKOS_FORCEINLINE_FUNCTION static Counter counter(Lanes<Real> whole) {
      return static_cast<Counter>(whole);
    }

    KOKKOS_FORCEINLINE_FUNCTION static int smallest(Counter value) {
      if constexpr (Processor::has_warps) {
        return Warp::min(value);
      } else {
        return static_cast<int>(
            reduce_lanes<Real>(value, [](auto a, auto b) { return a < b ? a : b; }));
      }
    }

    Counter first_[Rows], last_[Rows];
    Lanes<Real> value_[Rows]{}, ratio_[Rows]{};
    Real ratio_step_;
  };

private:
  const Shear& shear_;
  Interval planes_;
  Real exponent_, radius2_; // In steps along z.
  Real ratio_step_, first_z_;
};

} // namespace tercet::grid::detail
