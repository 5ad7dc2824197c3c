#pragma once

#include <tercet/grid/func.hpp>
#include <tercet/grid/plan.hpp>

namespace tercet::grid {

/// Derivatives of E = sum_r potential(r) collocate(density)(r), in double for either precision.
struct Derivatives {
  /// dE/dR, which CP2K calls forces: component j of atom i is at 3 i + j.
  View<double*> gradient{};
  /// If not empty, sum (r - R)_i dE/dR_j over both centres of every product, at 3 i + j.
  View<double*> virial{};
};

/// Overwrites `matrix` with sum_r potential(r) func(a, b), contracted to the basis. There is no
/// volume element and no factor s.
void integrate(const ExecutionSpace& exec, Plan& plan, const View<const double*>& potential,
               const View<double*>& matrix, Func func = Func::density);

/// The same in single precision.
void integrate(const ExecutionSpace& exec, Plan& plan, const View<const float*>& potential,
               const View<float*>& matrix, Func func = Func::density);

/// Also overwrites `derivatives`, for the density matrix `density`. `func` is density or tau.
void integrate(const ExecutionSpace& exec, Plan& plan, const View<const double*>& potential,
               const View<const double*>& density, const View<double*>& matrix,
               const Derivatives& derivatives, Func func = Func::density);

/// The same in single precision.
void integrate(const ExecutionSpace& exec, Plan& plan, const View<const float*>& potential,
               const View<const float*>& density, const View<float*>& matrix,
               const Derivatives& derivatives, Func func = Func::density);

} // namespace tercet::grid
