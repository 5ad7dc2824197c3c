// SPDX-License-Identifier: BSD-3-Clause

#include "cli/grid/commands.hpp"

#include "cli/bench/grid_water.hpp"

#include <tercet/grid.hpp>

#include <cmath>
#include <numeric>

namespace tercet::cli {
namespace {

/// Compares the charge on the grids with the analytic tr(P S).
std::vector<DemoRow> run_grid_demo() {
  constexpr int molecules = 64;
  const ExecutionSpace exec;
  const grid::System water = water_box(molecules);
  const std::vector<double> density = random_symmetric_matrix(grid::function_count(water));
  grid::Plan plan(exec, water, water_resolution);
  const View<double*> matrix = to_device(exec, "density", grid::pack_matrix(plan, density));
  const View<double*> grids("grids", plan.grid_size());
  const double seconds = best_seconds([&] { grid::collocate(exec, plan, matrix, grids); }, 1);

  const std::vector<double> values = to_host(exec, grids);
  double charge = 0;
  for (int l = 0; l < std::ssize(plan.levels()); ++l) {
    const auto first = values.begin() + plan.level_offset(l);
    charge += plan.levels()[l].volume_element() *
              std::accumulate(first, first + plan.levels()[l].size(), 0.0);
  }
  const std::vector<double> overlap = grid::overlap_matrix(water);
  const double trace = std::inner_product(density.begin(), density.end(), overlap.begin(), 0.0);
  return {{.name = "grid collocate",
           .size = std::to_string(molecules) + " water molecules",
           .seconds = seconds,
           .error = std::abs(charge - trace),
           .tolerance = 1e-6}};
}

} // namespace

Module grid_module() {
  return {.name = "grid",
          .summary = "Gaussian collocation and integration",
          .commands = {grid_density_command(), grid_replay_command()},
          .demo = run_grid_demo,
          .bench = grid_bench()};
}

} // namespace tercet::cli
