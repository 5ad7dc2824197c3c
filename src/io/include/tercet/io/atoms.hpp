// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// A structure as the md_sched module takes it.

#include <tercet/io/structure.hpp>
#include <tercet/md_sched/box.hpp>

#include <span>

namespace tercet::io {

/// The structure's cell, with its periodic axes.
/// @throws Error if the periodic vectors are not independent.
md_sched::Box box_of(const Structure& structure);

/// Copies points, such as a structure's positions, to a new View indexed (atom, xyz). Fences
/// `exec`.
View<double* [3]> to_positions(const ExecutionSpace& exec, std::span<const Point> points);

} // namespace tercet::io
