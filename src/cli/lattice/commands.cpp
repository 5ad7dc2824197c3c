// SPDX-License-Identifier: BSD-3-Clause

// The lattice module's place in the program, and what its commands share.

#include "cli/lattice/commands.hpp"

#include <tercet/core/views.hpp>

#include <algorithm>
#include <sstream>

namespace tercet::cli {

std::vector<std::string> storage_names() {
  return {"double", "float", "half", "quarter"};
}

lattice::Precision precision_named(const std::string& storage) {
  const auto names = storage_names();
  return static_cast<lattice::Precision>(std::ranges::find(names, storage) - names.begin());
}

Option process_grid_option(std::vector<int>& grid) {
  return {"--process-grid",
          "Under mpirun, the ranks along x y z t; by default with the least surface", &grid};
}

lattice::Partition partition_of(const lattice::Geometry& whole, const std::vector<int>& grid) {
  if (grid.empty()) {
    return {ranks(), whole};
  }
  return {ranks(), whole, four_of("--process-grid", grid)};
}

void report_process_grid(const lattice::Partition& partition, Report& report) {
  if (partition.ranks().size() > 1) {
    report.set("process_grid",
               std::vector<std::int64_t>(partition.grid().begin(), partition.grid().end()));
  }
}

std::string coordinates_text(const std::array<int, 4>& values) {
  std::ostringstream text;
  text << values[0] << ' ' << values[1] << ' ' << values[2] << ' ' << values[3];
  return text.str();
}

std::string size_text(const lattice::Geometry& g) {
  std::ostringstream text;
  if (g.x == g.y && g.y == g.z) {
    text << g.x << "^3x" << g.t;
  } else {
    text << g;
  }
  return text.str();
}

Module lattice_module() {
  return {.name = "lattice",
          .summary = "Fields, files, solvers and correlators of lattice QCD",
          .commands = {lattice_info_command(), lattice_convert_command(),
                       lattice_spectrum_command(), lattice_threepoint_command(),
                       lattice_correlators_command(), lattice_contract_command()},
          .demo = lattice_demo,
          .bench = lattice_bench()};
}

} // namespace tercet::cli
