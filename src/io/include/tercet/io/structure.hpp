// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::io {

/// x, y and z.
using Point = std::array<double, 3>;

/// The first model or frame of a structure file, in Å.
struct Structure {
  std::vector<Point> positions;   ///< At least one, finite, and as in the file: not wrapped.
  std::array<Point, 3> cell{};    ///< The vectors a, b and c; zero if the file gives none.
  std::array<bool, 3> periodic{}; ///< Along a, b and c.
};

/// Reads a PDB, GRO or XYZ file, gzipped or not. `format` is "pdb", "gro" or "xyz"; if it is
/// empty, the file's name tells it.
/// @throws Error that names the file and the line.
Structure read_structure(const std::string& path, const std::string& format = "");

/// Reads the ATOM, HETATM and CRYST1 records of PDB text. `name` starts each message.
Structure parse_pdb(const std::string& name, std::string_view text);

/// Reads GROMACS' GRO text, whose lengths are in nm. `name` starts each message.
Structure parse_gro(const std::string& name, std::string_view text);

/// Reads plain or extended XYZ text. `name` starts each message.
Structure parse_xyz(const std::string& name, std::string_view text);

} // namespace tercet::io
