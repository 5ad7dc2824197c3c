// SPDX-License-Identifier: BSD-3-Clause

#include "c_api/cp2k_validation.hpp"
#include "c_api/host_plan.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace tercet::test {

TEST_CASE("the drop-in's validation finds one wrong number in any result") {
  using Catch::Matchers::ContainsSubstring;
  const grid::Mat3 cell{grid::Vec3{4, 0, 0}, grid::Vec3{0, 4, 0}, grid::Vec3{0, 0, 4}};
  const grid::Level level = grid::periodic_level(cell, {8, 8, 8});
  const grid::TaskList list{.kinds = {{grid::spherical_shell(0, {1.0}, {1.0})}},
                            .atoms = {{.position = {0.1, 0.2, 0.3}}},
                            .levels = {level, level},
                            .tasks = {{.a = {}, .b = {}, .level = 1, .radius = 3}},
                            .block_offsets = {0}};
  constexpr grid::Func func = grid::Func::density;
  const std::vector<double> density{2};
  std::vector<double> first(512), second(512), matrix(1), gradient(3), virial(9);
  cp2k::HostPlan plan(list);
  plan.collocate(func, density, {first, second});
  plan.integrate(func, {first, second}, density, matrix, gradient, virial);

  const auto collocate = [&] {
    return cp2k::validate_collocate(list, func, density, {first, second});
  };
  const auto integrate = [&] {
    return cp2k::validate_integrate(list, func, {first, second}, density, matrix, gradient, virial);
  };
  CHECK(collocate() < 1e-13);
  CHECK(integrate() < 1e-13);
  virial[8] += 1e-5;
  CHECK_THROWS_WITH(integrate(), ContainsSubstring("element 8 of virial"));
  virial[8] -= 1e-5;
  gradient[2] += 1e-5;
  CHECK_THROWS_WITH(integrate(), ContainsSubstring("element 2 of forces"));
  gradient[2] -= 1e-5;
  matrix[0] += 1e-7;
  CHECK_THROWS_WITH(integrate(), ContainsSubstring("element 0 of hab_blocks"));
  second[511] += 1e-8;
  CHECK_THROWS_WITH(collocate(), ContainsSubstring("element 511 of grids[1]"));
}

} // namespace tercet::test
