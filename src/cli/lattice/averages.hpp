// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A campaign's averages over sources and over configurations.

#include "cli/lattice/spectrum.hpp"

namespace tercet::cli {

/// The mean over the sources of one mass, by the distance from each and without the boundary's
/// sign. A source does not count beyond a Dirichlet boundary, and a distance that none reaches is
/// NaN.
/// @param measured For each source, by absolute t.
Correlators source_average(const Spectrum& spectrum, const std::vector<Correlators>& measured);

/// Adds a part with the means and errors for each mass, and writes the output and the plot.
/// @param samples Source averages, indexed [mass][configuration].
/// @param configurations A mass with fewer samples gets no means, since they would be biased
/// without
///   the configurations that are hardest to solve. The output is then not written.
void report_averages(const Spectrum& spectrum, const std::vector<std::vector<Correlators>>& samples,
                     std::size_t configurations, Report& report);

} // namespace tercet::cli
