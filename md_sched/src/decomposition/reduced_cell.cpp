// SPDX-License-Identifier: BSD-3-Clause

#include "decomposition/reduced_cell.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tercet::md_sched::detail {
namespace {

/// Three vectors of a lattice, as whole multiples of a cell's a, b and c.
using Multiples = std::array<Vector, 3>;

constexpr Multiples same_cell{Vector{1, 0, 0}, Vector{0, 1, 0}, Vector{0, 0, 1}};

Box cell_of(const Box& box, const Multiples& multiples) {
  const Lattice& lattice = box.lattice();
  return Box({lattice.cartesian(multiples[0]), lattice.cartesian(multiples[1]),
              lattice.cartesian(multiples[2])},
             periodic_axes(box));
}

/// The nearest whole multiples of `box`'s vectors to the vectors of `target`.
Multiples multiples_near(const Box& box, const Box& target) {
  Multiples multiples = same_cell;
  for (int d = 0; d < 3; ++d) {
    const Vector fractional = box.fractional(target.lattice().cartesian(same_cell[d]));
    for (int k = 0; k < 3; ++k) {
      if (box.periodic(d) && box.periodic(k)) {
        multiples[d][k] = std::round(fractional[k]);
      }
    }
  }
  return multiples;
}

/// Subtracts the other two vectors from vector d, if that shortens it, and says whether it did. In
/// three dimensions, a cell is reduced once no sum with coefficients of -1, 0 or 1 helps. Gauss's
/// rounded projections get there in few steps.
bool shorten(const Box& box, Multiples& multiples, int d) {
  const auto product = [&](const Vector& u, const Vector& v) {
    return dot(box.lattice().cartesian(u), box.lattice().cartesian(v));
  };
  const auto other = [&](int k) { return box.periodic(k) ? multiples[k] : Vector{}; };
  const Vector start = multiples[d];
  const Vector u = other((d + 1) % 3);
  const Vector v = other((d + 2) % 3);
  const auto projection = [&](const Vector& onto) {
    return onto == Vector{} ? 0 : std::round(product(start, onto) / product(onto, onto));
  };
  for (const double m : {0.0, projection(u), 1.0, -1.0}) {
    for (const double n : {0.0, projection(v), 1.0, -1.0}) {
      const Vector trial{start[0] - m * u[0] - n * v[0], start[1] - m * u[1] - n * v[1],
                         start[2] - m * u[2] - n * v[2]};
      // The margin keeps rounding from choosing between vectors of equal length.
      if (product(trial, trial) < (1 - 1e-12) * product(multiples[d], multiples[d])) {
        multiples[d] = trial;
      }
    }
  }
  return multiples[d] != start;
}

} // namespace

Box reduced_cell(const Box& box) {
  Multiples multiples = same_cell;
  for (bool shortened = true; shortened;) {
    shortened = false;
    for (int d = 0; d < 3; ++d) {
      shortened = (box.periodic(d) && shorten(box, multiples, d)) || shortened;
    }
  }
  return cell_of(box, multiples);
}

Box cell_like(const Box& box, const Box& previous) {
  // From one step to the next, a cell usually changes too little for another to be nearer.
  const auto is_close = [&](int d) {
    const Vector gap =
        difference(box.fractional(previous.lattice().cartesian(same_cell[d])), same_cell[d]);
    return dot(gap, gap) < 1e-4;
  };
  if (is_close(0) && is_close(1) && is_close(2)) {
    return box;
  }
  // Rounding finds the nearest lattice vector only in a reduced cell.
  const Box reduced = reduced_cell(box);
  const Multiples multiples = multiples_near(reduced, previous);
  const auto& [u, v, w] = multiples;
  const double cells = u[0] * (v[1] * w[2] - v[2] * w[1]) - u[1] * (v[0] * w[2] - v[2] * w[0]) +
                       u[2] * (v[0] * w[1] - v[1] * w[0]);
  if (std::abs(cells) != 1) {
    return box;
  }
  // Forming the vectors from the caller's own gives the same bits for the same cell.
  return cell_of(box, multiples_near(box, cell_of(reduced, multiples)));
}

double least_width(const Box& box) {
  double least = HUGE_VAL;
  for (int d = 0; d < 3; ++d) {
    least = box.periodic(d) ? std::min(least, box.width(d)) : least;
  }
  return least;
}

double shortest_period(const Box& box) {
  const Box reduced = reduced_cell(box);
  double shortest = HUGE_VAL;
  for (int d = 0; d < 3; ++d) {
    if (box.periodic(d)) {
      const Vector period = reduced.lattice().cartesian(same_cell[d]);
      shortest = std::min(shortest, std::sqrt(dot(period, period)));
    }
  }
  return shortest;
}

} // namespace tercet::md_sched::detail
