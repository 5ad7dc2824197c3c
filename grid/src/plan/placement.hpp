// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// From a task as the user lists it to its Gaussian on a level.

#include "plan/checks.hpp"
#include "plan/records.hpp"

#include <algorithm>
#include <limits>

namespace tercet::grid::detail {

/// What is wrong with a task.
struct Fault {
  enum class Kind : std::uint8_t {
    a_atom,
    a_set,
    a_exponent,
    b_atom,
    b_set,
    b_exponent,
    level,
    block,
    border_mask, ///< Up to here, an index that is not below `limit`.
    exponent_sum,
    radius,
    separation,
    centre,
    reach,
    none
  };

  Kind kind = Kind::none;
  int limit = 0;
  double got = 0;

  /// Keeps the first requirement that fails. Returns whether all have held.
  KOKKOS_FORCEINLINE_FUNCTION bool holds(bool condition, Kind otherwise, double value) {
    if (!condition && kind == Kind::none) {
      kind = otherwise;
      got = value;
    }
    return kind == Kind::none;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_index(Kind otherwise, int index, int count) {
    limit = kind == Kind::none ? count : limit;
    return holds(index >= 0 && index < count, otherwise, index);
  }
};

/// The smallest and the largest of the values that threads offer.
template <class T>
struct Extremes {
  T lowest = std::numeric_limits<T>::max();
  T highest = std::numeric_limits<T>::min();

  [[nodiscard]] bool empty() const { return highest < lowest; }

  KOKKOS_FORCEINLINE_FUNCTION void include(T low, T high) {
    if (low < Kokkos::atomic_load(&lowest)) {
      Kokkos::atomic_min(&lowest, low);
    }
    if (high > Kokkos::atomic_load(&highest)) {
      Kokkos::atomic_max(&highest, high);
    }
  }
};

/// Places tasks on one level, and keeps the bounds of what it has placed, in local indices.
class Placer {
public:
  Extremes<int> covered[3], centres[3], reaches[3];

  Placer() = default;

  Placer(const Level& level, bool orthorhombic)
      : level_(level), planes_(planes_per_length(level.inverse_step)), orthorhombic_(orthorhombic),
        stores_points_(level.size() > 0),
        smallest_step_(std::min({level.step[0][0], level.step[1][1], level.step[2][2]})),
        z_step2_(dot(level.step[2], level.step[2])), inverse_z_step_(1 / Kokkos::sqrt(z_step2_)) {
    for (int d = 0; d < 3; ++d) {
      for (int e = 0; e < 3; ++e) {
        largest_entry_ = std::max(largest_entry_, Kokkos::fabs(level.step[d][e]));
      }
    }
  }

  /// Fills in the geometry, with `centre` as a local index, and converts the exponent from bohr.
  /// False if the task touches no point or has a fault.
  KOKKOS_FUNCTION bool place(const Task& task, const Vec3& centre, Gaussian& gaussian,
                             Fault& fault) {
    if (2 * task.radius < largest_entry_ || !stores_points_) {
      return false;
    }
    const bool stepped = orthorhombic_ && task.border_mask == 0;
    gaussian.flags = static_cast<std::uint8_t>(stepped ? Gaussian::stepped_flag : task.border_mask);
    gaussian.radius = stepped ? stepped_radius(task.radius, smallest_step_) : task.radius;
    const Vec3 g = coordinates_of(centre, level_.inverse_step);
    Vec3 rest = centre;
    Interval touched[3];
    for (int d = 0; d < 3; ++d) {
      const double steps = gaussian.radius * planes_[d];
      if (!fault.holds(Kokkos::fabs(g[d]) < max_grid_coordinate, Fault::Kind::centre, g[d]) ||
          !fault.holds(steps <= max_reach, Fault::Kind::reach, steps)) {
        return false;
      }
      const auto below = static_cast<int>(Kokkos::floor(g[d]));
      rest = displaced(rest, -below, level_.step[d]);
      // The margin covers the sphere's tolerance and that of inverse_step.
      gaussian.reach[d] = static_cast<std::int16_t>(steps + 1e-4);
      gaussian.centre[d] = nearest_image(d, below - level_.local_shift[d]);
      touched[d] = level_.periodic
                       ? gaussian.bounds(d)
                       : intersection(gaussian.bounds(d), {0, level_.local_points[d] - 1});
    }
    if (touched[0].empty() || touched[1].empty() || touched[2].empty()) {
      return false;
    }
    const Vec3 fraction = coordinates_of(rest, level_.inverse_step);
    for (int d = 0; d < 3; ++d) {
      gaussian.fraction[d] = fraction[d];
      covered[d].include(touched[d].first, touched[d].last);
      centres[d].include(gaussian.centre[d], gaussian.centre[d]);
      reaches[d].include(0, gaussian.reach[d]);
    }
    gaussian.radius *= inverse_z_step_;
    gaussian.exponent *= z_step2_;
    return true;
  }

private:
  /// The periodic image of a local index that is nearest to the stored planes.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int nearest_image(int axis, int local) const {
    const int period = level_.points[axis];
    const int margin = Kokkos::max(0, period - level_.local_points[axis]) / 2;
    return level_.periodic ? wrap(local + margin, period) - margin : local;
  }

  Level level_;
  Vec3 planes_{};
  bool orthorhombic_ = false;
  bool stores_points_ = false;
  double smallest_step_ = 0;
  double largest_entry_ = 0;
  double z_step2_ = 0;
  double inverse_z_step_ = 0;
};

} // namespace tercet::grid::detail
