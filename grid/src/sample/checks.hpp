// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/grid/sample.hpp>

namespace tercet::grid::detail {

/// Checks that there is a finite coefficient for each basis function.
void check_coefficients(const System& system, std::span<const double> coefficients);

/// Checks a box that the caller may have filled in by hand.
void check_box(const System& system, const Box& box);

} // namespace tercet::grid::detail
