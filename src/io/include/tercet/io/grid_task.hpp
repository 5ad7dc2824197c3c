// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tercet::io {

/// One product with its results, as CP2K's `.task` files of version 10 record it. The members have
/// CP2K's names.
struct GridTask {
  using Reals = std::array<double, 3>; ///< Along x, y and z.
  using Integers = std::array<int, 3>; ///< For each grid axis.

  ///@{
  /// The two shells, and what is made of their product.
  bool orthorhombic = false;
  int border_mask = 0, func = 0;
  int la_max = 0, la_min = 0, lb_max = 0, lb_min = 0;
  double zeta = 0, zetb = 0, rscale = 0, radius = 0;
  Reals ra{}, rab{};
  ///@}

  ///@{
  /// The grid.
  std::array<Reals, 3> dh{}, dh_inv{};
  Integers npts_global{}, npts_local{}, shift_local{}, border_width{};
  ///@}

  /// The coefficients, indexed [a + monomials of a * b]. They are cut out of a larger matrix.
  std::vector<double> pab;
  std::vector<std::pair<std::int64_t, double>> grid; ///< Flat index and value; all else is 0.

  ///@{
  /// The integrals of `grid`, indexed like `pab`, and their derivatives.
  std::vector<double> hab;
  Reals force_a{}, force_b{};
  std::array<Reals, 3> virial{};
  ///@}
};

/// Reads a task file, gzipped or not.
GridTask read_grid_task(const std::string& path);

} // namespace tercet::io
