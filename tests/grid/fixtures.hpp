// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/random.hpp>
#include <tercet/grid.hpp>
#include <tercet/grid/reference.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tercet::grid::test {

using Catch::Matchers::ContainsSubstring;
using Random = tercet::detail::RandomStream;
using Values = std::vector<double>;

inline Values random_values(Random& random, std::size_t count) {
  Values values(count);
  std::ranges::generate(values, [&] { return random.real(-1, 1); });
  return values;
}

inline Vec3 random_vector(Random& random, double size) {
  return {random.real(-size, size), random.real(-size, size), random.real(-size, size)};
}

/// The largest difference as a share of the largest wanted value, which must not be zero.
inline double difference(const Values& got, const Values& wanted) {
  REQUIRE(got.size() == wanted.size());
  double scale = 0;
  double largest = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    scale = std::max(scale, std::abs(wanted[i]));
    const double error = std::abs(got[i] - wanted[i]);
    largest = std::isnan(largest) || error < largest ? largest : error;
  }
  REQUIRE(scale > 0);
  return largest / scale;
}

inline double inner(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

struct Recipe {
  bool orthorhombic = true;
  bool distributed = false; ///< Shifted local grids with borders, and masked tasks.
  bool periodic = true;
  int l_least = 0, l_most = 2; ///< Bounds on each set's l_max.
  int tasks = 8;
  double radius = 2.2; ///< The largest, in bohr; steps are about 0.4.
};

inline Level random_level(Random& random, const Recipe& recipe) {
  Mat3 cell{};
  Int3 points{};
  for (int d = 0; d < 3; ++d) {
    points[d] = random.integer(5, 40);
    cell[d] = recipe.orthorhombic ? Vec3{} : random_vector(random, 0.1 * points[d]);
    cell[d][d] = random.real(0.35, 0.5) * points[d];
  }
  Level level = periodic_level(cell, points);
  level.periodic = recipe.periodic;
  for (int d = 0; d < 3; ++d) {
    if (recipe.distributed) {
      level.local_points[d] = random.integer(points[d] - 2, points[d]);
      level.border[d] = random.integer(0, 1);
    }
    level.local_shift[d] = recipe.distributed || !recipe.periodic ? random.integer(-6, -2) : 0;
  }
  return level;
}

/// Three atoms of two kinds on two levels, with a third level and a last block that have no task.
inline TaskList random_list(Random& random, const Recipe& recipe) {
  TaskList list;
  list.orthorhombic = recipe.orthorhombic;
  list.kinds.resize(2);
  for (Basis& basis : list.kinds) {
    for (int s = 0; s < 2; ++s) {
      const int l = random.integer(recipe.l_least, recipe.l_most);
      const int functions = random.integer(1, 3);
      Values coefficients = random_values(random, std::size_t{2} * functions * cartesian_count(l));
      coefficients[random.integer(0, static_cast<int>(coefficients.size()) - 1)] = 0;
      basis.push_back({random.integer(0, l),
                       l,
                       functions,
                       {random.real(0.2, 0.6), random.real(0.6, 2)},
                       coefficients});
    }
  }
  for (int i = 0; i < 3; ++i) {
    list.atoms.push_back({random_vector(random, recipe.periodic ? 25 : 1.5), i % 2});
    list.levels.push_back(random_level(random, recipe));
  }
  int block_of[3][3]{};
  for (int i = 0; i < 3; ++i) {
    for (int j = i; j < 3; ++j) {
      block_of[i][j] = block_of[j][i] = static_cast<int>(list.block_offsets.size());
      list.block_offsets.push_back(list.matrix_size);
      list.matrix_size +=
          Index{function_count(list.kinds[i % 2])} * function_count(list.kinds[j % 2]);
    }
  }
  list.block_offsets.push_back(list.matrix_size);
  list.matrix_size += 4;

  const auto primitive = [&] {
    return Primitive{random.integer(0, 2), random.integer(0, 1), random.integer(0, 1)};
  };
  for (int t = 0; t < recipe.tasks; ++t) {
    Task task{.a = primitive(), .b = primitive(), .level = 2 * random.integer(0, 1)};
    task.block = block_of[task.a.atom][task.b.atom];
    task.border_mask = recipe.distributed && t % 3 != 0 ? random.integer(1, 63) : 0;
    task.radius = recipe.radius * (t == 5 ? 0.05 : random.real(0.4, 1));
    task.separation = random_vector(random, 1);
    list.tasks.push_back(task);
  }
  return list;
}

/// Calls on host values. Outputs start as NaN, so that an entry left unwritten shows.
template <class Real = double>
class Run {
public:
  explicit Run(const TaskList& list) : plan(exec, list) {}

  Values collocate(const Values& matrix, Func func = Func::density) {
    const View<Real*> grids = poisoned<Real>(plan.grid_size());
    grid::collocate(exec, plan, upload(matrix), grids, func);
    return download(grids);
  }

  Values integrate(const Values& potential, Func func = Func::density) {
    const View<Real*> matrix = poisoned<Real>(plan.matrix_size());
    grid::integrate(exec, plan, upload(potential), matrix, func);
    return download(matrix);
  }

  reference::Integrals differentiate(const Values& potential, const Values& density,
                                     Func func = Func::density, bool virial = true) {
    const View<Real*> matrix = poisoned<Real>(plan.matrix_size());
    const Derivatives out{poisoned<double>(3 * Index{plan.atom_count()}),
                          poisoned<double>(virial ? 9 : 0)};
    grid::integrate(exec, plan, upload(potential), upload(density), matrix, out, func);
    return {download(matrix), download(out.gradient), download(out.virial)};
  }

  ExecutionSpace exec;
  Plan plan;

private:
  template <class T>
  View<T*> poisoned(Index size) {
    return to_device(exec, "output", std::vector<T>(size, std::numeric_limits<T>::quiet_NaN()));
  }

  View<Real*> upload(const Values& values) {
    return to_device(exec, "input", std::vector<Real>(values.begin(), values.end()));
  }

  template <class T>
  Values download(const View<T*>& view) {
    const std::vector<T> values = to_host(exec, view);
    return {values.begin(), values.end()};
  }
};

} // namespace tercet::grid::test
