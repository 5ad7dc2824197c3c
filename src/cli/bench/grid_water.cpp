// SPDX-License-Identifier: BSD-3-Clause

#include "cli/bench/grid_water.hpp"

#include <tercet/core/detail/random.hpp>

#include <cmath>

namespace tercet::cli {
namespace {

/// The most nearly cubic way to stack `count` molecules.
grid::Int3 stack_of(int count) {
  grid::Int3 stack{};
  for (int d = 0; d < 3; ++d) {
    stack[d] = static_cast<int>(std::pow(count, 1.0 / (3 - d)) + 1e-9);
    while (count % stack[d] != 0) {
      --stack[d];
    }
    count /= stack[d];
  }
  return stack;
}

grid::Vec3 normalised(const grid::Vec3& v) {
  return grid::displaced({}, 1 / grid::length(v), v);
}

} // namespace

grid::System water_box(int molecules) {
  using grid::spherical_shell;
  constexpr double spacing = 5.865;    // bohr, for 1 g/cm^3
  constexpr double bond = 1.809;       // bohr
  constexpr double half_angle = 0.912; // radians
  // Shaped like a polarised double-zeta valence basis, but fitted to nothing.
  const grid::Basis oxygen{spherical_shell(0, {4.8, 0.9}, {-0.2, 1.0}),
                           spherical_shell(0, {0.3}, {1}),
                           spherical_shell(1, {4.0, 1.1}, {0.3, 0.7}),
                           spherical_shell(1, {0.3}, {1}), spherical_shell(2, {1.2}, {1})};
  const grid::Basis hydrogen{spherical_shell(0, {4.0, 0.9}, {0.2, 0.8}),
                             spherical_shell(0, {0.22}, {1}), spherical_shell(1, {0.8}, {1})};
  const grid::Int3 stack = stack_of(molecules);
  grid::Mat3 cell{};
  for (int d = 0; d < 3; ++d) {
    cell[d][d] = spacing * stack[d];
  }
  grid::System system{cell, {oxygen, hydrogen}, {}};

  detail::RandomStream random(1);
  const auto random_vector = [&] {
    return grid::Vec3{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
  };
  for (int i = 0; i < molecules; ++i) {
    const grid::Int3 site{i % stack[0], i / stack[0] % stack[1], i / (stack[0] * stack[1])};
    const grid::Vec3 centre = grid::displaced(
        {spacing * site[0], spacing * site[1], spacing * site[2]}, 0.5, random_vector());
    const grid::Vec3 axis = normalised(random_vector());
    const grid::Vec3 side = normalised(grid::cross(axis, random_vector()));
    const grid::Vec3 between = grid::displaced(centre, bond * std::cos(half_angle), axis);
    system.atoms.push_back({centre, 0});
    for (const double sign : {-1.0, 1.0}) {
      system.atoms.push_back(
          {grid::displaced(between, sign * bond * std::sin(half_angle), side), 1});
    }
  }
  return system;
}

std::vector<double> random_symmetric_matrix(int order) {
  const auto size = static_cast<std::size_t>(order);
  detail::RandomStream random(2);
  std::vector<double> matrix(size * size);
  for (std::size_t n = 0; n < size; ++n) {
    for (std::size_t m = 0; m <= n; ++m) {
      matrix[m + size * n] = matrix[n + size * m] = random.real(-0.1, 0.1);
    }
  }
  return matrix;
}

} // namespace tercet::cli
