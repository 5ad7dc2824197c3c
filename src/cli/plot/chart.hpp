// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <array>
#include <string>
#include <vector>

namespace tercet::cli {

/// A named set of points. Those that are not finite are left out.
struct Curve {
  enum class Style { solid, dashed, dots, squares };

  std::string name;
  std::vector<std::array<double, 2>> points;
  int colour = 0; ///< 0 to 3: orange, grey, blue or green.
  Style style = Style::solid;
  /// If given, half the length of each point's error bar. A very long one ends at the chart's edge.
  std::vector<double> errors{};
  double x_shift = 0; ///< Moves the points aside from those of another curve.
};

/// Curves over two linear axes that include zero. Texts are UTF-8 without control characters.
struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Curve> curves{};
};

/// The charts as one SVG, each below the one before.
std::string format_svg(const std::vector<Chart>& charts);

} // namespace tercet::cli
