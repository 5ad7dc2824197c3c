// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "io/common/text_reader.hpp"

#include <tercet/io/structure.hpp>

namespace tercet::io {

/// The cell with these edges and the angles alpha, beta and gamma, in degrees, where a lies along x
/// and b in the xy plane. `reader` names the place in errors.
std::array<Point, 3> cell_from_parameters(const TextReader& reader, const Point& edges,
                                          const std::array<std::string_view, 3>& angles);

} // namespace tercet::io
