// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The generated input of the grid's demo and benchmark.

#include <tercet/grid/system.hpp>

namespace tercet::cli {

inline constexpr grid::Resolution water_resolution{.cutoff = 140, .eps = 1e-11, .rel_cutoff = 15};

/// Seeded molecules at the density of liquid water, with s, p and d shells on oxygen and s and p on
/// hydrogen: 23 functions each.
grid::System water_box(int molecules);

/// Seeded entries between -0.1 and 0.1.
std::vector<double> random_symmetric_matrix(int order);

} // namespace tercet::cli
