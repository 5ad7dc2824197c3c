#pragma once

#include <array>
#include <string>
#include <vector>

namespace tercet::cli {

/// A named set of points. Those that are not finite are left out.
struct Curve {
  enum class Style { solid, dashed, dots };

  std::string name;
  std::vector<std::array<double, 2>> points;
  int colour = 0; ///< 0 to 3: orange, grey, blue or green.
  Style style = Style::solid;
};

/// Curves over two linear axes that include zero. Texts are UTF-8 without control characters.
struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Curve> curves{};
};

/// The chart as SVG.
std::string format_svg(const Chart& chart);

} // namespace tercet::cli
