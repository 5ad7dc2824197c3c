// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The hadrons at rest by their distance from the source, and their effective masses.

#include "cli/lattice/series.hpp"

namespace tercet::cli {

/// The channels of a point sink come first, and those of a smeared one follow.
enum class Sink { point, smeared };

/// A sink's correlators by distance and its effective masses, as far as `time` settles them.
/// @param samples One for each configuration.
std::vector<Series> mass_series(const std::vector<Correlators>& samples,
                                const lattice::SourceTime& time, Sink sink);

/// The effective masses among these series.
Chart mass_chart(const std::vector<Series>& series, const std::string& title);

} // namespace tercet::cli
