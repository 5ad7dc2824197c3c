// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// The size of each time slice of a field. A propagator falls exponentially with the time from its
/// source, so a norm over the whole lattice says nothing about its far slices.

#include <tercet/lattice/partition.hpp>

#include <span>
#include <string>
#include <vector>

namespace tercet::lattice {

/// The root mean square of a field's reals on each time slice, over the whole range of double.
/// Allocates a small workspace, and fences `exec`.
std::vector<double> slice_sizes(const ExecutionSpace& exec, const ConstField& field);

/// The same for a field that is shared out. Every rank receives all slices.
std::vector<double> slice_sizes(const ExecutionSpace& exec, const Partition& partition,
                                const ConstField& field);

/// The least size of a slice that a storage holds to its usual accuracy: 1e-306 in double, 1e-36
/// in float, and 1e-32 in half and quarter.
double least_slice_size(Precision storage);

/// Throws an Error that starts with `name` if a storage would lose a slice: if its size is not
/// zero but below `least_slice_size`, or is finite but within a factor 100 of overflow.
void require_storable(const std::string& name, std::span<const double> sizes, Precision storage);

} // namespace tercet::lattice
