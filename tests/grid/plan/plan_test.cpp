// SPDX-License-Identifier: BSD-3-Clause

// What a plan refuses, and what it promises about memory.

#include "grid/fixtures.hpp"

#include <tercet/core/detail/arch/traits.hpp>

#include "support/listener.hpp"

#include <functional>

namespace tercet::grid::test {

TEST_CASE("a bad list is refused by name and leaves the plan as it was") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<std::pair<std::string, std::function<void(TaskList&)>>> faults{
      {"l_max <= 7", [](TaskList& l) { l.kinds[0][0].l_max = 8; }},
      {"kinds[1][0].coefficients", [](TaskList& l) { l.kinds[1][0].coefficients.pop_back(); }},
      {"exponents", [](TaskList& l) { l.kinds[0][1].exponents[0] = -1; }},
      {"atoms[2].kind", [](TaskList& l) { l.atoms[2].kind = 2; }},
      {"atoms[1].position", [](TaskList& l) { l.atoms[1].position[2] = nan; }},
      {"levels[0].step", [](TaskList& l) { l.levels[0].step[1] = l.levels[0].step[0]; }},
      {"levels[2].inverse_step", [](TaskList& l) { l.levels[2].inverse_step[0][0] *= 2; }},
      {"levels[1].points", [](TaskList& l) { l.levels[1].points[0] = 0; }},
      {"tasks[3].a.atom", [](TaskList& l) { l.tasks[3].a.atom = -1; }},
      {"tasks[3].b.set", [](TaskList& l) { l.tasks[3].b.set = 2; }},
      {"tasks[3].b.exponent", [](TaskList& l) { l.tasks[3].b.exponent = 2; }},
      {"tasks[3].level", [](TaskList& l) { l.tasks[3].level = 3; }},
      {"tasks[3].block", [](TaskList& l) { l.tasks[3].block = 7; }},
      {"tasks[3].border_mask", [](TaskList& l) { l.tasks[3].border_mask = 64; }},
      {"tasks[3].radius", [](TaskList& l) { l.tasks[3].radius = nan; }},
      {"4096 grid steps", [](TaskList& l) { l.tasks[3].radius = 1e5; }},
      {"tasks[3].separation", [](TaskList& l) { l.tasks[3].separation[0] = nan; }},
      {"expected a centre", [](TaskList& l) { l.tasks[3].separation[0] = 1e30; }},
      {"other tasks of block",
       [](TaskList& l) { l.tasks[39].block = (l.tasks[39].block + 1) % 6; }},
      {"another block ends", [](TaskList& l) { l.block_offsets[1] = 1; }},
      {"matrix_size", [](TaskList& l) { l.matrix_size = 1; }}};
  Random random(1);
  const TaskList list = random_list(random, {.tasks = 40});
  Run run(list);
  const Values density = random_values(random, run.plan.matrix_size());
  const Values before = run.collocate(density);
  for (const auto& [message, spoil] : faults) {
    TaskList bad = list;
    spoil(bad);
    CHECK_THROWS_WITH(run.plan.update(run.exec, bad), ContainsSubstring(message));
  }
  CHECK(run.collocate(density) == before);

  TaskList skewed = random_list(random, {.orthorhombic = false});
  skewed.orthorhombic = true;
  CHECK_THROWS_WITH(Run(skewed), ContainsSubstring("orthorhombic"));
}

TEST_CASE("bad arguments of a call are refused and leave the output alone") {
  Random random(2);
  const ExecutionSpace exec;
  Plan plan(exec, random_list(random, {}));
  const Values values = random_values(random, plan.grid_size());
  const View<double*> grids = to_device(exec, "grids", values);
  const View<double*> matrix("matrix", plan.matrix_size());
  const View<double*> density("density", plan.matrix_size());
  const View<double*> inside(grids.data(), plan.matrix_size());
  const View<double*> nine("nine", 9);
  const auto message = [](const char* text) { return ContainsSubstring(text); };
  CHECK_THROWS_WITH(collocate(exec, plan, nine, grids), message("matrix: expected"));
  CHECK_THROWS_WITH(collocate(exec, plan, inside, grids), message("overlaps"));
  for (const int func : {0, 101, 304, 401, 441, 907, 1004, -301}) {
    CHECK_THROWS_WITH(collocate(exec, plan, matrix, grids, static_cast<Func>(func)),
                      message("func"));
  }
  CHECK_THROWS_WITH(integrate(exec, plan, nine, matrix), message("potential: expected"));
  CHECK_THROWS_WITH(integrate(exec, plan, grids, matrix, matrix, {nine}), message("overlaps"));
  CHECK_THROWS_WITH(integrate(exec, plan, grids, density, matrix, {}), message("gradient"));
  CHECK_THROWS_WITH(integrate(exec, plan, grids, density, matrix, {nine}, Func::both_x),
                    message("density (100) or tau (200)"));
  CHECK(to_host(exec, grids) == values);
  CHECK_THROWS_WITH(plan.level_offset(3), message("level"));
}

