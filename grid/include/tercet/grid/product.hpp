// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// One product of two primitive shells, without a basis or a plan. Each call builds a plan and
/// fences `exec`, so many products are far faster as a task list.

#include <tercet/core/any_view.hpp>
#include <tercet/grid/func.hpp>
#include <tercet/grid/task.hpp>

#include <array>
#include <span>
#include <vector>

namespace tercet::grid {

/// The primitives x^i y^j z^k exp(-exponent r^2) with l_min <= i + j + k <= l_max.
struct PrimitiveShell {
  int l_min = 0;       ///< The lowest degree.
  int l_max = 0;       ///< The highest degree.
  double exponent = 0; ///< In 1/bohr^2; that of one of two shells may be 0.
};

/// Two shells and the points that they cover. Their pair matrices are indexed
/// [a + cartesian_count(a.l_max) * b], whatever l_min is.
struct PrimitivePair {
  PrimitiveShell a;          ///< Centred at `position`.
  PrimitiveShell b;          ///< Centred at position + separation.
  Vec3 position{};           ///< A.
  Vec3 separation{};         ///< B - A.
  double radius = 0;         ///< As in Task.
  int border_mask = 0;       ///< As in Task.
  bool orthorhombic = false; ///< As in TaskList.
};

/// Overwrites `grid`, which holds level.size() values, with sum_ab coefficients[a, b] func(a, b).
/// @param coefficients The pair matrix, in host memory.
/// @throws Error for a wrong size, or for a pair or level that a Plan would refuse.
void collocate_product(const ExecutionSpace& exec, const Level& level, const PrimitivePair& pair,
                       std::span<const double> coefficients, const AnyView<double*>& grid,
                       Func func = Func::density);

/// The results of integrate_product.
struct ProductIntegrals {
  std::vector<double> matrix;     ///< sum_r potential(r) func(a, b); 0 below l_min.
  Vec3 gradient_a{};              ///< d/dA of sum_ab coefficients[a, b] matrix[a, b].
  Vec3 gradient_b{};              ///< d/dB of the same.
  std::array<double, 9> virial{}; ///< As in Derivatives.
};

/// Integrates a potential. The derivatives are zero unless coefficients are given, which needs the
/// func density or tau.
/// @param potential Holds level.size() values.
/// @param coefficients Empty, or the pair matrix in host memory.
/// @throws Error as collocate_product does.
ProductIntegrals integrate_product(const ExecutionSpace& exec, const Level& level,
                                   const PrimitivePair& pair,
                                   const AnyView<const double*>& potential,
                                   std::span<const double> coefficients = {},
                                   Func func = Func::density);

} // namespace tercet::grid
