// SPDX-License-Identifier: BSD-3-Clause

// Square matrices on the device, and the mirror image that gives grids in C order.

#include "grid/fixtures.hpp"

namespace tercet::grid::test {
namespace {

/// Atoms with different numbers of functions in a skewed cell. The last meets none of the others.
System uneven_system() {
  return {.cell = Mat3{{{6, 0, 0.4}, {0.5, 7, 0}, {0, -0.3, 30}}},
          .kinds = {{spherical_shell(0, {1.1}, {1.0}), spherical_shell(2, {0.9}, {1.0})},
                    {cartesian_shell(1, {0.8, 2.0}, {0.6, 0.5})}},
          .atoms = {{{0.1, 0.2, 0.3}, 0}, {{1.5, 0.7, -0.9}, 1}, {{4, 5, 1}, 0}, {{1, 1, 15}, 1}}};
}

Values seeded_matrix(int order) {
  Values matrix(static_cast<std::size_t>(order) * order);
  for (std::size_t entry = 0; entry < matrix.size(); ++entry) {
    matrix[entry] = std::sin(static_cast<double>(entry * entry));
  }
  return matrix;
}

} // namespace

TEST_CASE("square matrices are packed and unpacked in Views as on the host") {
  const ExecutionSpace exec;
  const System system = uneven_system();
  TaskList list = find_tasks(system, {.cutoff = 20});
  // One pair of atoms gets a second block, after a gap.
  list.tasks.push_back(list.tasks.back());
  list.tasks.back().block = static_cast<int>(list.block_offsets.size());
  list.block_offsets.push_back(list.matrix_size + 5);
  list.matrix_size += 14;
  const Plan plan(exec, list);

  const int order = function_count(system);
  const Values given = seeded_matrix(order);
  Values symmetric = given;
  for (int m = 0; m < order; ++m) {
    for (int n = 0; n < order; ++n) {
      symmetric[m + order * n] = (given[m + order * n] + given[n + order * m]) / 2;
    }
  }
  const View<double*> memory = to_device(exec, "dense", given);
  const View<double**> dense(memory.data(), order, order);
  const View<double*> blocks = to_device(exec, "blocks", Values(plan.matrix_size(), 7));
  pack_matrix(exec, plan, dense, blocks);
  CHECK(to_host(exec, blocks) == pack_matrix(plan, symmetric));
  unpack_matrix(exec, plan, blocks, dense);
  CHECK(to_host(exec, dense) == unpack_matrix(plan, to_host(exec, blocks)));

  CHECK_THROWS_WITH(pack_matrix(exec, plan, View<double**>("small", 2, order), blocks),
                    Catch::Matchers::StartsWith("dense: expected 18 x 18"));
}

TEST_CASE("a system with x and z swapped has the transposed grid") {
  const ExecutionSpace exec;
  const auto density_of = [&](const System& system, const Int3& points) {
    const Plan plan(
        exec, find_tasks(system, periodic_level(system.cell.value_or(Mat3{}), points), 1e-13));
    const View<double*> grid("grid", plan.grid_size());
    collocate(exec, plan, to_device(exec, "p", pack_matrix(plan, seeded_matrix(18))), grid);
    return to_host(exec, grid);
  };
  const Values own = density_of(uneven_system(), {5, 6, 21});
  const Values mirrored = density_of(swap_x_and_z(uneven_system()), {21, 6, 5});
  double error = 0;
  for (int n = 0; n < 5 * 6 * 21; ++n) {
    error = std::max(error, std::abs(own[n] - mirrored[(n % 5 * 6 + n / 5 % 6) * 21 + n / 30]));
  }
  CHECK(error < 1e-11);
  CHECK(std::ranges::max(own) > 0.01);
}

} // namespace tercet::grid::test
