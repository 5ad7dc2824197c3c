// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/plot/png.hpp"
#include <tercet/grid/sample.hpp>

namespace tercet::cli {

/// A picture of one plane of a volume. Of the other two axes, the first points right and the
/// second up.
struct Slice {
  int axis = 0;    ///< The one that is held fixed.
  int index = 0;   ///< Its value, from 0.
  double low = 0;  ///< The value at one end of the colour scale.
  double high = 0; ///< The value at the other end.
  Picture picture{};
};

/// Draws the plane that shows the most, in its true proportions. Signed values go from blue
/// through white to red by their square root; others from black to yellow by their logarithm.
Slice draw_slice(const grid::Volume& volume, bool is_signed);

} // namespace tercet::cli
