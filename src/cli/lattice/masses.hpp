#pragma once

// The hadrons at rest by their distance from the source, and their effective masses.

#include "cli/lattice/hadrons.hpp"

namespace tercet::cli {

/// Adds the correlators by distance and the effective masses, as far as `time` settles them.
void report_masses(const lattice::TwoPointFunctions& hadrons, const lattice::SourceTime& time,
                   Report& report);

/// The effective masses as SVG, with `name` in the title.
std::string plot_masses(const lattice::TwoPointFunctions& hadrons, const lattice::SourceTime& time,
                        const std::string& name);

} // namespace tercet::cli
