// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The limits that the manual states, and checks that throw an Error naming the first thing wrong.

#include <tercet/grid/system.hpp>

namespace tercet::grid::detail {

inline constexpr int max_reach = 4096;
inline constexpr int max_points_per_axis = 1 << 20;
inline constexpr double max_points_per_level = 0x1p33;
inline constexpr double max_grid_coordinate = 1e9;
inline constexpr int max_functions_per_atom = 4096;
inline constexpr int max_tasks = 1 << 28;
inline constexpr int max_images_per_axis = 64;

void check_axes(const char* name, const Mat3& axes);
void check_level(const Level& level, std::size_t number, bool orthorhombic);
void check_system(const System& system);
/// The tasks themselves are checked as they are placed.
void check_all_but_tasks(const TaskList& list);

/// How many cells `range` spans along each axis, rounded up.
Int3 images_within(double range, const Mat3& cell);

} // namespace tercet::grid::detail
