#pragma once

#include "cli/module.hpp"
#include "io/lattice_file.hpp"

#include <tercet/lattice/storage.hpp>

namespace tercet::cli {

/// The choices of --storage.
std::vector<std::string> storage_names();

/// The precision that one of those names stands for.
lattice::Precision precision_named(const std::string& storage);

/// LatticeFile::read with a progress bar.
io::FieldSummary read_with_progress(const io::LatticeFile& file, std::size_t field,
                                    const io::SiteSink& sink);

/// The parts of lattice_module().
Command lattice_contract_command();
Command lattice_convert_command();
Command lattice_correlators_command();
Command lattice_info_command();
std::vector<DemoRow> lattice_demo();
Bench lattice_bench();

} // namespace tercet::cli
