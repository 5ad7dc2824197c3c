// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/grid/sample.hpp>
#include <tercet/io/molden.hpp>

namespace tercet::io {

/// Writes a Gaussian cube file in bohr; see write_file. The title is cut to one line of ASCII.
/// @throws Error if the file cannot be written, or the values do not fill their box.
void write_cube(const std::string& path, std::string_view title, const std::vector<Nucleus>& atoms,
                const grid::Volume& volume);

} // namespace tercet::io
