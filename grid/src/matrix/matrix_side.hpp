// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The halves of collocate and integrate that face the matrix, for float and double. If there are
// `transfers`, they work piece by piece.

#include "matrix/operators.hpp"
#include "plan/plan_data.hpp"

#include <tercet/grid/integrate.hpp>

namespace tercet::grid::detail {

/// Fills the plan's polynomials, with op.raise extra degrees.
template <class Real>
void matrix_to_polynomials(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                           const Real* matrix, Transfers* transfers);

/// Turns the plan's moments, which lie in `layout`, into integrate's results.
/// `derivatives` may be null; then `density` is not read.
template <class Real>
void moments_to_matrix(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                       const PolynomialLayout& layout, const Real* density, Real* matrix,
                       const Derivatives* derivatives, Transfers* transfers);

} // namespace tercet::grid::detail
