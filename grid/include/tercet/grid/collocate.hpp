#pragma once

#include <tercet/grid/func.hpp>
#include <tercet/grid/plan.hpp>

namespace tercet::grid {

/// Overwrites `grids` with the sum over tasks of s sum_ab p_ab func(a, b), where p_ab is `matrix`
/// in the task's primitives and s is 1 for two shells of one atom and otherwise 2.
void collocate(const ExecutionSpace& exec, Plan& plan, const View<const double*>& matrix,
               const View<double*>& grids, Func func = Func::density);

/// The same in single precision.
void collocate(const ExecutionSpace& exec, Plan& plan, const View<const float*>& matrix,
               const View<float*>& grids, Func func = Func::density);

} // namespace tercet::grid
