#pragma once

// A window is the block of a box in which a warp works on a task: a tile, or a part of the task's
// bounds. Positions are counted from its corner.
//
// A shape says which points of a window a Gaussian covers and what its value is there, for
// collocate and integrate alike. It has
// - tabulate(gaussian, level, window, tables), which fills the window's tables;
// - a constructor from (gaussian, level, window);
// - Columns<Rows>(shape, tables, place), which is one thread's columns of a register block.
//
// Columns has
// - planes: an Interval that holds every covered point of the warp's register block;
// - covers(tables, r, k): a mask of the lanes whose column r is covered on plane k;
// - weigh(r, mask, value): `value` times the part of the Gaussian that the tables lack. It may
//   advance a recurrence, so call it once per column and plane, in rising order.

#include "plan/records.hpp"

namespace tercet::grid::detail {

struct Window {
  Int3 corner;      ///< In the box.
  Interval used[3]; ///< The indices that the task may cover.
};

/// What depends on one coordinate alone. The entries of x, y and z follow each other.
template <class Real, int EdgeX, int EdgeY, int EdgeZ>
struct alignas(64) AxisTables {
  using value_type = Real;
  static constexpr int x = 0;
  static constexpr int y = EdgeX;
  static constexpr int z = EdgeX + EdgeY;
  static constexpr int size = EdgeX + EdgeY + EdgeZ;

  Real offset[size]; ///< From P, in grid steps.
  Real factor[size]; ///< The Gaussian's value contains the product of the three.
  Real far[size];    ///< Stepped spheres: the squared distance.
  Real near[size];   ///< The same, less the tolerance.
};

/// Calls f(axis, entry, steps from the Gaussian's `centre`) for a window's entries, a lane each.
template <class Tables, class F>
KOKKOS_FORCEINLINE_FUNCTION void for_each_entry(const Gaussian& gaussian, const Window& window,
                                                const F& f) {
  using Real = typename Tables::value_type;
  const auto of_axis = [](int axis, int x, int y, int z) {
    return axis == 0 ? x : axis == 1 ? y : z;
  };
  const auto visit = [&](int axis, int entry) {
    const int index = entry + of_axis(axis, window.corner[0] - Tables::x,
                                      window.corner[1] - Tables::y, window.corner[2] - Tables::z);
    f(axis, entry, count_from<Real>(index - gaussian.centre[axis]));
  };
  if constexpr (Processor::has_warps) {
    TERCET_UNROLL
    for (int first = 0; first < Tables::size; first += warp_width) {
      const int entry = first + Warp::lane();
      if (first + warp_width <= Tables::size || entry < Tables::size) {
        visit(entry < Tables::y ? 0 : entry < Tables::z ? 1 : 2, entry);
      }
    }
  } else {
    constexpr int width = lane_count<Real>;
    TERCET_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Interval used = window.used[axis];
      for (int i = used.first & -width; i <= used.last; i += width) {
        visit(axis, of_axis(axis, Tables::x, Tables::y, Tables::z) + i);
      }
    }
  }
}

/// The register block whose corner in the window is (x, y), and this lane's place in it. The lane's
/// column r, which is a line along z, lies at lane_x() and lane_y(r).
struct RegisterBlock {
  int x, y;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int lane_x() const {
    return x + (Warp::lane() & (x_lanes - 1));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int lane_y(int r) const {
    return y + static_cast<int>(static_cast<unsigned>(Warp::lane()) / x_lanes) + r * y_lanes;
  }
};

template <class Real>
using WindowTables = AxisTables<Real, window_edge, window_edge, window_edge>;

/// Calls f(window) for windows that cover a task within the given columns of its box, in whole
/// register blocks. Those columns must be whole register blocks too.
template <class Real, class F>
KOKKOS_FORCEINLINE_FUNCTION void for_each_window(const Gaussian& gaussian, const LevelRecord& level,
                                                 Interval along_x, Interval along_y, const F& f) {
  Interval bounds[3] = {intersection(gaussian.bounds(0), along_x),
                        intersection(gaussian.bounds(1), along_y),
                        intersection(gaussian.bounds(2), {0, level.extent[2] - 1})};
  if (bounds[0].empty()) {
    return;
  }
  bounds[0].first -= bounds[0].first % strip<Real>;
  const int rows = ceil_div(bounds[1].size(), max_block_height) * max_block_height;
  bounds[1].last = Kokkos::min(bounds[1].first + rows - 1, along_y.last);
  bounds[1].first = bounds[1].last + 1 - rows;
  for (int z = bounds[2].first; z <= bounds[2].last; z += window_edge) {
    for (int y = bounds[1].first; y <= bounds[1].last; y += window_edge) {
      for (int x = bounds[0].first; x <= bounds[0].last; x += window_edge) {
        Window window{{x, y, z}, {}};
        for (int d = 0; d < 3; ++d) {
          window.used[d] = {0, Kokkos::min(window_edge - 1, bounds[d].last - window.corner[d])};
        }
        f(window);
      }
    }
  }
}

} // namespace tercet::grid::detail
