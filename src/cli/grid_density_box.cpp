// Chooses the points of `tercet grid density`.

#include "cli/grid_density.hpp"

#include <algorithm>
#include <cmath>

namespace tercet::cli {
namespace {

constexpr double box_margin = 6;
constexpr double default_step = 0.2;
constexpr double max_default_points = 8e6;
constexpr std::int64_t max_box_points = 1 << 27;
constexpr int max_box_edge = 4096;

void check_lengths(const char* name, const std::vector<double>& values, std::size_t count) {
  detail::require(values.empty() || values.size() == count, name, ": expected ", count,
                  " numbers, got ", values.size());
  for (const double value : values) {
    detail::require(std::fabs(value) <= 1e6, name, ": expected numbers within 1e6 bohr, got ",
                    value);
  }
}

void check_box_options(const BoxOptions& options) {
  check_lengths("--origin", options.origin, 3);
  check_lengths("--cell", options.cell, 9);
  const double step = options.step.value_or(default_step);
  detail::require(step >= 1e-6 && step <= 1e3, "--step: expected 1e-6 to 1000 bohr, got ", step);
  detail::require(options.shape.empty() || options.shape.size() == 3,
                  "--shape: expected 3 numbers, got ", options.shape.size());
  for (const int points : options.shape) {
    detail::require(points >= 1, "--shape: expected at least 1 point along each axis, got ",
                    points);
  }
}

grid::Mat3 checked_cell(const std::vector<double>& v, std::size_t atoms) {
  const grid::Mat3 cell{{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}}};
  const double volume = std::fabs(grid::determinant(cell));
  detail::require(
      volume > 1e-3 * grid::length(cell[0]) * grid::length(cell[1]) * grid::length(cell[2]),
      "--cell: expected three edges that do not lie in a plane, got a volume of ", volume);
  const grid::Vec3 planes = grid::planes_per_length(grid::inverse(cell));
  const double thickness = 1 / std::max({planes[0], planes[1], planes[2]});
  detail::require(thickness >= 1 && volume >= 2.0 * atoms,
                  "--cell: expected at least 1 bohr between faces and 2 bohr^3 an atom, got ",
                  thickness, " and ", volume / atoms);
  return cell;
}

/// The steps of at most this length that an edge needs, forgiving rounded input.
double steps_along(double edge, double step) {
  return std::max(1.0, std::ceil(edge / step * (1 - 1e-9)));
}

/// The default step, widened until a box with these edges has a moderate size.
double moderate_step(const grid::Vec3& edges) {
  for (double step = default_step;; step += default_step / 4) {
    const grid::Vec3 points = grid::displaced({3, 3, 3}, 1 / step, edges);
    if (points[0] * points[1] * points[2] <= max_default_points &&
        std::max({points[0], points[1], points[2]}) <= max_box_edge) {
      return step;
    }
  }
}

grid::Int3 checked_shape(const grid::Vec3& points) {
  detail::require(points[0] * points[1] * points[2] <= max_box_points &&
                      std::max({points[0], points[1], points[2]}) <= max_box_edge,
                  "expected a grid of at most ", max_box_points, " points and ", max_box_edge,
                  " along an axis, got ", points[0], " x ", points[1], " x ", points[2],
                  "; use a larger --step or a smaller --shape");
  return {static_cast<int>(points[0]), static_cast<int>(points[1]), static_cast<int>(points[2])};
}

grid::Mat3 cubic_steps(double step) {
  return {{{step, 0, 0}, {0, step, 0}, {0, 0, step}}};
}

DensityBox periodic_box(const BoxOptions& options, const grid::Mat3& cell) {
  const grid::Vec3 edges{grid::length(cell[0]), grid::length(cell[1]), grid::length(cell[2])};
  const double step = options.step ? *options.step : moderate_step(edges);
  DensityBox box{.cell = cell, .fills_cell = true};
  grid::Vec3 points{};
  for (int d = 0; d < 3; ++d) {
    box.origin[d] = options.origin.empty() ? 0 : options.origin[d];
    points[d] = options.shape.empty() ? steps_along(edges[d], step) : options.shape[d];
    if (options.step && !options.shape.empty()) {
      box.fills_cell &= std::fabs(points[d] * step - edges[d]) <= 1e-9 * edges[d];
    }
  }
  box.shape = checked_shape(points);
  box.steps = box.fills_cell ? grid::periodic_level(cell, box.shape).step : cubic_steps(step);
  return box;
}

/// The step with which `shape` points span the edges.
double spanning_step(const grid::Vec3& edges, const std::vector<int>& shape) {
  double step = 0;
  for (int d = 0; d < 3; ++d) {
    step = std::max(step, shape[d] > 1 ? edges[d] / (shape[d] - 1) : 0);
  }
  return step > 0 ? step : default_step;
}

DensityBox open_box(const BoxOptions& options, const std::vector<io::Nucleus>& atoms) {
  const bool centred = options.origin.empty();
  grid::Vec3 low{};
  grid::Vec3 edges{};
  for (int d = 0; d < 3; ++d) {
    const auto [first, last] =
        std::ranges::minmax(atoms, {}, [d](const io::Nucleus& atom) { return atom.position[d]; });
    low[d] = centred ? first.position[d] - box_margin : options.origin[d];
    edges[d] = last.position[d] + box_margin - low[d];
    detail::require(edges[d] > 0 || (options.step && !options.shape.empty()),
                    "--origin: expected the low corner of a box around the atoms, but ", "xyz"[d],
                    " = ", low[d], " lies beyond them; for a box there, give --step and --shape");
  }
  const double step = options.step            ? *options.step
                      : options.shape.empty() ? moderate_step(edges)
                                              : spanning_step(edges, options.shape);
  DensityBox box{.origin = low, .steps = cubic_steps(step)};
  grid::Vec3 points{};
  for (int d = 0; d < 3; ++d) {
    // An odd count puts a plane through the middle, where a flat molecule lies.
    points[d] = options.shape.empty() ? 2 * steps_along(edges[d] / 2, step) + 1 : options.shape[d];
    box.origin[d] += centred ? (edges[d] - (points[d] - 1) * step) / 2 : 0;
  }
  box.shape = checked_shape(points);
  return box;
}

} // namespace

DensityBox choose_box(const BoxOptions& options, const std::vector<io::Nucleus>& atoms) {
  check_box_options(options);
  if (options.cell.empty()) {
    return open_box(options, atoms);
  }
  return periodic_box(options, checked_cell(options.cell, atoms.size()));
}

} // namespace tercet::cli
