// SPDX-License-Identifier: BSD-3-Clause

// What must hold whatever the implementation.

#include "grid/fixtures.hpp"

#include <numbers>

namespace tercet::grid::test {
namespace {

/// Each task reaches so far that moving it changes nothing at its edge.
TaskList smooth_list(Random& random, bool orthorhombic) {
  TaskList list = random_list(random, {.orthorhombic = orthorhombic, .tasks = 5});
  for (Basis& basis : list.kinds) {
    for (ShellSet& set : basis) {
      set.exponents = {random.real(0.5, 1), random.real(1, 2)};
    }
  }
  for (Task& task : list.tasks) {
    task.radius = 7;
  }
  return list;
}

void move_atom(TaskList& list, int atom, const Vec3& by) {
  list.atoms[atom].position = displaced(list.atoms[atom].position, 1, by);
  for (Task& task : list.tasks) {
    const int sign = (task.b.atom == atom ? 1 : 0) - (task.a.atom == atom ? 1 : 0);
    task.separation = displaced(task.separation, sign, by);
  }
}

/// Adds `strain` times component i to component j of every length. The points move along.
TaskList strained(TaskList list, int i, int j, double strain) {
  const auto apply = [&](Vec3& r) { r[j] += strain * r[i]; };
  for (Atom& atom : list.atoms) {
    apply(atom.position);
  }
  for (Task& task : list.tasks) {
    apply(task.separation);
  }
  for (Level& level : list.levels) {
    std::for_each(level.step.data(), level.step.data() + 3, apply);
    level.inverse_step = inverse(level.step);
  }
  list.orthorhombic = false;
  return list;
}

System random_system(Random& random, std::optional<Mat3> cell) {
  System system{cell,
                {{spherical_shell(0, {2.5, 0.5}, {0.4, 0.7}), spherical_shell(2, {0.8}, {1})},
                 {cartesian_shell(1, {1.5, 0.6}, {0.3, 0.8}), spherical_shell(3, {0.9}, {1})}},
                {}};
  for (int i = 0; i < 3; ++i) {
    system.atoms.push_back({random_vector(random, cell ? 9 : 1.5), i % 2});
  }
  return system;
}

/// Integrating the volume element gives the overlap matrix.
Values overlap_on_grids(const TaskList& list) {
  Run run(list);
  Values volumes;
  for (const Level& level : list.levels) {
    volumes.insert(volumes.end(), level.size(), level.volume_element());
  }
  return unpack_matrix(run.plan, run.integrate(volumes));
}

} // namespace

TEST_CASE("integrate is the adjoint of collocate") {
  const int seed = GENERATE(range(0, 8));
  CAPTURE(seed);
  Random random(seed);
  const Func func = GENERATE(Func::density, Func::tau, Func::current_y_moment_z, Func::both_zx);
  Run run(random_list(random, {.orthorhombic = seed % 2 == 0,
                               .distributed = seed >= 4,
                               .l_most = 3,
                               .tasks = 200,
                               .radius = 5}));
  const Values density = random_values(random, run.plan.matrix_size());
  const Values potential = random_values(random, run.plan.grid_size());
  Values matrix = run.integrate(potential, func);
  for (const Block& block : run.plan.blocks()) {
    for (int i = 0; i < block.rows * block.columns && block.row_atom != block.column_atom; ++i) {
      matrix[block.offset + i] *= 2;
    }
  }
  const Values grids = run.collocate(density, func);
  CHECK(std::abs(inner(grids, potential) - inner(density, matrix)) <
        1e-12 * std::sqrt(inner(grids, grids)));
}

TEST_CASE("gradient and virial match finite differences") {
  const Func func = GENERATE(Func::density, Func::tau);
  Random random(10);
  const TaskList list = smooth_list(random, GENERATE(true, false));
  Run run(list);
  const Values density = random_values(random, run.plan.matrix_size());
  const Values potential = random_values(random, run.plan.grid_size());
  const reference::Integrals analytic = run.differentiate(potential, density, func);
  const auto energy = [&](const TaskList& changed) {
    run.plan.update(run.exec, changed);
    return inner(run.collocate(density, func), potential);
  };

  constexpr double h = 1e-5;
  Values gradient;
  Values virial;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      Vec3 by{};
      by[j] = h;
      TaskList ahead = list;
      TaskList behind = list;
      move_atom(ahead, i, by);
      move_atom(behind, i, displaced({}, -1, by));
      gradient.push_back((energy(ahead) - energy(behind)) / (2 * h));
      // A strain moves the points away from the centres, the opposite of moving the centres.
      virial.push_back((energy(strained(list, i, j, -h)) - energy(strained(list, i, j, h))) /
                       (2 * h));
    }
  }
  CHECK(difference(gradient, analytic.gradient) < 1e-7);
  CHECK(difference(virial, analytic.virial) < 1e-7);
}

