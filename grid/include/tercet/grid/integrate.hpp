// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/any_view.hpp>
#include <tercet/grid/func.hpp>
#include <tercet/grid/plan.hpp>

namespace tercet::grid {

/// Derivatives of E = sum_r potential(r) collocate(density)(r), in double for either precision.
struct Derivatives {
  /// dE/dR, which CP2K calls forces: component j of atom i is at 3 i + j.
  PackedView<double*> gradient{};
  /// If not empty, sum (r - R)_i dE/dR_j over both centres of every product, at 3 i + j.
  PackedView<double*> virial{};
};

namespace detail {

/// `derivatives` may be null; then `density` is not read.
template <class Real>
void run_integrate(const ExecutionSpace& exec, const Plan& handle,
                   const AnyView<const Real*>& potential, const AnyView<const Real*>& density,
                   const AnyView<Real*>& matrix, const Derivatives* derivatives, Func func);

} // namespace detail

/// The matrix of a potential: sum_r potential(r) func(a, b), contracted to the basis. There is no
/// volume element and no factor s. It enqueues and allocates as `collocate` does.
/// @param potential A View of plan.grid_size() doubles or floats, level after level.
/// @param matrix Receives plan.matrix_size() values of the same type.
/// @param func What is made of each product of two primitives.
/// @throws Error for a wrong size, for an unknown `func`, or if the two Views overlap.
template <class Potential, class Matrix>
void integrate(const ExecutionSpace& exec, const Plan& plan, const Potential& potential,
               const Matrix& matrix, Func func = Func::density) {
  detail::run_integrate<tercet::detail::RealIn<Matrix>>(exec, plan, potential, {}, matrix, nullptr,
                                                        func);
}

/// The same, with the derivatives of the energy.
/// @param density The density matrix, of the size and type of `matrix`.
/// @param derivatives Its Views are overwritten.
/// @param func Func::density or Func::tau.
/// @throws Error also for any other `func`, or if an output overlaps another argument.
template <class Potential, class Density, class Matrix>
void integrate(const ExecutionSpace& exec, const Plan& plan, const Potential& potential,
               const Density& density, const Matrix& matrix, const Derivatives& derivatives,
               Func func = Func::density) {
  detail::run_integrate<tercet::detail::RealIn<Matrix>>(exec, plan, potential, density, matrix,
                                                        &derivatives, func);
}

} // namespace tercet::grid
