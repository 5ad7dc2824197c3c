// Chooses the points of `tercet grid density`.

#include "cli/grid_density.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tercet::cli {
namespace {

constexpr double least_margin = 6;
constexpr double negligible_electrons = 1e-4; // Of one primitive, outside a sphere.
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

grid::Mat3 cell_of(const std::vector<double>& v) {
  return {{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}}};
}

grid::Mat3 checked_cell(const char* name, const grid::Mat3& cell, std::size_t atoms) {
  const double volume = std::fabs(grid::determinant(cell));
  detail::require(
      volume > 1e-3 * grid::length(cell[0]) * grid::length(cell[1]) * grid::length(cell[2]), name,
      ": expected three edges that do not lie in a plane, got a volume of ", volume);
  const grid::Vec3 planes = grid::planes_per_length(grid::inverse(cell));
  const double thickness = 1 / std::max({planes[0], planes[1], planes[2]});
  detail::require(thickness >= 1 && volume >= 2.0 * atoms, name,
                  ": expected at least 1 bohr between faces and 2 bohr^3 an atom, got ", thickness,
                  " and ", volume / atoms);
  return cell;
}

/// The steps of at most this length that an edge needs, forgiving rounded input.
double steps_along(double edge, double step) {
  return std::max(1.0, std::ceil(edge / step * (1 - 1e-9)));
}

/// The default step, widened until a box with these edges has a moderate size.
double moderate_step(const grid::Vec3& edges) {
  for (double step = default_step;; step += std::max(default_step / 4, step / 100)) {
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

/// The radius outside which a normalised primitive that holds these electrons has a negligible
/// number. With x = 2 exponent r^2, its share out there is about x^(l + 1/2) e^-x / Gamma(l + 3/2).
double radius_of_electrons(int l, double exponent, double electrons) {
  const double log_ratio = std::log(electrons / negligible_electrons / std::tgamma(l + 1.5));
  double x = 100;
  for (int i = 0; i < 6 && x > 0; ++i) {
    x = std::max(0.0, log_ratio + (l + 0.5) * std::log(x));
  }
  return std::sqrt(x / (2 * exponent));
}

/// How far beyond the atoms the orbitals with these weights reach.
double margin_for(const io::Molden& file, const std::vector<double>& weights) {
  double margin = least_margin;
  std::size_t first = 0;
  for (const io::MoldenCentre& centre : file.centres) {
    for (const io::MoldenShell& shell : centre.shells) {
      double electrons = 0;
      for (std::size_t i = 0; i < weights.size(); ++i) {
        const double* c = &file.orbitals[i].coefficients[first];
        electrons += std::fabs(weights[i]) * std::inner_product(c, c + shell.size(), c, 0.0);
      }
      const double total = std::inner_product(shell.weights.begin(), shell.weights.end(),
                                              shell.weights.begin(), 0.0);
      for (std::size_t e = 0; e < shell.weights.size() && electrons > 0; ++e) {
        const double share = shell.weights[e] * shell.weights[e] / total;
        margin =
            std::max(margin, radius_of_electrons(shell.l, shell.exponents[e], share * electrons));
      }
      first += shell.size();
    }
  }
  return margin;
}

DensityBox open_box(const BoxOptions& options, const std::vector<io::Nucleus>& atoms,
                    double margin) {
  const bool centred = options.origin.empty();
  grid::Vec3 low{};
  grid::Vec3 edges{};
  for (int d = 0; d < 3; ++d) {
    const auto [first, last] =
        std::ranges::minmax(atoms, {}, [d](const io::Nucleus& atom) { return atom.position[d]; });
    low[d] = centred ? first.position[d] - margin : options.origin[d];
    edges[d] = last.position[d] + margin - low[d];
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
  if (!options.shape.empty()) {
    checked_shape({1.0 * options.shape[0], 1.0 * options.shape[1], 1.0 * options.shape[2]});
  }
  if (!options.cell.empty()) {
    checked_cell("--cell", cell_of(options.cell), 1);
  }
}

DensityBox choose_box(const BoxOptions& options, const io::Molden& file,
                      const std::vector<double>& weights) {
  if (!options.cell.empty()) {
    return periodic_box(options, checked_cell("--cell", cell_of(options.cell), file.atoms.size()));
  }
  if (file.cell) {
    const auto& [a, b, c] = *file.cell;
    const grid::Mat3 cell{to_vec3(a), to_vec3(b), to_vec3(c)};
    return periodic_box(options, checked_cell("[Cell]", cell, file.atoms.size()));
  }
  return open_box(options, file.atoms, margin_for(file, weights));
}

} // namespace tercet::cli
