#pragma once

// The halves of collocate and integrate that face the matrix, for float and double.

#include "matrix/operators.hpp"
#include "plan/plan_data.hpp"

#include <tercet/grid/integrate.hpp>

namespace tercet::grid::detail {

/// Fills the plan's polynomials, with op.raise extra degrees.
template <class Real>
void matrix_to_polynomials(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                           const Real* matrix);

/// Turns the plan's moments, which have `extra` extra degrees, into integrate's results.
/// `derivatives` may be null; then `density` is not read.
template <class Real>
void moments_to_matrix(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                       int extra, const Real* density, Real* matrix,
                       const Derivatives* derivatives);

} // namespace tercet::grid::detail
