// SPDX-License-Identifier: BSD-3-Clause

// Densities and orbitals in a box. The program's tests compare them with other codes.

#include "grid/fixtures.hpp"

#include <numbers>

namespace tercet::grid::test {

TEST_CASE("a sampled s orbital and its density are the Gaussian's") {
  const ExecutionSpace exec;
  const System system{
      .cell = {}, .kinds = {{spherical_shell(0, {0.7}, {1.0})}}, .atoms = {{{0.1, 0.2, 0.3}}}};
  const std::vector<WeightedOrbital> orbitals{{{1.0}, 2}};
  const Box box = choose_box(system, orbitals, {.step = 0.5, .shape = Int3{5, 6, 7}});
  const Volume orbital = sample_orbital(exec, system, orbitals[0].coefficients, box);
  const Volume density = sample_density(exec, system, orbitals, box);
  for (int n = 0; n < box.size(); ++n) {
    const Int3 point{n / 42, n / 7 % 6, n % 7};
    const Vec3 r =
        displaced(displaced(box.origin, 0.5, {1.0 * point[0], 1.0 * point[1], 1.0 * point[2]}), -1,
                  system.atoms[0].position);
    const double value = std::pow(1.4 / std::numbers::pi, 0.75) * std::exp(-0.7 * dot(r, r));
    CHECK(std::abs(orbital.values[n] - value) < 1e-13);
    CHECK(std::abs(density.values[n] - 2 * value * value) < 1e-13);
  }
}

TEST_CASE("a checkpoint keeps a sample's values, and can end it", "[long]") {
  const ExecutionSpace exec;
  // Each product covers the whole box, and there are enough to be cut into runs on two threads.
  System system{.cell = {}, .kinds = {{spherical_shell(0, {0.1}, {1.0})}}, .atoms = {}};
  for (int atom = 0; atom < 100; ++atom) {
    system.atoms.push_back({{0.01 * atom, std::sin(atom), std::cos(atom)}});
  }
  const std::vector<WeightedOrbital> orbitals{{std::vector(100, 0.01), 2}};
  const Box box = choose_box(system, orbitals, {.step = 0.1, .shape = Int3{80, 80, 80}});
  int calls = 0;
  const Volume in_runs =
      sample_density(exec, Ranks(), system, orbitals, box, Func::density, [&] { ++calls; });
  CHECK(calls >= (exec.concurrency() <= 2 ? 2 : 1));
  const Volume orbital = sample_orbital(exec, system, orbitals[0].coefficients, box);
  double error = 0;
  for (Index n = 0; n < box.size(); ++n) {
    error = std::max(error, std::abs(in_runs.values[n] - 2 * std::pow(orbital.values[n], 2)));
  }
  CHECK(error < 1e-13);
  CHECK_THROWS_WITH(
      sample_orbital(exec, Ranks(), system, orbitals[0].coefficients, box, [] { fail("stopped"); }),
      "stopped");
}

TEST_CASE("a box or an orbital that does not suit the system is refused") {
  using Catch::Matchers::ContainsSubstring;
  const ExecutionSpace exec;
  System system{.cell = {}, .kinds = {{spherical_shell(1, {0.7}, {1.0})}}, .atoms = {{}}};
  const std::vector<double> coefficients{1, 0, 0};
  Box box = choose_box(system, {}, {.step = 1});
  CHECK_THROWS_WITH(sample_orbital(exec, system, std::vector{1.0}, box),
                    ContainsSubstring("expected 3"));
  const std::vector<WeightedOrbital> huge{{{1e300, 0, 0}}};
  CHECK_THROWS_WITH(choose_box(system, huge), ContainsSubstring("finite"));
  CHECK_THROWS_WITH(sample_density(exec, system, {}, box, Func::both_x), ContainsSubstring("func"));
  CHECK_THROWS_WITH(sample_orbital(exec, system, coefficients, Box{}), ContainsSubstring("shape"));
  system.cell = Mat3{{{5, 0, 0}, {0, 5, 0}, {0, 0, 5}}};
  CHECK_THROWS_WITH(sample_orbital(exec, system, coefficients, box), ContainsSubstring("box.cell"));
  box = choose_box(system, {});
  box.shape[1] += 1;
  CHECK_THROWS_WITH(sample_orbital(exec, system, coefficients, box),
                    ContainsSubstring("box.steps"));
}

} // namespace tercet::grid::test