TEST_CASE("a system that cannot be laid on grids is refused") {
  const System good{
      Mat3{{{5, 0, 0}, {0, 5, 0}, {0, 0, 5}}}, {{spherical_shell(0, {1}, {1})}}, {{}}};
  CHECK_THROWS_WITH(find_tasks(good, {.cutoff = -1}), ContainsSubstring("cutoff"));
  CHECK_THROWS_WITH(find_tasks(good, {.cutoff = 1e9}), ContainsSubstring("points"));
  CHECK_THROWS_WITH(find_tasks(good, {.eps = 0}), ContainsSubstring("eps"));
  CHECK_THROWS_WITH(find_tasks({{}, good.kinds, good.atoms}, {}), ContainsSubstring("cell"));
  CHECK_THROWS_WITH(find_tasks({good.cell, {{spherical_shell(0, {1e-6}, {1})}}, {{}}}, {}),
                    ContainsSubstring("cells"));
  CHECK_THROWS_WITH(find_tasks(good, open_level(*good.cell, {2, 2, 2}), 1e-9),
                    ContainsSubstring("periodic"));
  CHECK_THROWS_WITH(spherical_shell(8, {1}, {1}), ContainsSubstring("0 to 7"));
  CHECK_THROWS_WITH(spherical_shell(0, {1}, {0}), ContainsSubstring("normalised"));
}

TEST_CASE("applying a plan, and updating it after a small move, allocate nothing") {
  Random random(3);
  const ExecutionSpace exec;
  TaskList list = random_list(random, {.l_most = GENERATE(2, 7), .tasks = 30});
  Plan plan(exec, list);
  const View<double*> density = to_device(exec, "p", random_values(random, plan.matrix_size()));
  const View<double*> matrix("matrix", plan.matrix_size());
  const View<double*> grids("grids", plan.grid_size());
  const Derivatives derivatives{View<double*>("gradient", 9), View<double*>("virial", 9)};
  const Index bytes = plan.bytes();
  for (Atom& atom : list.atoms) {
    atom.position = displaced(atom.position, 1, random_vector(random, 0.01));
  }
  {
    const tercet::test::Listener listener;
    plan.update(exec, list);
    collocate(exec, plan, density, grids, Func::both_xx);
    integrate(exec, plan, grids, density, matrix, derivatives, Func::tau);
    collocate(exec, plan, density, grids);
    CHECK(tercet::test::Listener::allocations == 0);
    CHECK(tercet::test::Listener::global_fences == 0);
  }
  CHECK(plan.bytes() == bytes);
  CHECK(to_host(exec, grids) == Run(list).collocate(to_host(exec, density)));
}

TEST_CASE("a plan's memory on a CPU does not grow with its spheres") {
  if (tercet::detail::has_device) {
    SKIP("a GPU's box holds the spheres before it wraps them");
  }
  Random random(210);
  TaskList list = random_list(random, {.tasks = 4, .radius = 30});
  const Index bytes = Plan({}, list).bytes();
  for (Task& task : list.tasks) {
    task.radius *= 10;
  }
  CHECK(Plan({}, list).bytes() < 2 * bytes);
}

TEST_CASE("a plan can be updated to a larger list and to a smaller one") {
  Random random(4);
  Run run(random_list(random, {}));
  for (const Recipe& recipe : {Recipe{.orthorhombic = false, .l_most = 4, .tasks = 90}, Recipe{}}) {
    const TaskList list = random_list(random, recipe);
    run.plan.update(run.exec, list);
    const Values density = random_values(random, list.matrix_size);
    CHECK(run.collocate(density) == Run(list).collocate(density));
  }
}

} // namespace tercet::grid::test
