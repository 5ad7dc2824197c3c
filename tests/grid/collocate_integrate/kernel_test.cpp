// SPDX-License-Identifier: BSD-3-Clause

// The kernels against the serial reference, on seeded lists.

#include "grid/fixtures.hpp"

namespace tercet::grid::test {
namespace {

std::vector<Func> all_funcs() {
  std::vector<Func> funcs{Func::density, Func::tau};
  for (const int first : {301, 411, 421, 431, 501, 601, 701, 801, 901, 904, 1001}) {
    for (int axis = 0; axis < 3; ++axis) {
      funcs.push_back(static_cast<Func>(first + axis));
    }
  }
  return funcs;
}

/// Also makes sure that no shell is empty.
void set_exponents(TaskList& list, const Values& exponents) {
  for (Basis& basis : list.kinds) {
    for (ShellSet& set : basis) {
      set.exponents = exponents;
      std::ranges::replace(set.coefficients, 0.0, 0.5);
    }
  }
}

template <class Real = double>
void compare_with_reference(Random& random, const TaskList& list, Func func, double tolerance) {
  CAPTURE(func);
  Run<Real> run(list);
  const Values density = random_values(random, run.plan.matrix_size());
  const Values potential = random_values(random, run.plan.grid_size());
  CHECK(difference(run.collocate(density, func), reference::collocate(list, density, func)) <
        tolerance);
  const reference::Integrals wanted = reference::integrate(list, potential, density, func);
  CHECK(difference(run.integrate(potential, func), wanted.matrix) < tolerance);
  if (func != Func::density && func != Func::tau) {
    return;
  }
  for (const bool virial : {false, true}) {
    const reference::Integrals got = run.differentiate(potential, density, func, virial);
    CHECK(difference(got.matrix, wanted.matrix) < tolerance);
    CHECK(difference(got.gradient, wanted.gradient) < 10 * tolerance);
    CHECK((!virial || difference(got.virial, wanted.virial) < 10 * tolerance));
  }
}

} // namespace

TEST_CASE("random shells, cells and masks agree with the reference") {
  const int seed = GENERATE(range(0, 24));
  CAPTURE(seed);
  Random random(seed);
  const TaskList list = random_list(random, {.orthorhombic = seed % 2 == 0,
                                             .distributed = seed / 2 % 2 == 1,
                                             .periodic = seed / 4 % 3 != 0});
  compare_with_reference(random, list, seed < 12 ? Func::density : Func::tau, 1e-12);
}

TEST_CASE("all 35 funcs agree with the reference") {
  Random random(30);
  const TaskList list = random_list(random, {.orthorhombic = GENERATE(true, false), .radius = 1.6});
  REQUIRE(all_funcs().size() == 35);
  for (const Func func : all_funcs()) {
    compare_with_reference(random, list, func, 1e-12);
  }
}

TEST_CASE("every degree up to l = 7 agrees with the reference") {
  const int l = GENERATE(range(0, max_angular_momentum + 1));
  const bool orthorhombic = GENERATE(true, false);
  CAPTURE(l, orthorhombic);
  Random random(40 + l);
  const TaskList list = random_list(random, {.orthorhombic = orthorhombic,
                                             .l_least = std::max(0, l - 1),
                                             .l_most = l,
                                             .tasks = 4,
                                             .radius = 1.6});
  compare_with_reference(random, list, Func::density, 1e-12);
  compare_with_reference(random, list, Func::tau, 1e-12);
}

TEST_CASE("two l = 7 shells work with every func and the virial") {
  Random random(50);
  const TaskList list = random_list(random, {.orthorhombic = GENERATE(true, false),
                                             .l_least = 7,
                                             .l_most = 7,
                                             .tasks = 1,
                                             .radius = 1.8});
  for (const Func func : all_funcs()) {
    compare_with_reference(random, list, func, 1e-11);
  }
}

TEST_CASE("spheres that wrap several times and span several windows agree with the reference") {
  Random random(60);
  TaskList list = random_list(
      random, {.orthorhombic = GENERATE(true, false), .l_most = 1, .tasks = 1, .radius = 1});
  Mat3 cell{};
  for (int d = 0; d < 3; ++d) {
    cell[d] = displaced({}, 5 + d, list.levels[0].step[d]);
  }
  list.levels[list.tasks[0].level] = periodic_level(cell, {5, 6, 7});
  list.tasks[0].radius = 8.5;
  set_exponents(list, {0.02, 0.03});
  compare_with_reference(random, list, Func::density, 1e-12);
}

TEST_CASE("spheres far wider than their cell agree with the reference") {
  // Along its finest axis, the sphere spans 300 steps, which is more than one window.
  const int finest = GENERATE(0, 1, 2);
  const int l = GENERATE(0, 1);
  CAPTURE(finest, l);
  Random random(61);
  TaskList list = random_list(random, {.l_least = l, .l_most = l, .tasks = 1});
  const Int3 points{9, 13, 11};
  Mat3 cell{};
  for (int d = 0; d < 3; ++d) {
    cell[d][d] = points[d] * (d == finest ? 0.03 : d == 2 ? 0.2 : 0.5);
  }
  list.levels[list.tasks[0].level] = periodic_level(cell, points);
  list.tasks[0].radius = 4.5;
  set_exponents(list, {0.1, 0.15});
  compare_with_reference(random, list, Func::density, 1e-12);
}

TEST_CASE("a few wide spheres on a large grid agree with the reference") {
  // A CPU works in place here, and row by row if the planes are a multiple of 4 KiB.
  const Int3 points = GENERATE(Int3{64, 48, 50}, Int3{128, 16, 45}, Int3{67, 45, 30});
  const bool periodic = GENERATE(true, false);
  CAPTURE(points[0], periodic);
  Random random(62);
  TaskList list = random_list(random, {.periodic = periodic, .l_most = 0, .tasks = 2});
  for (Level& level : list.levels) {
    level = periodic_level(
        {{{0.1 * points[0], 0, 0}, {0, 0.1 * points[1], 0}, {0, 0, 0.1 * points[2]}}}, points);
    level.periodic = periodic;
    level.local_shift = {-5, -9, -12};
  }
  set_exponents(list, {0.4, 0.9});
  for (Task& task : list.tasks) {
    task.radius = 1.95; // 20 steps pass through many points.
  }
  compare_with_reference(random, list, Func::density, 1e-12);
  compare_with_reference<float>(random, list, Func::density, 2e-5);
}

TEST_CASE("planes that are stored beyond the period stay empty") {
  Random random(63);
  TaskList list = random_list(
      random, {.orthorhombic = GENERATE(true, false), .l_most = 1, .tasks = GENERATE(3, 300)});
  for (Level& level : list.levels) {
    level.local_points = {level.points[0] + 17, level.points[1] + 1, level.points[2] + 2};
  }
  compare_with_reference(random, list, Func::density, 1e-12);
}

TEST_CASE("a stepped sphere keeps CP2K's tolerance on an almost cubic grid") {
  // The points on the surface of a cubic grid's sphere now lie just within or just beyond it.
  const double stretch = GENERATE(1e-10, 1.5e-9, 3e-9, 1e-8);
  const int axis = GENERATE(0, 1, 2);
  CAPTURE(stretch, axis);
  Random random(64);
  TaskList list = random_list(random, {.l_most = 0, .tasks = 1});
  Mat3 cell{{{6.3, 0, 0}, {0, 6.3, 0}, {0, 0, 6.3}}};
  cell[axis][axis] *= 1 + stretch;
  list.levels[list.tasks[0].level] = periodic_level(cell, {21, 21, 21});
  list.tasks[0].radius = 1.45;
  compare_with_reference(random, list, Func::density, 1e-12);
}

TEST_CASE("a Gaussian that is flat within its sphere agrees with the reference") {
  Random random(65);
  TaskList list = random_list(random, {.orthorhombic = GENERATE(true, false), .l_most = 1});
  set_exponents(list, {1e-18, 1e-3});
  compare_with_reference(random, list, Func::density, 1e-12);
}

TEST_CASE("a crowded tile is split among warps and still agrees with the reference") {
  Random random(70);
  const TaskList list = random_list(
      random, {.orthorhombic = GENERATE(true, false), .l_most = 1, .tasks = 2500, .radius = 0.7});
  compare_with_reference(random, list, GENERATE(Func::density, Func::both_xx), 1e-12);
}

TEST_CASE("a stepped sphere keeps the points that lie exactly on its surface") {
  Random random(75);
  TaskList list = random_list(random, {.l_most = 0, .tasks = 1});
  // A radius of 5 steps passes through (3, 4, 0) and (0, 0, 5).
  list.levels[list.tasks[0].level] =
      periodic_level({{{6.3, 0, 0}, {0, 6.3, 0}, {0, 0, 6.3}}}, {21, 21, 21});
  list.tasks[0].radius = 1.45;
  compare_with_reference(random, list, Func::density, 1e-12);
}

TEST_CASE("a true sphere keeps the points that lie exactly on its surface") {
  Random random(76);
  TaskList list = random_list(random, {.orthorhombic = false, .l_most = 0, .tasks = 1});
  set_exponents(list, {0.5, 0.5});
  Task& task = list.tasks[0];
  list.levels[task.level] = periodic_level({{{4, 0, 0}, {0, 4, 0}, {0, 0, 4}}}, {16, 16, 16});
  list.atoms[task.a.atom].position = {1, 0.25, 2};
  task.separation = {};
  task.radius = 1.25;
  compare_with_reference(random, list, Func::density, 1e-12);
}

TEST_CASE("a border mask does not wrap on an open grid") {
  Random random(77);
  TaskList list = random_list(random, {.distributed = true, .periodic = false, .radius = 4});
  for (Level& level : list.levels) {
    level.points = {3, 4, 5};
  }
  compare_with_reference(random, list, Func::density, 1e-12);
}

TEST_CASE("a steep Gaussian with a large radius neither overflows nor vanishes") {
  Random random(80);
  TaskList list = random_list(
      random, {.orthorhombic = GENERATE(true, false), .l_most = 1, .tasks = 3, .radius = 5});
  set_exponents(list, GENERATE(Values{2, 4}, Values{6, 15}, Values{40, 90}));
  for (Task& task : list.tasks) {
    task.separation = displaced({}, 0.05, task.separation);
  }
  compare_with_reference(random, list, Func::density, 1e-11);
  compare_with_reference<float>(random, list, Func::density, 1e-4);
}

TEST_CASE("single precision agrees with the reference to single precision") {
  const int seed = GENERATE(range(0, 8));
  CAPTURE(seed);
  Random random(90 + seed);
  const TaskList list = random_list(random, {.orthorhombic = seed % 2 == 0,
                                             .distributed = seed / 2 % 2 == 1,
                                             .l_most = seed < 4 ? 2 : 4});
  compare_with_reference<float>(random, list, seed % 3 == 0 ? Func::tau : Func::density, 2e-5);
}

TEST_CASE("a single product is a task between two atoms, not doubled") {
  Random random(100);
  const ExecutionSpace exec;
  const Level level = random_level(random, {.orthorhombic = false});
  const PrimitivePair pair{.a = {1, 1, 0.8},
                           .b = {0, 0, 0.5},
                           .position = {0.3, 0.2, 0.1},
                           .separation = {0.4, -0.3, 0.6},
                           .radius = 1.9};
  const View<double*> grid("grid", level.size());
  collocate_product(exec, level, pair, Values{9, 0, -2, 0}, grid); // The 9 lies below l_min.
  const Values values = to_host(exec, grid);
  const Vec3 from_b = displaced(pair.position, 1, pair.separation);
  const double at_origin =
      -2 * -0.2 * std::exp(-0.8 * dot(pair.position, pair.position) - 0.5 * dot(from_b, from_b));
  CHECK(std::abs(values[0] - at_origin) < 1e-14);

  const Values potential = random_values(random, level.size());
  const auto integrals = [&](const PrimitivePair& moved) {
    return integrate_product(exec, level, moved, to_device(exec, "v", potential),
                             Values{9, 0, -2, 0});
  };
  CHECK(integrals(pair).matrix[0] == 0);
  CHECK(std::abs(-2 * integrals(pair).matrix[2] - inner(values, potential)) < 1e-13);
  PrimitivePair moved = pair;
  moved.separation[1] += 1e-7;
  const double slope = -2 * (integrals(moved).matrix[2] - integrals(pair).matrix[2]) / 1e-7;
  CHECK(std::abs(slope - integrals(pair).gradient_b[1]) < 1e-5);
}

} // namespace tercet::grid::test
