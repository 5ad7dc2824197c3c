// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "decomposition/reduced_cell.hpp"

#include <tercet/md_sched/pair_list.hpp>

namespace tercet::md_sched::detail {

KOKKOS_INLINE_FUNCTION bool is_shorter(const Vector& v, double length) {
  return dot(v, v) < length * length;
}

/// Finds the shortest periodic image of a separation, in a cell of any shape.
class NearestImage {
public:
  explicit NearestImage(const Box& cell)
      : reduced_(reduced_cell(cell)), half_period_(shortest_period(reduced_) / 2) {}

  /// Half the shortest periodic vector. An image that is shorter is the nearest.
  [[nodiscard]] KOKKOS_FUNCTION double half_period() const { return half_period_; }

  /// Of two equally near images, image_tie chooses one; for the opposite separation, its opposite.
  [[nodiscard]] KOKKOS_FUNCTION Vector operator()(const Vector& separation) const {
    constexpr double clear_of_ties = 1 - 1e-6;
    if (is_shorter(separation, clear_of_ties * half_period_)) {
      return separation;
    }
    const double sign = dot(separation, tie_) < 0 ? -1 : 1;
    const Vector nudge{sign * tie_[0], sign * tie_[1], sign * tie_[2]};
    const Vector nudged = descend(without_whole_cells(reduced_, difference(separation, nudge)));
    return {nudged[0] + nudge[0], nudged[1] + nudge[1], nudged[2] + nudge[2]};
  }

private:
  /// In a reduced cell, rounding lands near the nearest image, and an image that none of its 26
  /// neighbours beats is the nearest. The steps are bounded for the sake of wild positions.
  [[nodiscard]] KOKKOS_FUNCTION Vector descend(Vector best) const {
    constexpr int max_steps = 8;
    for (int step = 0; step < max_steps && !is_shorter(best, half_period_); ++step) {
      const Vector start = best;
      for (int neighbour = 0; neighbour < 27; ++neighbour) {
        Vector cells{};
        for (int d = 0, digits = neighbour; d < 3; ++d, digits /= 3) {
          cells[d] = reduced_.periodic(d) ? digits % 3 - 1 : 0;
        }
        const Vector image = difference(start, reduced_.lattice().cartesian(cells));
        best = dot(image, image) < dot(best, best) ? image : best;
      }
      if (dot(best, best) == dot(start, start)) {
        break;
      }
    }
    return best;
  }

  Box reduced_;
  double half_period_;
  Vector tie_ = image_tie;
};

} // namespace tercet::md_sched::detail
