// SPDX-License-Identifier: BSD-3-Clause

// Chooses the points at which a density is sampled.

#include "plan/checks.hpp"
#include "sample/checks.hpp"

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/error.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tercet::grid {
namespace {

constexpr double least_margin = 6;
constexpr double negligible_electrons = 1e-4; // Of one primitive, outside a sphere.
constexpr double default_step = 0.2;
constexpr double max_default_points = 8e6;
constexpr std::int64_t max_box_points = 1 << 27;
constexpr int max_box_edge = 4096;

bool are_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double x) { return tercet::detail::is_finite(x); });
}

void check_lengths(const char* name, const Vec3& values) {
  for (const double value : values) {
    require(std::fabs(value) <= 1e6, name, ": expected numbers within 1e6 bohr, got ", value);
  }
}

/// The steps of at most this length that an edge needs, forgiving rounded input.
double steps_along(double edge, double step) {
  return std::max(1.0, std::ceil(edge / step * (1 - 1e-9)));
}

/// The default step, widened until a box with these edges has a moderate size.
double moderate_step(const Vec3& edges) {
  for (double step = default_step;; step += std::max(default_step / 4, step / 100)) {
    const Vec3 points = displaced({3, 3, 3}, 1 / step, edges);
    if (points[0] * points[1] * points[2] <= max_default_points &&
        std::max({points[0], points[1], points[2]}) <= max_box_edge) {
      return step;
    }
  }
}

Int3 checked_shape(const Vec3& points) {
  require(points[0] * points[1] * points[2] <= max_box_points &&
              std::max({points[0], points[1], points[2]}) <= max_box_edge,
          "expected a grid of at most ", max_box_points, " points and ", max_box_edge,
          " along an axis, got ", points[0], " x ", points[1], " x ", points[2],
          "; use a larger `step` or a smaller `shape`");
  return {static_cast<int>(points[0]), static_cast<int>(points[1]), static_cast<int>(points[2])};
}

Mat3 cubic_steps(double step) {
  return {{{step, 0, 0}, {0, step, 0}, {0, 0, step}}};
}

Box periodic_box(const BoxOptions& options, const Mat3& cell) {
  const Vec3 edges{length(cell[0]), length(cell[1]), length(cell[2])};
  const double step = options.step ? *options.step : moderate_step(edges);
  Box box{.cell = cell, .fills_cell = true};
  Vec3 points{};
  for (int d = 0; d < 3; ++d) {
    box.origin[d] = options.origin.value_or(Vec3{})[d];
    points[d] = !options.shape ? steps_along(edges[d], step) : (*options.shape)[d];
    if (options.step && options.shape) {
      box.fills_cell &= std::fabs(points[d] * step - edges[d]) <= 1e-9 * edges[d];
    }
  }
  box.shape = checked_shape(points);
  box.steps = box.fills_cell ? periodic_level(cell, box.shape).step : cubic_steps(step);
  return box;
}

/// The step with which `shape` points span the edges.
double spanning_step(const Vec3& edges, const Int3& shape) {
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

/// The share of a shell set's norm that each of its primitives would have alone.
std::vector<double> primitive_shares(const ShellSet& set) {
  const auto monomials = static_cast<std::size_t>(cartesian_count(set.l_max));
  std::vector<double> shares(set.exponents.size());
  for (std::size_t i = 0; i < set.coefficients.size(); ++i) {
    const std::size_t e = i / monomials % shares.size();
    shares[e] += std::pow(set.coefficients[i], 2) / std::pow(set.exponents[e], set.l_max + 1.5);
  }
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) {
    share = total > 0 ? share / total : 0;
  }
  return shares;
}

/// How far beyond the atoms the orbitals reach.
double margin_for(const System& system, std::span<const WeightedOrbital> orbitals) {
  double margin = least_margin;
  std::size_t first = 0;
  for (const Atom& atom : system.atoms) {
    for (const ShellSet& set : system.kinds[atom.kind]) {
      double electrons = 0;
      for (const WeightedOrbital& orbital : orbitals) {
        const double* c = orbital.coefficients.data() + first;
        electrons +=
            std::fabs(orbital.weight) * std::inner_product(c, c + set.function_count, c, 0.0);
      }
      const std::vector<double> shares = primitive_shares(set);
      for (std::size_t e = 0; e < shares.size() && electrons > 0; ++e) {
        margin = std::max(margin,
                          radius_of_electrons(set.l_max, set.exponents[e], shares[e] * electrons));
      }
      first += set.function_count;
    }
  }
  require(tercet::detail::is_finite(margin),
          "orbitals: expected squares that are finite in double");
  return margin;
}

