// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/md_sched/box.hpp>

#include "common/text.hpp"

#include <tercet/core/error.hpp>

#include <array>
#include <cmath>

namespace tercet::md_sched {
namespace {

using detail::dot;
using Axes = std::array<Vector, 3>;

/// The volume of a cell with unit edges, below which it counts as flat.
constexpr double min_unit_volume = 1e-7;

Vector cross(const Vector& u, const Vector& v) {
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

Vector divided(const Vector& v, double divisor) {
  return {v[0] / divisor, v[1] / divisor, v[2] / divisor};
}

Vector unit(const Vector& v) {
  return divided(v, std::sqrt(dot(v, v)));
}

/// The unit normal of the faces that axis d crosses.
Vector face_normal(const Axes& axes, int d) {
  return unit(cross(axes[(d + 1) % 3], axes[(d + 2) % 3]));
}

/// Fills the open axes by Gram-Schmidt, each from the Cartesian axis that keeps most of its length.
Axes with_open_axes(Axes axes, const AxisFlags& periodic) {
  Axes candidates{Vector{1, 0, 0}, Vector{0, 1, 0}, Vector{0, 0, 1}};
  Axes rest = axes;
  const auto project_out = [&](Vector direction) {
    for (Axes* vectors : {&candidates, &rest}) {
      for (Vector& v : *vectors) {
        const double overlap = dot(v, direction);
        for (int k = 0; k < 3; ++k) {
          v[k] -= overlap * direction[k];
        }
      }
    }
  };
  for (int d = 0; d < 3; ++d) {
    if (periodic[d]) {
      project_out(unit(rest[d]));
    }
  }
  for (int d = 0; d < 3; ++d) {
    if (!periodic[d]) {
      Vector best = candidates[d];
      for (const Vector& candidate : candidates) {
        best = dot(candidate, candidate) > dot(best, best) ? candidate : best;
      }
      axes[d] = unit(best);
      project_out(axes[d]);
    }
  }
  return axes;
}

} // namespace

Box::Box(const Lattice& lattice, const AxisFlags& periodic) : periodic_(periodic) {
  Axes axes{lattice.a, lattice.b, lattice.c};
  for (int d = 0; d < 3; ++d) {
    if (periodic[d] && !detail::in_range(axes[d])) {
      fail("lattice.", detail::axis_names[d], ": expected finite components within ", max_length,
           " Å, got ", detail::to_text(axes[d]));
    }
  }
  axes = with_open_axes(axes, periodic);
  const double unit_volume = dot(unit(axes[0]), cross(unit(axes[1]), unit(axes[2])));
  if (detail::is_nan(unit_volume) || std::abs(unit_volume) < min_unit_volume) {
    fail("lattice: expected independent vectors along the periodic axes, got ",
         detail::to_text(lattice));
  }
  Axes reciprocal{};
  for (int d = 0; d < 3; ++d) {
    // Exact for a rectangular cell, so that an edge of exactly n patches holds n of them.
    const Vector normal = face_normal(axes, d);
    const double height = dot(axes[d], normal);
    width_[d] = periodic[d] ? std::abs(height) : 1.0;
    reciprocal[d] = divided(normal, height);
    require(width_[d] >= 1 / max_length && detail::is_finite(width_[d]),
            "lattice: expected at least ", 1 / max_length, " Å between opposite faces, got ",
            width_[d]);
  }
  lattice_ = {axes[0], axes[1], axes[2]};
  reciprocal_ = {reciprocal[0], reciprocal[1], reciprocal[2]};
}

} // namespace tercet::md_sched
