#pragma once

// A Gaussian on the columns of a patch, for collocate and integrate alike: which points it covers,
// and its value there. Positions are counted from the corner of a window, a tile or a part of the
// task's bounds, whose edges are at most `Edge`.

#include "detail/records.hpp"

namespace tercet::grid::detail {

/// What depends on one coordinate alone, [axis][index in the window].
template <class Real, int Edge>
struct alignas(64) AxisTables {
  Real offset[3][Edge]; ///< From P, in grid steps.
  Real factor[3][Edge]; ///< The Gaussian's value contains the product of the three.
  Real far[3][Edge];    ///< Stepped spheres: the squared distance.
  Real near[3][Edge];   ///< The same, less the tolerance.
};

struct Window {
  Int3 corner;      ///< In the box.
  Interval used[3]; ///< The indices that the task may cover.
};

/// Calls f(axis, index, steps from the Gaussian's `centre`) for the window's table entries, a lane
/// each.
template <class Real, int Edge, class F>
KOKKOS_FORCEINLINE_FUNCTION void for_each_entry(const Gaussian& gaussian, const Window& window,
                                                const F& f) {
  const Int3 corner = window.corner;
  constexpr int width = lane_count<Real>;
  if constexpr (on_gpu) {
    for (int entry = Warp::rank(); entry < 3 * Edge; entry += warp_width) {
      const int axis = entry / Edge;
      const int i = entry % Edge;
      const int first = axis == 0 ? corner[0] : axis == 1 ? corner[1] : corner[2];
      f(axis, i, count_from<Real>(first + i - gaussian.centre[axis]));
    }
  } else {
    TERCET_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = window.used[axis].first / width * width; i <= window.used[axis].last;
           i += width) {
        f(axis, i, count_from<Real>(corner[axis] + i - gaussian.centre[axis]));
      }
    }
  }
}

/// This thread's place in the patch whose corner is (x, y).
struct PatchPlace {
  int x, y;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int column() const {
    return x + Warp::rank() % x_ranks;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int row(int r) const {
    return y + Warp::rank() / x_ranks + r * row_ranks;
  }
};

/// CP2K's stepped sphere on an orthorhombic grid. The Gaussian is the product of the three factors,
/// and a point is covered if its squared distance along z fits in what x and y leave.
template <class Real, int Edge>
class SteppedSphere {
public:
  using Tables = AxisTables<Real, Edge>;
  static constexpr int registers_per_column = 1;

  KOKKOS_FORCEINLINE_FUNCTION SteppedSphere(const Gaussian& gaussian, const LevelRecord& level,
                                            const Window& window, Tables& tables)
      : radius2_(static_cast<Real>(gaussian.radius * gaussian.radius)),
        planes_per_bohr_(level.planes_per_bohr[2]), centre_{gaussian.centre[0] - window.corner[0],
                                                            gaussian.centre[1] - window.corner[1],
                                                            gaussian.centre[2] - window.corner[2]},
        planes_(window.used[2]) {
    // The tolerance applies to the first of x, y and z that is not zero.
    const auto on_z_axis =
        static_cast<Real>(-2 * stepped_tolerance * gaussian.radius * level.spacing[2]);
    for_each_entry<Real, Edge>(gaussian, window, [&](int axis, int i, Lanes<Real> steps) {
      const auto h = static_cast<Real>(level.spacing[axis]);
      const Lanes<Real> offset = steps - static_cast<Real>(gaussian.fraction[axis]);
      const Lanes<Real> r = offset * h;
      const Lanes<Real> far = (steps > 0 ? steps - 1 : -steps) * h;
      const Lanes<Real> near = far - Real(stepped_tolerance) * h;
      const Lanes<Real> at_centre = Lanes<Real>{} + (axis == 1 ? on_z_axis : 0);
      store_lanes<Real>(&tables.offset[axis][i], offset);
      store_lanes<Real>(&tables.factor[axis][i],
                        exp_lanes<Real>(static_cast<Real>(-gaussian.exponent) * r * r));
      store_lanes<Real>(&tables.far[axis][i], far * far);
      store_lanes<Real>(&tables.near[axis][i], far > 0 ? near * near : at_centre);
    });
  }