Box open_box(const BoxOptions& options, const std::vector<Atom>& atoms, double margin) {
  const bool centred = !options.origin;
  Vec3 low{};
  Vec3 edges{};
  for (int d = 0; d < 3; ++d) {
    const auto [first, last] =
        std::ranges::minmax(atoms, {}, [d](const Atom& atom) { return atom.position[d]; });
    low[d] = centred ? first.position[d] - margin : options.origin.value_or(Vec3{})[d];
    edges[d] = last.position[d] + margin - low[d];
    require(edges[d] > 0 || (options.step && options.shape),
            "`origin`: expected the low corner of a box around the atoms, but ", "xyz"[d], " = ",
            low[d], " lies beyond them; for a box there, give `step` and `shape`");
  }
  const double step = options.step     ? *options.step
                      : !options.shape ? moderate_step(edges)
                                       : spanning_step(edges, *options.shape);
  Box box{.origin = low, .steps = cubic_steps(step)};
  Vec3 points{};
  for (int d = 0; d < 3; ++d) {
    // An odd count puts a plane through the middle, where a flat molecule lies.
    points[d] = !options.shape ? 2 * steps_along(edges[d] / 2, step) + 1 : (*options.shape)[d];
    box.origin[d] += centred ? (edges[d] - (points[d] - 1) * step) / 2 : 0;
  }
  box.shape = checked_shape(points);
  return box;
}

} // namespace

void detail::check_coefficients(const System& system, std::span<const double> coefficients) {
  const int count = function_count(system);
  require(std::ssize(coefficients) == count, "coefficients: expected ", count,
          ", one for each basis function, got ", coefficients.size());
  require(are_finite(coefficients), "coefficients: expected finite numbers");
}

void detail::check_box(const System& system, const Box& box) {
  check_system(system);
  validate({.shape = box.shape, .cell = box.cell});
  require(are_finite({box.origin.data(), 3}), "box.origin: expected finite numbers");
  check_axes("box.steps", box.steps);
  require(!system.cell || box.cell == system.cell, "box.cell: expected the cell of the system");
  require(box.cell || !box.fills_cell, "box.cell: expected one for fills_cell, got none");
  for (int d = 0; d < 3; ++d) {
    if (box.fills_cell) {
      const Vec3 edge = box.cell.value_or(Mat3{})[d];
      require(length(displaced(edge, -box.shape[d], box.steps[d])) <= 1e-9 * length(edge),
              "box.steps: expected the cell's edges over the shape, for fills_cell");
    } else {
      require(box.steps[d][(d + 1) % 3] == 0 && box.steps[d][(d + 2) % 3] == 0,
              "box.steps: expected steps along x, y and z, unless the box fills its cell");
    }
  }
}

void validate_cell(const char* name, const Mat3& cell, std::size_t atoms) {
  const double volume = std::fabs(determinant(cell));
  require(volume > 1e-3 * length(cell[0]) * length(cell[1]) * length(cell[2]), name,
          ": expected three edges that do not lie in a plane, got a volume of ", volume);
  const Vec3 planes = planes_per_length(inverse(cell));
  const double thickness = 1 / std::max({planes[0], planes[1], planes[2]});
  require(thickness >= 1 && volume >= 2.0 * atoms, name,
          ": expected at least 1 bohr between faces and 2 bohr^3 an atom, got ", thickness, " and ",
          volume / atoms);
}

void validate(const BoxOptions& options) {
  check_lengths("`origin`", options.origin.value_or(Vec3{}));
  const double step = options.step.value_or(default_step);
  require(step >= 1e-6 && step <= 1e3, "`step`: expected 1e-6 to 1000 bohr, got ", step);
  const Int3 shape = options.shape.value_or(Int3{1, 1, 1});
  for (const int points : shape) {
    require(points >= 1, "`shape`: expected at least 1 point along each axis, got ", points);
  }
  checked_shape({1.0 * shape[0], 1.0 * shape[1], 1.0 * shape[2]});
  if (options.cell) {
    for (const Vec3& edge : *options.cell) {
      check_lengths("`cell`", edge);
    }
    validate_cell("`cell`", *options.cell, 1);
  }
}

Box choose_box(const System& system, std::span<const WeightedOrbital> orbitals,
               const BoxOptions& options) {
  validate(options);
  detail::check_system(system);
  require(!system.atoms.empty(), "system: expected at least one atom");
  for (const WeightedOrbital& orbital : orbitals) {
    detail::check_coefficients(system, orbital.coefficients);
  }
  if (const std::optional<Mat3> cell = options.cell ? options.cell : system.cell) {
    validate_cell("`cell`", *cell, system.atoms.size());
    return periodic_box(options, *cell);
  }
  return open_box(options, system.atoms, margin_for(system, orbitals));
}

} // namespace tercet::grid
