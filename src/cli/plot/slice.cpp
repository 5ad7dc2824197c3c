// SPDX-License-Identifier: BSD-3-Clause

#include "cli/plot/slice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tercet::cli {
namespace {

constexpr double least_pixels = 768; // Along the longer side.
constexpr double least_ratio = 1e-5; // Of the ends of a logarithmic scale.
constexpr Colour outside{128, 128, 128};

using Palette = std::array<Colour, 5>;
constexpr Palette rising{
    {{0, 0, 10}, {70, 20, 120}, {185, 55, 90}, {245, 145, 30}, {255, 250, 180}}};
constexpr Palette diverging{
    {{15, 50, 130}, {95, 160, 215}, {255, 255, 255}, {235, 130, 95}, {140, 10, 30}}};

/// The colour at a position from 0 to 1.
Colour colour_at(const Palette& palette, double position) {
  const double scaled = std::clamp(position, 0.0, 1.0) * (palette.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(scaled), palette.size() - 2);
  Colour colour{};
  for (int c = 0; c < 3; ++c) {
    colour[c] = static_cast<std::uint8_t>(
        std::lround(std::lerp(palette[below][c], palette[below + 1][c], scaled - below)));
  }
  return colour;
}

/// The plane with the largest sum of sqrt |value|: no nodal plane, and not ruled by one nucleus.
Slice fullest_plane(const grid::Volume& volume) {
  std::array<std::vector<double>, 3> sums;
  for (int d = 0; d < 3; ++d) {
    sums[d].resize(volume.box.shape[d]);
  }
  const double* value = volume.values.data();
  for (double& x_sum : sums[0]) {
    for (double& y_sum : sums[1]) {
      for (double& z_sum : sums[2]) {
        const double weight = std::sqrt(std::fabs(*value++));
        x_sum += weight;
        y_sum += weight;
        z_sum += weight;
      }
    }
  }
  Slice best{.axis = 2, .index = volume.box.shape[2] / 2};
  for (int d = 2; d >= 0; --d) {
    if (volume.box.shape[d] == 1) {
      return {.axis = d};
    }
    for (int i = 0; i < volume.box.shape[d]; ++i) {
      if (sums[d][i] > (1 + 1e-9) * sums[best.axis][best.index]) { // Rounding breaks no tie.
        best = {.axis = d, .index = i};
      }
    }
  }
  return best;
}

/// The values of a slice. Point (u, v) is drawn at (u across + v shear, v up), in bohr.
struct Plane {
  Plane(const grid::Volume& volume, const Slice& slice) {
    const int first = slice.axis == 0 ? 1 : 0;
    const int second = slice.axis == 2 ? 1 : 2;
    const grid::Vec3& a = volume.box.steps[first];
    const grid::Vec3& b = volume.box.steps[second];
    columns = volume.box.shape[first];
    rows = volume.box.shape[second];
    across = std::hypot(a[0], a[1], a[2]);
    shear = grid::dot(a, b) / across;
    up = std::sqrt(grid::dot(b, b) - shear * shear);
    const std::array<std::int64_t, 3> stride{
        std::int64_t{volume.box.shape[1]} * volume.box.shape[2], volume.box.shape[2], 1};
    for (int v = 0; v < rows; ++v) {
      for (int u = 0; u < columns; ++u) {
        values.push_back(volume.values[slice.index * stride[slice.axis] + u * stride[first] +
                                       v * stride[second]]);
      }
    }
  }

  /// Bilinear between points, and constant beyond the outer ones.
  [[nodiscard]] double at(double u, double v) const {
    u = std::clamp(u, 0.0, columns - 1.0);
    v = std::clamp(v, 0.0, rows - 1.0);
    const auto in_row = [&](double row) {
      const double* line = &values[static_cast<std::size_t>(row) * columns];
      return std::lerp(line[static_cast<int>(u)], line[static_cast<int>(std::ceil(u))],
                       u - std::floor(u));
    };
    return std::lerp(in_row(std::floor(v)), in_row(std::ceil(v)), v - std::floor(v));
  }

  int columns = 0, rows = 0;
  double across = 0, shear = 0, up = 0;
  std::vector<double> values; ///< Indexed [v][u].
};

} // namespace

Slice draw_slice(const grid::Volume& volume, bool is_signed) {
  Slice slice = fullest_plane(volume);
  const Plane plane(volume, slice);
  const auto [least, most] = std::ranges::minmax(plane.values);
  slice.high = std::max(-least, most);
  slice.low = is_signed ? -slice.high : std::clamp(least, least_ratio * slice.high, slice.high / 2);
  const auto colour_of = [&](double value) {
    const double ratio = slice.high > 0 ? value / slice.high : 0;
    return is_signed
               ? colour_at(diverging, (1 + std::copysign(std::sqrt(std::fabs(ratio)), ratio)) / 2)
               : colour_at(rising,
                           ratio > 0 ? 1 - std::log(ratio) / std::log(slice.low / slice.high) : 0);
  };

  // Each point is the middle of a parallelogram.
  const double left = std::min(0.0, plane.rows * plane.shear);
  const double width = plane.columns * plane.across + plane.rows * std::fabs(plane.shear);
  const double height = plane.rows * plane.up;
  const double pixel =
      std::max(width, height) / std::max({least_pixels, 1.0 * plane.columns, 1.0 * plane.rows});
  Picture& picture = slice.picture;
  picture.width = std::max(1, static_cast<int>(std::lround(width / pixel)));
  picture.height = std::max(1, static_cast<int>(std::lround(height / pixel)));
  for (int y = picture.height - 1; y >= 0; --y) {
    const double v = (y + 0.5) / picture.height * plane.rows;
    for (int x = 0; x < picture.width; ++x) {
      const double u = (left + (x + 0.5) / picture.width * width - v * plane.shear) / plane.across;
      picture.pixels.push_back(u < 0 || u > plane.columns ? outside
                                                          : colour_of(plane.at(u - 0.5, v - 0.5)));
    }
  }
  return slice;
}

} // namespace tercet::cli
