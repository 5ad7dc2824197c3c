// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <map>
#include <string>

namespace tercet::test {

/// Writes an .npz archive. `arrays` maps each name to the bytes of a .npy file, as io::format_npy
/// returns them.
void write_npz(const std::string& path, const std::map<std::string, std::string>& arrays,
               bool compressed = true);

/// Writes `bytes`, `repeats` times over, as a gzip file.
void write_gzip(const std::string& path, const std::string& bytes, int repeats = 1);

} // namespace tercet::test
