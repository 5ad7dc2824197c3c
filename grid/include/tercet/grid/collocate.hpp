// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/any_view.hpp>
#include <tercet/grid/func.hpp>
#include <tercet/grid/plan.hpp>

namespace tercet::grid {
namespace detail {

template <class Real>
void run_collocate(const ExecutionSpace& exec, const Plan& handle,
                   const AnyView<const Real*>& matrix, const AnyView<Real*>& grids, Func func);

} // namespace detail

/// Puts a density matrix on the grids: the sum over tasks of s sum_ab p_ab func(a, b), where p_ab
/// is `matrix` in the task's primitives, and s is 1 for two shells of one atom and otherwise 2.
///
/// It only enqueues, unless the plan spans several ranks. It allocates nothing, except that the
/// plan keeps a buffer from the first call on a View with gaps.
/// @param matrix A View of plan.matrix_size() doubles or floats, laid out as plan.blocks() says.
/// @param grids Receives plan.grid_size() values of the same type, level after level.
/// @param func What is made of each product of two primitives.
/// @throws Error for a wrong size, for an unknown `func`, or if the two Views overlap.
template <class Matrix, class Grids>
void collocate(const ExecutionSpace& exec, const Plan& plan, const Matrix& matrix,
               const Grids& grids, Func func = Func::density) {
  detail::run_collocate<tercet::detail::RealIn<Grids>>(exec, plan, matrix, grids, func);
}

} // namespace tercet::grid
