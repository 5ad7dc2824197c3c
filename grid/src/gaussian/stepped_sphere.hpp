#pragma once

#include "gaussian/window.hpp"

namespace tercet::grid::detail {

/// The shape of CP2K's stepped sphere on an orthorhombic grid. CP2K measures a point's distance
/// from the grid cell that holds the centre, in whole steps, so the covered points do not depend on
/// where in that cell the centre lies. The Gaussian is the product of one factor for each axis. A
/// point is covered if its squared distance along z fits in the room that x and y leave. The
/// distances along y are stored less the squared radius.
template <class Real>
class SteppedSphere {
public:
  using value_type = Real;
  static constexpr bool stepped = true;
  static constexpr int registers_per_column = 1;

  template <class Tables>
  KOKKOS_FORCEINLINE_FUNCTION static void tabulate(const Gaussian& gaussian,
                                                   const LevelRecord& level, const Window& window,
                                                   Tables& tables) {
    // In float the tolerance is below rounding, which must not lose the points on the surface.
    const auto radius = static_cast<Real>(gaussian.radius * (sizeof(Real) == 8 ? 1 : 1 + 5e-7));
    const auto exponent = static_cast<Real>(gaussian.exponent);
    // A point's first distance that is not zero, in the order x, y, z, is shortened by the
    // tolerance. `near` holds the shortened squares and `far` the plain ones. The test along z
    // always reads `far`, so where x and y are both zero, `on_z_axis` adds z's tolerance to the
    // room instead.
    const Real on_z_axis = radius * static_cast<Real>(-2 * stepped_tolerance * level.spacing[2]);
    for_each_entry<Tables>(gaussian, window, [&](int axis, int entry, Lanes<Real> steps) {
      const auto h = static_cast<Real>(level.spacing[axis]);
      const Lanes<Real> offset = steps - static_cast<Real>(gaussian.fraction[axis]);
      const Lanes<Real> r = offset * h;
      const Lanes<Real> far = (steps > 0 ? steps - 1 : -steps) * h;
      const Lanes<Real> near = far - Real(stepped_tolerance) * h;
      const Real base = axis == 1 ? radius * radius : 0;
      const Lanes<Real> at_centre = (axis == 1 ? on_z_axis : 0) - Lanes<Real>{};
      store_lanes<Real>(&tables.offset[entry], offset);
      store_lanes<Real>(&tables.factor[entry], exp_lanes<Real>(-exponent * r * r));
      store_lanes<Real>(&tables.far[entry], far * far - base);
      store_lanes<Real>(&tables.near[entry], (far > 0 ? near * near : at_centre) - base);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION SteppedSphere(const Gaussian& gaussian, const LevelRecord& level,
                                            const Window& window)
      : planes_per_bohr_(level.planes_per_bohr[2]), centre_{gaussian.centre[0] - window.corner[0],
                                                            gaussian.centre[1] - window.corner[1],
                                                            gaussian.centre[2] - window.corner[2]},
        planes_(window.used[2]) {}

  template <int Rows>
  class Columns {
  public:
    template <class Tables>
    KOKKOS_FORCEINLINE_FUNCTION Columns(const SteppedSphere& sphere, const Tables& tables,
                                        RegisterBlock place) {
      const Lanes<Real> x2 = load_lanes(&tables.near[Tables::x + place.lane_x()]);
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const Real far = tables.far[Tables::y + place.lane_y(r)];
        const Real near = tables.near[Tables::y + place.lane_y(r)];
        room_[r] = -x2 - (x2 > 0 ? far - Lanes<Real>{} : near - Lanes<Real>{});
      }
      if constexpr (Processor::has_warps) {
        vote_on_planes(sphere, tables);
      } else {
        solve_for_planes(sphere, tables, place);
      }
    }

    template <class Tables>
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto covers(const Tables& tables, int r,
                                                          int k) const {
      return tables.far[Tables::z + k] <= room_[r];
    }

    template <class Mask, class Value>
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value weigh(int /*r*/, Mask /*covered*/,
                                                          Value value) const {
      return value;
    }

    Interval planes;

  private:
    /// Each thread compares one plane with the largest room of the warp.
    template <class Tables>
    KOKKOS_FORCEINLINE_FUNCTION void vote_on_planes(const SteppedSphere& sphere,
                                                    const Tables& tables) {
      constexpr int depth = Tables::size - Tables::z;
      static_assert(depth <= warp_width);
      // Warp::max takes integers. The bits of floats that are not negative order like their values,
      // and negative floats give negative keys. Adding 0 turns -0 into +0.
      const auto key = [](Real value) { return Kokkos::bit_cast<int>(static_cast<float>(value)); };
      int room = -1;
      for (const auto& value : room_) {
        room = Kokkos::max(room, key(lane_of(value, 0) + 0));
      }
      room = Warp::max(room);
      const int k = Warp::lane();
      const Warp::Votes votes = Warp::ballot(
          key(tables.far[Tables::z + (k & (depth - 1))]) <= room && k <= sphere.planes_.last);
      if (votes != 0) {
        planes = {Warp::first(votes), Warp::last(votes)};
      }
    }

    /// The column nearest to the centre is the longest.
    template <class Tables>
    KOKKOS_FORCEINLINE_FUNCTION void solve_for_planes(const SteppedSphere& sphere,
                                                      const Tables& tables, RegisterBlock place) {
      const int i = Kokkos::clamp(sphere.centre_[0], place.x, place.x + strip<Real> - 1);
      const int j = Kokkos::clamp(sphere.centre_[1], place.y, place.y + Rows - 1);
      const Real room = -tables.near[Tables::x + i] - tables.near[Tables::y + j];
      if (room >= 0) {
        const auto reach = static_cast<int>(
            Kokkos::sqrt(static_cast<float>(room)) * sphere.planes_per_bohr_ + 0.01F);
        planes = intersection(sphere.planes_,
                              {sphere.centre_[2] - reach, sphere.centre_[2] + reach + 1});
      }
    }

    Lanes<Real> room_[Rows];
  };

private:
  float planes_per_bohr_;
  Int3 centre_;
  Interval planes_;
};

} // namespace tercet::grid::detail
