// SPDX-License-Identifier: BSD-3-Clause

#include "distributed/sharing.hpp"
#include "grid/fixtures.hpp"
#include "world.hpp"

namespace tercet::grid::test {
namespace {

template <class Real>
void check_across_ranks(const TaskList& list, bool staged, double tolerance) {
  Run<Real> alone(list);
  Run<Real> shared(list);
  shared.plan = Plan({}, tercet::test::world(staged), list);
  CHECK(shared.plan.task_count() == alone.plan.task_count());
  Random random(2);
  const Values matrix = random_values(random, alone.plan.matrix_size());
  const Values potential = random_values(random, alone.plan.grid_size());
  CHECK(difference(shared.collocate(matrix), alone.collocate(matrix)) < tolerance);
  const auto got = shared.differentiate(potential, matrix);
  const auto expected = alone.differentiate(potential, matrix);
  CHECK(difference(got.matrix, expected.matrix) < tolerance);
  CHECK(difference(got.gradient, expected.gradient) < tolerance);
  CHECK(difference(got.virial, expected.virial) < tolerance);
}

TEST_CASE("grids, matrices, forces and virial across ranks are those of one process") {
  for (const int tasks : {2, 40}) {
    Random random(tasks + 1);
    const TaskList list = random_list(random, {.orthorhombic = tasks == 2, .tasks = tasks});
    check_across_ranks<double>(list, tasks == 2, 1e-13);
    check_across_ranks<float>(list, tasks != 2, 1e-5);
  }
}

TEST_CASE("ranks that keep their own blocks get those of one process, and no others") {
  const Ranks ranks = tercet::test::world();
  Random random(5);
  const TaskList list = random_list(random, {.tasks = GENERATE(1, 60)});
  Run<double> alone(list);
  Run<double> shared(list);
  shared.plan = Plan({}, ranks, own_blocks(ranks, list), Sharing::own_blocks);
  CHECK(shared.plan.task_count() == alone.plan.task_count());
  CHECK(ranks.sum(static_cast<double>(shared.plan.matrix_size())) < alone.plan.matrix_size());
  const auto own_part = [&](const Values& whole) {
    Values part(shared.plan.matrix_size());
    for (std::size_t b = 0; b < list.block_offsets.size(); ++b) {
      const Block& block = shared.plan.blocks()[b];
      std::copy_n(whole.begin() + list.block_offsets[b], block.rows * block.columns,
                  part.begin() + block.offset);
    }
    return part;
  };
  const Values matrix = random_values(random, alone.plan.matrix_size());
  const Values potential = random_values(random, alone.plan.grid_size());
  CHECK(difference(shared.collocate(own_part(matrix)), alone.collocate(matrix)) < 1e-13);
  const auto got = shared.differentiate(potential, own_part(matrix));
  const auto expected = alone.differentiate(potential, matrix);
  CHECK((got.matrix.empty() || difference(got.matrix, own_part(expected.matrix)) < 1e-13));
  CHECK(difference(got.gradient, expected.gradient) < 1e-13);
  CHECK(difference(got.virial, expected.virial) < 1e-13);
}

TEST_CASE("own blocks are refused if they are out of range, or if the ranks disagree") {
  const Ranks ranks = tercet::test::world();
  Random random(6);
  TaskList list = random_list(random, {});
  if (ranks.size() > 1) {
    const Sharing sharing = ranks.rank() == 0 ? Sharing::own_blocks : Sharing::by_cost;
    CHECK_THROWS_WITH(Plan({}, ranks, list, sharing), ContainsSubstring("all ranks"));
    list.levels[0].local_points[0] -= ranks.rank() == 1 ? 1 : 0;
    CHECK_THROWS_WITH(Plan({}, ranks, list, Sharing::own_blocks), ContainsSubstring("all ranks"));
  }
  list.tasks[1].block = 99;
  CHECK_THROWS_WITH(own_blocks(ranks, list), ContainsSubstring("tasks[1].block"));
}

TEST_CASE("each task goes to one rank, and the ranks' volumes are alike") {
  Random random(1);
  const TaskList list = random_list(random, {.tasks = 2000, .radius = 6});
  std::vector<int> owners(list.tasks.size());
  Values volumes(5);
  for (int rank = 0; rank < 5; ++rank) {
    const TaskList share = detail::share_of(list, rank, 5);
    for (std::size_t t = 0; t < owners.size(); ++t) {
      owners[t] += share.tasks[t].radius > 0 ? 1 : 0;
      volumes[rank] += std::pow(share.tasks[t].radius, 3);
    }
  }
  CHECK(owners == std::vector<int>(owners.size(), 1));
  CHECK(std::ranges::max(volumes) < 2 * std::ranges::min(volumes));
}

TEST_CASE("a task that one rank refuses leaves every rank's plan as it was") {
  Random random(3);
  TaskList list = random_list(random, {});
  Run<double> shared(list);
  shared.plan = Plan({}, tercet::test::world(), list);
  const Values matrix = random_values(random, shared.plan.matrix_size());
  const Values before = shared.collocate(matrix);
  list.tasks[0].radius = 1e4;
  CHECK_THROWS_WITH(shared.plan.update({}, list), ContainsSubstring("radius"));
  CHECK(shared.collocate(matrix) == before);
}

} // namespace
} // namespace tercet::grid::test
