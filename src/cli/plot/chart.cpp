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

void write_curve(std::ostream& svg, const Frame& frame, const Curve& curve, int place) {
  constexpr const char* colours[] = {"#c2410c", "#64748b", "#1d4ed8", "#15803d"};
  const bool dots = curve.style == Curve::Style::dots;
  svg << "<path fill='none' stroke='" << colours[curve.colour % 4]
      << (dots ? "' stroke-width='7' stroke-linecap='round" : "' stroke-width='2")
      << (curve.style == Curve::Style::dashed ? "' stroke-dasharray='5 4" : "") << "' d='";
  char command = 'M';
  for (const auto& [x, y] : curve.points) {
    svg << command << frame.x(x) << ' ' << frame.y(y) << (dots ? "h0" : "");
    command = dots ? 'M' : 'L';
  }
  const int x = left + place % 2 * width / 2;
  const int y = top + height + 62 + place / 2 * 20;
  svg << 'M' << x << ' ' << y << (dots ? "m20 0h0" : "h28") << "'/>\n";
  write_text(svg, x + 36, y + 4, "start", curve.name);
}

} // namespace

std::string format_svg(const Chart& chart) {
  std::vector<Curve> curves = chart.curves;
  for (Curve& curve : curves) {
    std::erase_if(curve.points, [](const auto& p) { return !std::isfinite(p[0] + p[1]); });
  }
  std::erase_if(curves, [](const Curve& curve) { return curve.points.empty(); });
  const Frame frame{{curves, 0}, {curves, 1}};

  std::ostringstream svg;
  svg.precision(4);
  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 430' font-family='sans-serif' "
         "font-size='13' fill='#222'>\n<rect width='720' height='430' fill='white'/>\n"
         "<g font-size='15' font-weight='bold'>";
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
  svg << "</svg>\n";
  return svg.str();
}

} // namespace tercet::cli
