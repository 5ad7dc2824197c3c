#include <tercet/grid/integrate.hpp>

#include "detail/fold_kernel.hpp"
#include "detail/integrate_kernel.hpp"
#include "detail/matrix_side.hpp"

#include <tercet/core/views.hpp>

#include <tercet/core/exchange.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::grid {
namespace detail {

template <class Real>
void check_derivatives(const PlanData& plan, const View<const Real*>& potential,
                       const View<const Real*>& density, const View<Real*>& matrix,
                       const Derivatives& out, Func func) {
  require(func == Func::density || func == Func::tau,
          "func: expected density (100) or tau (200) for derivatives, got ",
          static_cast<int>(func));
  require_size("density", density, plan.summary.matrix_size);
  require_size("derivatives.gradient", out.gradient,
               3 * static_cast<Index>(plan.summary.functions_per_atom.size()));
  require_size("derivatives.virial", out.virial, out.virial.span() == 0 ? 0 : 9);
  require_disjoint("matrix", matrix, "density", density);
  require_disjoint("derivatives.virial", out.virial, "derivatives.gradient", out.gradient);
  for (const View<double*>& result : {out.gradient, out.virial}) {
    require_disjoint("derivatives", result, "potential", potential);
    require_disjoint("derivatives", result, "density", density);
    require_disjoint("derivatives", result, "matrix", matrix);
  }
}

/// `derivatives` may be null; then `density` is not read.
template <class Real>
void integrate(const ExecutionSpace& exec, const PlanData& plan, const View<const Real*>& potential,
               const View<const Real*>& density, const View<Real*>& matrix,
               const Derivatives* derivatives, Func func) {
  const Kokkos::Profiling::ScopedRegion region("tercet::grid::integrate");
  const Operator op = operator_of(func);
  require_size("potential", potential, plan.summary.grid_size);
  require_size("matrix", matrix, plan.summary.matrix_size);
  require_disjoint("matrix", matrix, "potential", potential);
  int extra = op.raise;
  if (derivatives != nullptr) {
    check_derivatives(plan, potential, density, matrix, *derivatives, func);
    extra += derivatives->virial.span() == 0 ? 1 : 2;
  }

  for (const LevelRecord& level : plan.summary.level_records) {
    for_each_warp("tercet::grid::integrate::unfold", exec, Index{level.extent[1]} * level.extent[2],
                  Unfold<Real>{{}, level, potential.data(), workspace<Real>(plan.stage)});
  }
  for_each_pass<Real>(plan.summary, extra, [&]<class ThePass>(ThePass /*pass*/) {
    for_each_warp("tercet::grid::integrate::tasks", exec, plan.summary.tasks,
                  IntegrateTasks<ThePass>{
                      plan.tables.levels, plan.tables.gaussians, plan.summary.polynomials(extra),
                      workspace<Real>(plan.stage), workspace<Real>(plan.polynomials)});
  });
  moments_to_matrix(exec, plan, op, extra, density.data(), matrix, derivatives);
  sum_over_ranks(exec, plan.ranks, matrix);
  if (derivatives != nullptr) {
    sum_over_ranks(exec, plan.ranks, derivatives->gradient);
    sum_over_ranks(exec, plan.ranks, derivatives->virial);
  }
}

} // namespace detail

void integrate(const ExecutionSpace& exec, Plan& plan, const View<const double*>& potential,
               const View<double*>& matrix, Func func) {
  detail::integrate<double>(exec, detail::data_of(plan), potential, {}, matrix, nullptr, func);
}

void integrate(const ExecutionSpace& exec, Plan& plan, const View<const float*>& potential,
               const View<float*>& matrix, Func func) {
  detail::integrate<float>(exec, detail::data_of(plan), potential, {}, matrix, nullptr, func);
}

void integrate(const ExecutionSpace& exec, Plan& plan, const View<const double*>& potential,
               const View<const double*>& density, const View<double*>& matrix,
               const Derivatives& derivatives, Func func) {
  detail::integrate<double>(exec, detail::data_of(plan), potential, density, matrix, &derivatives,
                            func);
}

void integrate(const ExecutionSpace& exec, Plan& plan, const View<const float*>& potential,
               const View<const float*>& density, const View<float*>& matrix,
               const Derivatives& derivatives, Func func) {
  detail::integrate<float>(exec, detail::data_of(plan), potential, density, matrix, &derivatives,
                           func);
}

} // namespace tercet::grid
