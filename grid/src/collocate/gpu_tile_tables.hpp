// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What a GPU warp needs to know of one Gaussian in one tile, for each shape.
//
// A lane owns `tile_rows` columns of the tile, which have the same x and lie y_lanes apart along y.
// The columns of all lanes with one number r form a slab. TileTables has
// - prepare(gaussian, level, steps, half), which two lanes call with `half` 0 and 1. `steps` is the
//   tile's corner less the Gaussian's centre;
// - may_touch_slab(gaussian, level, steps, r);
// - Columns(tables, level), which is one lane's view. For each slab in turn, it has factor(r) and
//   for_each_point(r, f), which calls f(k, covered, weight) for each plane. Then next() follows,
//   also for a slab that was skipped. The Gaussian's value is the factor times the weight.

#include "gaussian/passes.hpp"

namespace tercet::grid::detail {

inline constexpr int y_lanes = std::max(1, warp_width / tile_x);
inline constexpr int tile_rows = tile_y / y_lanes;

KOKKOS_FORCEINLINE_FUNCTION int lane_x() {
  return Warp::lane() & (tile_x - 1);
}

KOKKOS_FORCEINLINE_FUNCTION int lane_y() {
  return static_cast<int>(static_cast<unsigned>(Warp::lane()) / tile_x);
}

/// The least and the largest steps of a slab's points.
struct SlabBounds {
  float low[3], high[3];

  KOKKOS_FORCEINLINE_FUNCTION SlabBounds(const Int3& steps, int r) {
    TERCET_UNROLL
    for (int d = 0; d < 3; ++d) {
      low[d] = static_cast<float>(steps[d] + (d == 1 ? r * y_lanes : 0));
      high[d] = low[d] + static_cast<float>((d == 1 ? y_lanes : tile_edge(d)) - 1);
    }
  }
};

template <class Shape>
struct TileTables;

template <class Real>
struct alignas(16) TileTables<SteppedSphere<Real>> {
  using Shape = SteppedSphere<Real>;
  static constexpr int run = 8;
  static_assert(!Processor::has_warps || (tile_x == run && tile_y == 2 * run && tile_z == run));

  Real y_factor[2 * run], y_far[2 * run], y_near[2 * run];
  Real xz_factor[2 * run], x_near[run];
  int keys[run];
  Real corner[4]; ///< Its offsets from P.
  Real padding[16 / sizeof(Real)];

