// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tercet::cli {

/// Red, green and blue.
using Colour = std::array<std::uint8_t, 3>;

struct Picture {
  int width = 0;
  int height = 0;
  std::vector<Colour> pixels{}; ///< Row by row, from the top left.
};

/// Writes a PNG file; see io::write_file.
void write_png(const std::string& path, const Picture& picture);

} // namespace tercet::cli
