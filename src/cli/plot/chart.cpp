// SPDX-License-Identifier: BSD-3-Clause

#include "cli/plot/chart.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace tercet::cli {
namespace {

constexpr int left = 70;
constexpr int top = 50;
constexpr int width = 620;
constexpr int height = 280;
constexpr int legend_row = 20;

std::string as_xml_text(std::string text) {
  constexpr std::string_view escapes[][2] = {
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}};
  for (const auto& [from, to] : escapes) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + 1)) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

void write_text(std::ostream& svg, double x, double y, const char* anchor,
                const std::string& text) {
  svg << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "'>"
      << as_xml_text(text) << "</text>\n";
}

/// Runs from `first` to `last` times a round tick.
struct Axis {
  double tick;
  int first;
  int last;

  Axis(const std::vector<Curve>& curves, int coordinate) {
    double low = 0;
    double high = 0;
    for (const Curve& curve : curves) {
      for (const auto& point : curve.points) {
        low = std::min(low, point[coordinate]);
        high = std::max(high, point[coordinate]);
      }
    }
    // Error bars may add half as much again, so that a wild one does not flatten the points.
    const double lowest = low - (high - low) / 2;
    const double highest = high + (high - low) / 2;
    for (const Curve& curve : curves) {
      for (std::size_t i = 0; i < curve.errors.size() && coordinate == 1; ++i) {
        low = std::clamp(curve.points[i][1] - curve.errors[i], lowest, low);
        high = std::clamp(curve.points[i][1] + curve.errors[i], high, highest);
      }
    }
    high = high > low ? high : 1;
    const double power = std::pow(10, std::floor(std::log10((high - low) / 4)));
    const double span = (high - low) / power;
    tick = power * (span > 20 ? 5 : span > 8 ? 2 : 1);
    first = static_cast<int>(std::floor(low / tick));
    last = static_cast<int>(std::ceil(high / tick));
  }

  [[nodiscard]] double share(double value) const { return (value / tick - first) / (last - first); }

  [[nodiscard]] std::string label(int k) const {
    std::ostringstream text;
    text << k * tick;
    return text.str();
  }
};

struct Frame {
  Axis across;
  Axis up;

  [[nodiscard]] double x(double value) const { return left + width * across.share(value); }
  [[nodiscard]] double y(double value) const { return top + height * (1 - up.share(value)); }
};

void write_axes(std::ostream& svg, const Frame& frame) {
  for (int k = frame.across.first; k <= frame.across.last; ++k) {
    const double x = frame.x(k * frame.across.tick);
    svg << "<path d='M" << x << ' ' << top << 'v' << height << "' stroke='#e4e4e4'/>\n";
    write_text(svg, x, top + height + 18, "middle", frame.across.label(k));
  }
  for (int k = frame.up.first; k <= frame.up.last; ++k) {
    const double y = frame.y(k * frame.up.tick);
    svg << "<path d='M" << left << ' ' << y << 'h' << width << "' stroke='#e4e4e4'/>\n";
    write_text(svg, left - 8, y + 4, "end", frame.up.label(k));
  }
}

void write_error_bars(std::ostream& svg, const Frame& frame, const Curve& curve,
                      const char* colour) {
  svg << "<path class='errors' fill='none' stroke='" << colour << "' stroke-width='1.5' d='";
  for (std::size_t i = 0; i < curve.errors.size(); ++i) {
    const auto& [x, y] = curve.points[i];
    svg << 'M' << frame.x(x) << ' ' << std::max<double>(frame.y(y + curve.errors[i]), top) << 'V'
        << std::min<double>(frame.y(y - curve.errors[i]), top + height);
  }
  svg << "'/>\n";
}

void write_curve(std::ostream& svg, const Frame& frame, const Curve& curve, int place) {
  constexpr const char* colours[] = {"#c2410c", "#64748b", "#1d4ed8", "#15803d"};
  const char* colour = colours[curve.colour % 4];
  if (!curve.errors.empty()) {
    write_error_bars(svg, frame, curve, colour);
  }
  const bool squares = curve.style == Curve::Style::squares;
  const bool dots = squares || curve.style == Curve::Style::dots;
  svg << "<path fill='none' stroke='" << colour
      << (squares ? "' stroke-width='7' stroke-linecap='square"
          : dots  ? "' stroke-width='7' stroke-linecap='round"
                  : "' stroke-width='2")
      << (curve.style == Curve::Style::dashed ? "' stroke-dasharray='5 4" : "") << "' d='";
  const char* dot = squares ? "h.1" : "h0"; // Some viewers give no square cap to a mere point.
  char command = 'M';
  for (const auto& [x, y] : curve.points) {
    svg << command << frame.x(x) << ' ' << frame.y(y) << (dots ? dot : "");
    command = dots ? 'M' : 'L';
  }
  const int x = left + place % 2 * width / 2;
  const int y = top + height + 62 + place / 2 * legend_row;
  svg << 'M' << x << ' ' << y << (dots ? std::string("m20 0") + dot : "h28") << "'/>\n";
  write_text(svg, x + 36, y + 4, "start", curve.name);
}

/// The curves without the points that cannot be drawn.
std::vector<Curve> finite_curves(const Chart& chart) {
  std::vector<Curve> curves;
  for (const Curve& curve : chart.curves) {
    Curve kept{curve.name, {}, curve.colour, curve.style};
    for (std::size_t i = 0; i < curve.points.size(); ++i) {
      const double error = curve.errors.empty() ? 0 : curve.errors.at(i);
      if (std::isfinite(curve.points[i][0] + curve.points[i][1] + error)) {
        kept.points.push_back({curve.points[i][0] + curve.x_shift, curve.points[i][1]});
        kept.errors.resize(curve.errors.empty() ? 0 : kept.points.size(), error);
      }
    }
    if (!kept.points.empty()) {
      curves.push_back(kept);
    }
  }
  return curves;
}

/// Returns the height that the chart takes.
int write_chart(std::ostream& svg, const Chart& chart) {
  const std::vector<Curve> curves = finite_curves(chart);
  const Frame frame{{curves, 0}, {curves, 1}};
  svg << "<g font-size='15' font-weight='bold'>";
  write_text(svg, left, top - 22, "start", chart.title);
  svg << "</g>\n<g transform='rotate(-90)'>";
  write_text(svg, -top - height / 2.0, 18, "middle", chart.y_label);
  svg << "</g>\n";
  write_text(svg, left + width / 2.0, top + height + 38, "middle", chart.x_label);
  write_axes(svg, frame);
  int place = 0;
  for (const Curve& curve : curves) {
    write_curve(svg, frame, curve, place++);
  }
  return top + height + 60 + std::max((place + 1) / 2, 2) * legend_row;
}

} // namespace

std::string format_svg(const std::vector<Chart>& charts) {
  std::ostringstream body;
  body.precision(4);
  int bottom = 0;
  for (const Chart& chart : charts) {
    body << "<g transform='translate(0 " << bottom << ")'>\n";
    bottom += write_chart(body, chart);
    body << "</g>\n";
  }
  std::ostringstream svg;
  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 " << bottom
      << "' font-family='sans-serif' font-size='13' fill='#222'>\n<rect width='720' height='"
      << bottom << "' fill='white'/>\n"
      << body.str() << "</svg>\n";
  return svg.str();
}

} // namespace tercet::cli
