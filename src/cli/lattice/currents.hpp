// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The three-point functions of `tercet lattice threepoint`, and their ratios.

#include "cli/lattice/series.hpp"

#include <tercet/lattice/hadrons/three_point.hpp>

namespace tercet::cli {

/// The 16 currents and then the two-point function. The proton's currents are u - d, and its 16 of
/// u and 16 of d follow.
std::vector<Channel> current_channels(lattice::Hadron hadron, int sink_distance);

/// The values of those channels.
Correlators current_correlators(const lattice::Plan& plan,
                                const lattice::ThreePointFunctions& functions);

/// The slices of the source and the sink, and what their index is called.
struct SliceIndices {
  const char* name;
  int source;
  int sink;
  bool backwards = false; ///< Whether the hadron can reach its sink only backwards in time.
};

/// Adds the functions at rest and their ratios, and returns a chart of the charges' ratios.
/// @param samples One for each configuration.
Chart report_currents(const std::vector<Correlators>& samples, lattice::Hadron hadron,
                      const SliceIndices& slices, const std::string& title, Report& report);

} // namespace tercet::cli