  template <int Rows>
  class Columns {
  public:
    KOKKOS_FORCEINLINE_FUNCTION Columns(const SteppedSphere& sphere, const Tables& tables,
                                        PatchPlace place) {
      const Lanes<Real> x2 = load_lanes(&tables.near[0][place.column()]);
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const int j = place.row(r);
        room_[r] = x2 > 0 ? (sphere.radius2_ - tables.far[1][j]) - x2
                          : Lanes<Real>{} + (sphere.radius2_ - tables.near[1][j]);
      }
      // The column nearest to the centre is the longest.
      const auto nearest = [](int centre, int first, int count) {
        return centre < first ? first : centre < first + count ? centre : first + count - 1;
      };
      const Real room = sphere.radius2_ -
                        tables.near[0][nearest(sphere.centre_[0], place.x, strip<Real>)] -
                        tables.near[1][nearest(sphere.centre_[1], place.y, Rows * row_ranks)];
      if (room >= 0) {
        const auto reach = static_cast<int>(
            Kokkos::sqrt(static_cast<float>(room)) * sphere.planes_per_bohr_ + 0.01F);
        planes = intersection(sphere.planes_,
                              {sphere.centre_[2] - reach, sphere.centre_[2] + reach + 1});
      }
    }

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto covers(const Tables& tables, int r,
                                                          int k) const {
      return tables.far[2][k] <= room_[r];
    }

    /// `value` times the part of the Gaussian that is not in the tables: none.
    template <class Mask, class Value>
    KOKKOS_FORCEINLINE_FUNCTION Value weigh(int /*r*/, Mask /*covered*/, Value value) const {
      return value;
    }

    Interval planes; ///< Holds every covered point of the warp's patch.

  private:
    Lanes<Real> room_[Rows];
  };

private:
  Real radius2_;
  float planes_per_bohr_;
  Int3 centre_;
  Interval planes_;
};

/// A true sphere on any grid. Along a column the Gaussian follows g' = g r, r' = r q, starting at
/// the first covered point, so nothing can overflow. The tables' factors are the border mask.
template <class Real, int Edge>
class TrueSphere {
public:
  using Tables = AxisTables<Real, Edge>;
  static constexpr int registers_per_column = 4;

  KOKKOS_FORCEINLINE_FUNCTION TrueSphere(const Gaussian& gaussian, const LevelRecord& level,
                                         const Window& window, Tables& tables)
      : shear_(level.shear), planes_(window.used[2]) {
    const double h2 = level.spacing[2] * level.spacing[2];
    exponent_ = static_cast<Real>(gaussian.exponent * h2);
    radius2_ = static_cast<Real>(gaussian.radius * gaussian.radius / h2);
    // The sphere ends where the Gaussian would underflow.
    constexpr Real largest_decay = sizeof(Real) == 8 ? 650 : 75;
    if (exponent_ * radius2_ > largest_decay) {
      radius2_ = largest_decay / exponent_;
    }
    ratio_step_ = Kokkos::exp(-2 * exponent_);
    first_z_ = static_cast<Real>(window.corner[2] - gaussian.centre[2] - gaussian.fraction[2]);

    const unsigned mask = gaussian.flags & Gaussian::border_bits;
    for_each_entry<Real, Edge>(gaussian, window, [&](int axis, int i, Lanes<Real> steps) {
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
      store_lanes<Real>(&tables.offset[axis][i],
                        steps - static_cast<Real>(gaussian.fraction[axis]));
      store_lanes<Real>(&tables.factor[axis][i], allowed);
    });
  }