  KOKKOS_FORCEINLINE_FUNCTION void prepare(const Gaussian& gaussian, const LevelRecord& level,
                                           const Int3& steps, int half) {
    const Shape shape(gaussian, level);
    const auto y = static_cast<Real>(steps[1] + half * run);
    const auto xz = static_cast<Real>(half == 0 ? steps[0] : steps[2]);
    fill_factors(&y_factor[half * run], shape.exponent(1), shape.offset(1, y));
    fill_factors(&xz_factor[half * run], shape.exponent(2 * half), shape.offset(2 * half, xz));
    TERCET_UNROLL
    for (int i = 0; i < run; ++i) {
      y_far[half * run + i] = shape.square(1, y, i, false);
      y_near[half * run + i] = shape.square(1, y, i, true);
    }
    TERCET_UNROLL
    for (int i = 0; i < run / 2; ++i) {
      const int entry = half * run / 2 + i;
      x_near[entry] = shape.square(0, static_cast<Real>(steps[0] + half * run / 2), i, true);
      keys[entry] = Shape::key(steps[2] + entry);
    }
    corner[2 * half] = shape.offset(2 * half, xz);
    corner[2 * half + 1] = shape.offset(1, y);
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool
  may_touch_slab(const Gaussian& gaussian, const LevelRecord& level, const Int3& steps, int r) {
    const SlabBounds slab(steps, r);
    float distance2 = 0;
    TERCET_UNROLL
    for (int d = 0; d < 3; ++d) {
      const float gap = Kokkos::clamp(0.0F, slab.low[d] - 1, slab.high[d]);
      distance2 += level.metric[d][d] * gap * gap;
    }
    return distance2 <= 1.0001F * static_cast<float>(gaussian.radius * gaussian.radius);
  }

  class Columns {
  public:
    KOKKOS_FORCEINLINE_FUNCTION Columns(const TileTables& tables, const LevelRecord& /*level*/) {
      // All slabs are prepared together, so that their latencies overlap.
      const Real x_factor = tables.xz_factor[lane_x()];
      const Real x2 = tables.x_near[lane_x()];
      TERCET_UNROLL
      for (int r = 0; r < tile_rows; ++r) {
        const int y = lane_y() + r * y_lanes;
        factors_[r] = x_factor * tables.y_factor[y];
        rooms_[r] = Shape::room(x2, (x2 > 0 ? tables.y_far : tables.y_near)[y]);
      }
      TERCET_UNROLL
      for (int k = 0; k < run; ++k) {
        z_factors_[k] = tables.xz_factor[run + k];
        keys_[k] = tables.keys[k];
      }
    }

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real factor(int r) const { return factors_[r]; }

    template <class F>
    KOKKOS_FORCEINLINE_FUNCTION void for_each_point(int r, const F& f) const {
      TERCET_UNROLL
      for (int k = 0; k < run; ++k) {
        f(k, keys_[k] <= rooms_[r], z_factors_[k]);
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void next() {}

  private:
    Real factors_[tile_rows], z_factors_[run];
    int rooms_[tile_rows], keys_[run];
  };

private:
  /// exp(-exponent (first + i)^2). Unless the Gaussian is so steep that the first value might
  /// underflow, the recurrence of TrueSphere gives the others.
  KOKKOS_FORCEINLINE_FUNCTION static void fill_factors(Real* factors, Real exponent, Real first) {
    const Real farthest = Kokkos::fabs(first) + run;
    if (sizeof(Real) == 8 && exponent < 1 && exponent * farthest * farthest < 600) {
      const Real ratio_step = exp_lanes<Real>(-2 * exponent);
      Real ratio = exp_lanes<Real>(-exponent * (2 * first + 1));
      Real value = exp_lanes<Real>(-exponent * first * first);
      TERCET_UNROLL
      for (int i = 0; i < run; ++i, value *= ratio, ratio *= ratio_step) {
        factors[i] = value;
      }
    } else {
      TERCET_NO_UNROLL
      for (int i = 0; i < run; ++i, first += 1) {
        factors[i] = exp_lanes<Real>(-exponent * first * first);
      }
    }
  }
};

/// A tile's columns are short, so the recurrence of TrueSphere starts on its first plane, covered
/// or not. A second recurrence leads from one of a lane's columns to the next. A point is covered
/// if its value is at least that on the sphere. Each point has an exponential and a distance of its
/// own instead where the recurrence could underflow or lose digits, where the Gaussian is too flat
/// for that test, at a border, and in float.
template <class Real>
struct alignas(16) TileTables<TrueSphere<Real>> {
  using Shape = TrueSphere<Real>;

  Real corner[4]; ///< Its offsets from P.
  Real exponent, radius2;
  Real z_step;        ///< From one plane to the next, the factor on the ratio along z.
  Real yz_step;       ///< From one column to the next, the factor on that ratio.
  Real y_step;        ///< And on the ratio along y.
  Real on_sphere;     ///< The Gaussian's value there.
  unsigned open_bits; ///< The planes that the border mask leaves: along x, then y, then z.
  bool by_points;
  Real padding[16 / sizeof(Real)];

  KOKKOS_FORCEINLINE_FUNCTION void prepare(const Gaussian& gaussian, const LevelRecord& level,
                                           const Int3& steps, int half) {
    const Shape shape(gaussian, level);
    const Shear& shear = level.shear;
    const double coupling = half == 0
                                ? shear.along_y * y_lanes
                                : (shear.yy + shear.along_y * shear.along_y) * y_lanes * y_lanes;
    (half == 0 ? yz_step : y_step) =
        exp_lanes<Real>(-2 * shape.exponent() * static_cast<Real>(coupling));
    if (half != 0) {
      // The margin exceeds the recurrence's error, so a point exactly on the sphere is covered.
      on_sphere = Real(1 - 1e-12) * exp_lanes<Real>(-shape.exponent() * shape.radius2());
      return;
    }
    TERCET_UNROLL
    for (int d = 0; d < 3; ++d) {
      corner[d] = shape.offset(d, static_cast<Real>(steps[d]));
    }
    exponent = shape.exponent();
    radius2 = shape.radius2();
    z_step = shape.ratio_step();
    const Chord<Real> chord(shear, corner[0], corner[1]);
    const Real along = corner[2] - chord.middle;
    const float farthest =
        Kokkos::sqrt(static_cast<float>(chord.across + along * along)) + level.tile_diagonal;
    unsigned bits = ~0U;
    for (int i = 0; shape.border_mask() != 0 && i < tile_x + tile_y + tile_z; ++i) {
      const int axis = i < tile_x ? 0 : i < tile_x + tile_y ? 1 : 2;
      const int first = axis == 0   ? steps[0]
                        : axis == 1 ? steps[1] - tile_x
                                    : steps[2] - tile_x - tile_y;
      bits ^= shape.is_open(axis, first + i) ? 0 : 1U << i;
    }
    open_bits = bits;
    const auto decay = [&](float distance) {
      return static_cast<float>(exponent) * distance * distance;
    };
    by_points = decay(farthest) > 650 || decay(level.tile_diagonal) > 200 ||
                exponent * radius2 < 1 || bits != ~0U;
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool
  may_touch_slab(const Gaussian& gaussian, const LevelRecord& level, const Int3& steps, int r) {
    SlabBounds slab(steps, r);
    TERCET_UNROLL
    for (int d = 0; d < 3; ++d) {
      slab.low[d] -= static_cast<float>(gaussian.fraction[d]);
      slab.high[d] -= static_cast<float>(gaussian.fraction[d]);
    }
    return may_touch<2>(level, slab.low, slab.high,
                        static_cast<float>(gaussian.radius * gaussian.radius));
  }

  class Columns {
  public:
    KOKKOS_FORCEINLINE_FUNCTION Columns(const TileTables& tables, const LevelRecord& level)
        : tables_(tables), shear_(level.shear), x_(tables.corner[0] + static_cast<Real>(lane_x())),
          y_(tables.corner[1] + static_cast<Real>(lane_y())) {
      if constexpr (sizeof(Real) == 8) {
        const Chord<Real> chord(shear_, x_, y_);
        const Real along = tables.corner[2] - chord.middle;
        constexpr Real step = y_lanes;
        value_ = exp_lanes<Real>(-tables.exponent * (chord.across + along * along));
        z_ratio_ = exp_lanes<Real>(-tables.exponent * (2 * along + 1));
        y_ratio_ = exp_lanes<Real>(-tables.exponent * step *
                                   (shear_.xy * x_ + shear_.yy * (2 * y_ + step) +
                                    shear_.along_y * (2 * along + shear_.along_y * step)));
      }
    }

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static Real factor(int /*r*/) { return 1; }

    template <class F>
    KOKKOS_FORCEINLINE_FUNCTION void for_each_point(int r, const F& f) const {
      if (sizeof(Real) == 8 && !tables_.by_points) {
        Real value = value_;
        Real ratio = z_ratio_;
        TERCET_UNROLL
        for (int k = 0; k < tile_z; ++k, value *= ratio, ratio *= tables_.z_step) {
          f(k, value >= tables_.on_sphere, value);
        }
        return;
      }
      const Chord<Real> chord(shear_, x_, y_ + static_cast<Real>(r * y_lanes));
      const unsigned open = tables_.open_bits;
      const unsigned planes = (open >> lane_x() & open >> (tile_x + lane_y() + r * y_lanes) & 1U) *
                              (open >> (tile_x + tile_y));
      const auto value_at = [&](int k) {
        const Real along = tables_.corner[2] - chord.middle + static_cast<Real>(k);
        const Real distance2 = chord.across + along * along;
        const Real value = exp_lanes<Real>(-tables_.exponent * distance2);
        return distance2 <= tables_.radius2 && (planes >> k & 1U) != 0 ? value : 0;
      };
      // In double this case is rare. The values move down by one place in each turn, so that they
      // stay in registers although the loop is not unrolled.
      Real values[tile_z]{};
      TERCET_NO_UNROLL
      for (int turn = 0; sizeof(Real) == 8 && turn < tile_z; ++turn) {
        TERCET_UNROLL
        for (int k = 0; k < tile_z; ++k) {
          values[k] = k + 1 < tile_z ? values[(k + 1) % tile_z] : value_at(turn);
        }
      }
      TERCET_UNROLL
      for (int k = 0; k < tile_z; ++k) {
        f(k, everywhere, sizeof(Real) == 8 ? values[k] : value_at(k));
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void next() {
      value_ *= y_ratio_;
      y_ratio_ *= tables_.y_step;
      z_ratio_ *= tables_.yz_step;
    }

  private:
    const TileTables& tables_;
    const Shear& shear_;
    Real x_, y_;
    Real value_ = 0, z_ratio_ = 0, y_ratio_ = 0;
  };
};

} // namespace tercet::grid::detail
