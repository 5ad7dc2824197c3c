// SPDX-License-Identifier: BSD-3-Clause

#include "grid/fixtures.hpp"

#include "support/threads.hpp"

namespace tercet::grid::test {

TEST_CASE("print the digests of all that should repeat", "[.digests]") {
  using tercet::test::print_digest;
  tercet::test::print_thread_count();
  for (int seed = 0; seed < 6; ++seed) {
    Random random(700 + seed);
    // The last lists have a few spheres that overlap themselves.
    const TaskList list = random_list(random, {.orthorhombic = seed % 2 == 0,
                                               .distributed = seed / 2 == 1,
                                               .l_most = seed < 4 ? 2 : 1,
                                               .tasks = seed < 4 ? 1500 : 12,
                                               .radius = seed < 4 ? 2.2 : 11});
    Run<double> run(list);
    Run<float> single(list);
    const Values matrix = random_values(random, run.plan.matrix_size());
    const Values potential = random_values(random, run.plan.grid_size());
    for (const Func func : {Func::density, Func::tau}) {
      print_digest("grids", run.collocate(matrix, func));
      print_digest("float grids", single.collocate(matrix, func));
      print_digest("integrals", run.integrate(potential, func));
      print_digest("float integrals", single.integrate(potential, func));
      const auto [integrals, gradient, virial] = run.differentiate(potential, matrix, func);
      print_digest("integrals beside derivatives", integrals);
      print_digest("gradient", gradient);
      print_digest("virial", virial);
    }
  }
}

TEST_CASE("results are the same, bit for bit, for any number of threads") {
  tercet::test::check_digests_repeat("tests/test_grid");
}

} // namespace tercet::grid::test