  template <int Rows>
  class Columns {
  public:
    KOKKOS_FORCEINLINE_FUNCTION Columns(const TrueSphere& sphere, const Tables& tables,
                                        PatchPlace place)
        : ratio_step_(sphere.ratio_step_) {
      const Shear& shear = sphere.shear_;
      const Lanes<Real> x = load_lanes(&tables.offset[0][place.column()]);
      const Lanes<Real> bottom = Lanes<Real>{} + static_cast<Real>(sphere.planes_.first);
      const Lanes<Real> top = Lanes<Real>{} + static_cast<Real>(sphere.planes_.last);
      Lanes<Real> lowest = top + 1;
      Lanes<Real> highest = bottom - 1;
      Lanes<Real> across[Rows]; // The squared distance of the column from P, in steps along z.
      Lanes<Real> along[Rows];  // How far along it the first covered point lies from P.
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const Real y = tables.offset[1][place.row(r)];
        across[r] = (Real(shear.xx) * x + Real(shear.xy) * y) * x + Real(shear.yy) * y * y;
        const Lanes<Real> middle =
            -(Real(shear.along_x) * x + (Real(shear.along_y) * y + sphere.first_z_));
        const Lanes<Real> room = sphere.radius2_ - across[r];
        const Lanes<Real> half = sqrt_lanes<Real>(room > 0 ? room : Lanes<Real>{});
        const Lanes<Real> first = -floor_lanes<Real>(half - middle);
        const Lanes<Real> last = floor_lanes<Real>(middle + half);
        first_[r] = first > bottom ? first : bottom;
        last_[r] = room < 0 ? bottom - 1 : last < top ? last : top;
        along[r] = first_[r] - middle;
        lowest = first_[r] <= last_[r] && first_[r] < lowest ? first_[r] : lowest;
        highest = first_[r] <= last_[r] && last_[r] > highest ? last_[r] : highest;
      }
      const auto smaller = [](Real a, Real b) { return a < b ? a : b; };
      planes = {Warp::min(static_cast<int>(reduce_lanes<Real>(lowest, smaller))),
                Warp::max(-static_cast<int>(reduce_lanes<Real>(-highest, smaller)))};
      if (planes.empty()) {
        return;
      }
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        value_[r] = exp_lanes<Real>(-sphere.exponent_ * (across[r] + along[r] * along[r]));
        ratio_[r] = exp_lanes<Real>(-sphere.exponent_ * (2 * along[r] + 1));
      }
    }

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto covers(const Tables& /*tables*/, int r,
                                                          int k) const {
      return first_[r] <= static_cast<Real>(k) && static_cast<Real>(k) <= last_[r];
    }

    /// `value` times the Gaussian at the column's next covered point.
    template <class Mask, class Value>
    KOKKOS_FORCEINLINE_FUNCTION Lanes<Real> weigh(int r, Mask covered, Value value) {
      const Lanes<Real> result = value * value_[r];
      value_[r] = covered ? value_[r] * ratio_[r] : value_[r];
      ratio_[r] = covered ? ratio_[r] * ratio_step_ : ratio_[r];
      return result;
    }

    Interval planes; ///< Holds every covered point of the warp's patch.

  private:
    Lanes<Real> first_[Rows], last_[Rows], value_[Rows]{}, ratio_[Rows]{};
    Real ratio_step_;
  };

private:
  const Shear& shear_;
  Interval planes_;
  Real exponent_, radius2_; // In steps along z.
  Real ratio_step_, first_z_;
};

/// Fills the tables for a window, and calls f with the Gaussian's shape.
template <class Real, int Edge, class F>
KOKKOS_FORCEINLINE_FUNCTION void with_shape(const Gaussian& gaussian, const LevelRecord& level,
                                            const Window& window, AxisTables<Real, Edge>& tables,
                                            const F& f) {
  Warp::sync();
  if (gaussian.stepped()) {
    const SteppedSphere<Real, Edge> shape(gaussian, level, window, tables);
    Warp::sync();
    f(shape);
  } else {
    const TrueSphere<Real, Edge> shape(gaussian, level, window, tables);
    Warp::sync();
    f(shape);
  }
}

/// Widens the rows of a window to whole patches, without leaving [0, edge).
KOKKOS_FORCEINLINE_FUNCTION Interval whole_patches(Interval rows, int height, int edge) {
  const int count = ceil_div(rows.size(), height) * height;
  const int first = rows.first + count <= edge ? rows.first : edge - count;
  return {first, first + count - 1};
}

} // namespace tercet::grid::detail
