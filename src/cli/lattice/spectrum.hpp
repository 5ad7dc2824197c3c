#pragma once

// `tercet lattice spectrum`: from a gauge file to hadron correlators.

#include "cli/lattice/hadrons.hpp"

#include <tercet/lattice/hadrons/quarks.hpp>

namespace tercet::cli {

/// A run, as the arguments describe it.
struct Spectrum {
  lattice::DiracParameters parameters;
  lattice::SolverOptions solver{};
  lattice::QuarkSource quark{};
  HadronArguments hadrons{.momenta = {}, .max_square = {}, .nucleon = true, .output = {}};
  std::string propagator{}; ///< The file to save it in, if any.
  std::string plot{};
  std::vector<int> process_grid{};
  io::FermionMetadata metadata{}; ///< The same run, for files and reports.
};

/// Reads the gauge file, solves, and reports.
void run_spectrum(const std::string& gauge_file, const Spectrum& spectrum, Report& report);

} // namespace tercet::cli
