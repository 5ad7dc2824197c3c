// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The parameters of fermion files: from their headers and from options, and into reports.

#include "cli/shell/module.hpp"
#include <tercet/io/lattice_file.hpp>

#include <tercet/lattice/gamma.hpp>

namespace tercet::cli {

/// What the user knows of files that do not state it.
struct FermionArguments {
  std::string basis;
  std::vector<int> source;
  std::vector<int> boundary;
};

/// `options`, followed by --basis, --source and --boundary.
std::vector<Option> with_fermion_options(std::vector<Option> options, FermionArguments& args);

/// What a field of a file states, completed by the arguments. They may not contradict it.
io::FermionMetadata metadata_of(const io::LatticeFile& file, std::size_t field,
                                const FermionArguments& args);

/// Adds each parameter that is known, with `prefix` before its name.
void report_metadata(const io::FermionMetadata& metadata, Report& report,
                     const std::string& prefix = "");

} // namespace tercet::cli
