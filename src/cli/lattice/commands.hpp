// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/shell/module.hpp"
#include <tercet/io/lattice_fields.hpp>

#include <tercet/lattice/partition.hpp>
#include <tercet/lattice/storage.hpp>

namespace tercet::cli {

/// The choices of --storage.
std::vector<std::string> storage_names();

/// The precision that one of those names stands for.
lattice::Precision precision_named(const std::string& storage);

/// --process-grid.
Option process_grid_option(std::vector<int>& grid);

/// The lattice on `ranks()`, cut as that option says.
lattice::Partition partition_of(const lattice::Geometry& whole, const std::vector<int>& grid);

/// Adds `process_grid`, if there are several ranks.
void report_process_grid(const lattice::Partition& partition, Report& report);

/// The values of an option that takes one for each direction.
template <class T>
std::array<T, 4> four_of(const char* name, const std::vector<T>& values) {
  require(values.size() == 4, name, ": expected x y z t, got ", values.size(), " numbers");
  return {values[0], values[1], values[2], values[3]};
}

/// Such as "3 1 2 5".
std::string coordinates_text(const std::array<int, 4>& values);

/// Such as "32^3x64".
std::string size_text(const lattice::Geometry& geometry);

/// The rows of the solver in `tercet bench lattice` whose names hold the text `only`.
std::vector<BenchRow> solver_bench(const lattice::Partition& partition, const std::string& only);

/// The parts of lattice_module().
Command lattice_contract_command();
Command lattice_convert_command();
Command lattice_correlators_command();
Command lattice_info_command();
Command lattice_spectrum_command();
Command lattice_threepoint_command();
std::vector<DemoRow> lattice_demo();
Bench lattice_bench();

} // namespace tercet::cli
