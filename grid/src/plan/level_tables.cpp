// SPDX-License-Identifier: BSD-3-Clause

// A level's geometry.

#include "plan/tables.hpp"

#include <tercet/core/error.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::grid {
namespace detail {
namespace {

/// Appends one matrix per degree: row q holds the Cartesian monomial q in grid monomials. A
/// monomial is one of lower degree times r_e = sum_d g_d step[d][e].
void append_transforms(const Mat3& step, int degree, std::vector<double>& transforms) {
  const std::size_t first = transforms.size();
  transforms.resize(first + transform_start(degree + 1));
  double* all = transforms.data() + first;
  all[0] = 1;
  for (int n = 1; n <= degree; ++n) {
    Int3 q{n, 0, 0};
    for (int i = 0; i < shell_size(n); ++i, q = next_powers(q)) {
      const int e = q[0] > 0 ? 0 : q[1] > 0 ? 1 : 2;
      const int lower = yz_index(q[1] - (e == 1 ? 1 : 0), q[2] - (e == 2 ? 1 : 0));
      const double* from = all + transform_start(n - 1) + lower * shell_size(n - 1);
      double* to = all + transform_start(n) + i * shell_size(n);
      // Within a degree, a monomial's number depends only on its powers of y and z.
      for (int yz = 0, j = 0; yz < n; ++yz) {
        for (int z = 0; z <= yz; ++z, ++j) {
          to[j] += from[j] * step[0][e];
          to[j + yz + 1] += from[j] * step[1][e];
          to[j + yz + 2] += from[j] * step[2][e];
        }
      }
    }
  }
}

/// The diagonal of those matrices, which is all there is to them for steps along x, y and z.
void append_scales(const Mat3& step, int degree, std::vector<double>& transforms) {
  double powers[3][max_degree + 1];
  for (int d = 0; d < 3; ++d) {
    for (int n = 0; n <= degree; ++n) {
      powers[d][n] = n == 0 ? 1 : powers[d][n - 1] * step[d][d];
    }
  }
  Int3 q{};
  for (int i = 0; i < cartesian_count(degree); ++i, q = next_powers(q)) {
    transforms.push_back(powers[0][q[0]] * powers[1][q[1]] * powers[2][q[2]]);
  }
}

Shear shear_of(const Mat3& step) {
  const double c2 = dot(step[2], step[2]);
  const double along_x = dot(step[0], step[2]) / c2;
  const double along_y = dot(step[1], step[2]) / c2;
  const Vec3 a = displaced(step[0], -along_x, step[2]);
  const Vec3 b = displaced(step[1], -along_y, step[2]);
  return {along_x, along_y, dot(a, a) / c2, 2 * dot(a, b) / c2, dot(b, b) / c2};
}

} // namespace

LevelRecord describe_level(const Level& level, int degree, std::vector<double>& transforms) {
  LevelRecord record{};
  record.points = level.points;
  record.local_points = level.local_points;
  record.border = level.border;
  record.shear = shear_of(level.step);
  record.diagonal = true;
  const double unit = dot(level.step[2], level.step[2]);
  const Vec3 planes = planes_per_length(level.inverse_step);
  for (int d = 0; d < 3; ++d) {
    record.period[d] = level.periodic ? level.points[d] : no_period;
    record.planes_per_length[d] = static_cast<float>(planes[d] * std::sqrt(unit));
    for (int e = 0; e < 3; ++e) {
      record.metric[d][e] = static_cast<float>(dot(level.step[d], level.step[e]) / unit);
      record.diagonal &= d == e || level.step[d][e] == 0;
    }
    record.inverse_metric_diagonal[d] = 1 / record.metric[d][d];
  }
  for (const double x : {-tile_x, tile_x}) {
    for (const double y : {-tile_y, tile_y}) {
      const double diagonal = length(position_of({x, y, tile_z}, level.step)) / std::sqrt(unit);
      record.tile_diagonal = std::max(record.tile_diagonal, static_cast<float>(diagonal));
    }
  }
  record.transform_offset = static_cast<Index>(transforms.size());
  (record.diagonal ? append_scales : append_transforms)(level.step, degree, transforms);
  return record;
}

} // namespace detail

Level periodic_level(const Mat3& cell, const Int3& points) {
  detail::check_axes("cell", cell);
  Mat3 step{};
  for (int d = 0; d < 3; ++d) {
    require(points[d] > 0, "points: expected at least 1, got ", points[d]);
    for (int e = 0; e < 3; ++e) {
      step[d][e] = cell[d][e] / points[d];
    }
  }
  return {.step = step, .inverse_step = inverse(step), .points = points, .local_points = points};
}

Level open_level(const Mat3& step, const Int3& points) {
  detail::check_axes("step", step);
  return {.step = step,
          .inverse_step = inverse(step),
          .points = points,
          .local_points = points,
          .periodic = false};
}

} // namespace tercet::grid
