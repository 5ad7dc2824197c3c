// SPDX-License-Identifier: BSD-3-Clause

#include "c_api/host_plan.hpp"

#include "grid/fixtures.hpp"

#include <catch2/catch_template_test_macros.hpp>

namespace tercet::grid::test {
namespace {

/// Large enough that a GPU takes its matrix in pieces and its levels in stages. There is a gap
/// after each block.
TaskList large_list(Random& random, bool ascending) {
  constexpr int functions = 300;
  constexpr int blocks = 13;
  constexpr Index pitch = functions * functions + 3;
  const Mat3 cell{{{14, 0, 0}, {0, 14, 0}, {0, 0, 14}}};
  TaskList list;
  list.orthorhombic = true;
  list.kinds = {{{0, 0, functions, {0.7}, random_values(random, functions)}}};
  list.levels = {periodic_level(cell, {20, 20, 20}), periodic_level(cell, {100, 96, 125})};
  list.matrix_size = blocks * pitch;
  for (int b = 0; b < blocks; ++b) {
    list.atoms.push_back({random_vector(random, 7), 0});
    list.block_offsets.push_back((ascending ? b : blocks - 1 - b) * pitch);
    list.tasks.push_back({.a = {b, 0, 0},
                          .b = {0, 0, 0},
                          .level = b % 2,
                          .block = b,
                          .radius = 1.5,
                          .separation = random_vector(random, 1)});
  }
  return list;
}

} // namespace

TEMPLATE_TEST_CASE("calls on host arrays give the results of calls on Views", "", Kokkos::HostSpace,
                   Kokkos::SharedHostPinnedSpace) {
  Random random(1);
  const TaskList list = large_list(random, GENERATE(true, false));
  Run<double> run(list);
  cp2k::HostPlan plan(list);
  const auto on_host = [](const Values& values) {
    Kokkos::View<double*, TestType> view("host", values.size());
    std::ranges::copy(values, view.data());
    return view;
  };
  const auto span_of = [](const auto& view) { return std::span(view.data(), view.size()); };
  const auto values_of = [](const auto& view) {
    return Values(view.data(), view.data() + view.size());
  };
  const auto coarse = static_cast<std::size_t>(list.levels[0].size());

  // The second round would show what the first has left behind.
  for (int round = 0; round < 2; ++round) {
    const Values density = random_values(random, run.plan.matrix_size());
    const Values potential = random_values(random, run.plan.grid_size());
    const auto host_density = on_host(density);
    const auto grids = on_host(potential);
    const auto matrix = on_host(density);
    const std::span<double> all = span_of(grids);
    Values gradient(3 * list.atoms.size());
    Values virial(9);
    plan.integrate(Func::density, {all.first(coarse), all.subspan(coarse)}, span_of(host_density),
                   span_of(matrix), gradient, virial);
    const reference::Integrals wanted = run.differentiate(potential, density);
    CHECK(difference(values_of(matrix), wanted.matrix) == 0);
    CHECK(gradient == wanted.gradient);
    CHECK(virial == wanted.virial);

    plan.collocate(Func::density, span_of(host_density), {all.first(coarse), all.subspan(coarse)});
    CHECK(difference(values_of(grids), run.collocate(density)) == 0);
  }
}

} // namespace tercet::grid::test
