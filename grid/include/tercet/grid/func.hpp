// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <cstdint>

namespace tercet::grid {

/// What is put on the grid for two primitives a and b. d_i is the derivative along axis i. The
/// values are CP2K's, so a static_cast converts its numbers.
enum class Func : std::int32_t {
  density = 100, ///< a b
  tau = 200,     ///< (grad a . grad b) / 2

  current_x = 301, ///< a d_x b - (d_x a) b
  current_y = 302, ///< a d_y b - (d_y a) b
  current_z = 303, ///< a d_z b - (d_z a) b

  current_x_moment_x = 411, ///< current_x times (r - B)_x
  current_x_moment_y = 412, ///< current_x times (r - B)_y
  current_x_moment_z = 413, ///< current_x times (r - B)_z
  current_y_moment_x = 421, ///< current_y times (r - B)_x
  current_y_moment_y = 422, ///< current_y times (r - B)_y
  current_y_moment_z = 423, ///< current_y times (r - B)_z
  current_z_moment_x = 431, ///< current_z times (r - B)_x
  current_z_moment_y = 432, ///< current_z times (r - B)_y
  current_z_moment_z = 433, ///< current_z times (r - B)_z

  gradient_x = 501, ///< d_x (a b)
  gradient_y = 502, ///< d_y (a b)
  gradient_z = 503, ///< d_z (a b)

  both_x = 601, ///< (d_x a)(d_x b)
  both_y = 602, ///< (d_y a)(d_y b)
  both_z = 603, ///< (d_z a)(d_z b)

  both_xy = 701, ///< (d_x d_y a)(d_x d_y b)
  both_yz = 702, ///< (d_y d_z a)(d_y d_z b)
  both_zx = 703, ///< (d_z d_x a)(d_z d_x b)

  both_xx = 801, ///< (d_x d_x a)(d_x d_x b)
  both_yy = 802, ///< (d_y d_y a)(d_y d_y b)
  both_zz = 803, ///< (d_z d_z a)(d_z d_z b)

  move_a_x = 901, ///< -(d_x a) b
  move_a_y = 902, ///< -(d_y a) b
  move_a_z = 903, ///< -(d_z a) b
  move_b_x = 904, ///< -a d_x b
  move_b_y = 905, ///< -a d_y b
  move_b_z = 906, ///< -a d_z b

  core_x = 1001, ///< 2 za (r - A)_x a b
  core_y = 1002, ///< 2 za (r - A)_y a b
  core_z = 1003, ///< 2 za (r - A)_z a b
};

} // namespace tercet::grid
