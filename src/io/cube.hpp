#pragma once

#include "io/molden.hpp"
#include "io/volume.hpp"

namespace tercet::io {

/// Writes a Gaussian cube file in bohr; see write_file. The title is cut to one line of ASCII.
void write_cube(const std::string& path, std::string_view title, const std::vector<Nucleus>& atoms,
                const Volume& volume);

} // namespace tercet::io