TEST_CASE("translation by a lattice vector changes nothing") {
  Random random(20);
  TaskList list = random_list(
      random, {.orthorhombic = GENERATE(true, false), .distributed = true, .tasks = 40});
  list.levels = {list.levels[0], list.levels[0], list.levels[0]};
  Run before(list);
  const Level& level = list.levels[0];
  for (Atom& atom : list.atoms) {
    for (int d = 0; d < 3; ++d) {
      atom.position =
          displaced(atom.position, random.integer(-2, 2) * level.points[d], level.step[d]);
    }
  }
  Run after(list);
  const Values density = random_values(random, before.plan.matrix_size());
  const Values potential = random_values(random, before.plan.grid_size());
  CHECK(difference(after.collocate(density), before.collocate(density)) < 1e-12);
  CHECK(difference(after.integrate(potential), before.integrate(potential)) < 1e-12);
}

TEST_CASE("results repeat bit for bit") {
  Random random(30);
  const TaskList list =
      random_list(random, {.orthorhombic = GENERATE(true, false), .tasks = 3000, .radius = 3});
  Run first(list);
  Run second(list);
  const Values density = random_values(random, first.plan.matrix_size());
  const Values potential = random_values(random, first.plan.grid_size());
  CHECK(first.collocate(density) == second.collocate(density));
  const reference::Integrals once = first.differentiate(potential, density);
  const reference::Integrals again = second.differentiate(potential, density);
  CHECK(once.matrix == again.matrix);
  CHECK(once.gradient == again.gradient);
  CHECK(once.virial == again.virial);
}

TEST_CASE("a list with no task gives zeros") {
  Random random(40);
  Run run(random_list(random, {.tasks = 0}));
  const Values density = random_values(random, run.plan.matrix_size());
  const Values potential = random_values(random, run.plan.grid_size());
  CHECK(run.collocate(density) == Values(potential.size()));
  const reference::Integrals got = run.differentiate(potential, density);
  CHECK(got.matrix == Values(density.size()));
  CHECK(got.gradient == Values(9));
  CHECK(got.virial == Values(9));
  CHECK(Run(TaskList{}).collocate({}).empty());
}

TEST_CASE("the tasks found in a crystal integrate to the analytic overlap") {
  Random random(50);
  const double skew = GENERATE(0.0, 1.7);
  const System system = random_system(random, Mat3{{{7, 0, 0}, {skew, 6, 0}, {-skew, skew, 8}}});
  const Resolution resolution{.cutoff = 100, .eps = 1e-12, .levels = 3};
  const TaskList list = find_tasks(system, resolution);
  CHECK(list.orthorhombic == (skew == 0));
  CHECK(difference(overlap_on_grids(list), overlap_matrix(system)) < 1e-9);

  for (const Task& task : list.tasks) {
    const auto exponent = [&](const Primitive& p) {
      return system.kinds[system.atoms[p.atom].kind][p.set].exponents[p.exponent];
    };
    const double needed = resolution.rel_cutoff * (exponent(task.a) + exponent(task.b));
    REQUIRE(task.level == (needed <= 100.0 / 9 ? 2 : needed <= 100.0 / 3 ? 1 : 0));
  }
  CHECK(list.levels[0].points[0] == 32); // 7 sqrt(200) / pi = 31.5
}

TEST_CASE("the tasks found in a molecule integrate to the analytic overlap on an open grid") {
  Random random(60);
  const System system = random_system(random, std::nullopt);
  Level level = open_level({{{0.25, 0, 0}, {0, 0.25, 0}, {0, 0, 0.25}}}, {64, 64, 64});
  level.local_shift = {-32, -32, -32};
  CHECK(difference(overlap_on_grids(find_tasks(system, level, 1e-12)), overlap_matrix(system)) <
        1e-9);
}

TEST_CASE("a packed matrix holds the blocks of the square one") {
  Random random(70);
  const System system = random_system(random, Mat3{{{5, 0, 0}, {0, 5, 0}, {0, 0, 5}}});
  const Plan plan(ExecutionSpace(), system, {.cutoff = 20, .eps = 1e-6});
  const Values overlap = overlap_matrix(system);
  CHECK(unpack_matrix(plan, pack_matrix(plan, overlap)) == overlap);
  CHECK_THROWS_WITH(pack_matrix(plan, Values(3)), ContainsSubstring("dense: expected"));
}

TEST_CASE("spherical shells are orthonormal, and Cartesian functions normalised") {
  Basis basis;
  for (int l = 0; l <= max_angular_momentum; ++l) {
    basis.push_back(spherical_shell(l, {3.0, 0.7}, {0.3, 0.9}));
    const Values overlap =
        overlap_matrix({{}, {{cartesian_shell(l, {3.0, 0.7}, {-0.3, 0.9})}}, {{}}});
    for (std::size_t i = 0; i < overlap.size(); i += shell_size(l) + 1) {
      REQUIRE(std::abs(overlap[i] - 1) < 1e-13);
    }
  }
  Values identity(std::size_t{64} * 64);
  for (std::size_t i = 0; i < identity.size(); i += 65) {
    identity[i] = 1;
  }
  CHECK(difference(overlap_matrix({{}, {basis}, {{}}}), identity) < 1e-12);

  // m = -1, 0, 1 are y, z, x.
  const double norm = 2 * std::pow(2 / std::numbers::pi, 0.75);
  CHECK(difference(spherical_shell(1, {1}, {5}).coefficients,
                   {0, 0, norm, 0, 0, 0, 0, norm, 0, norm, 0, 0}) < 1e-14);
}

} // namespace tercet::grid::test
