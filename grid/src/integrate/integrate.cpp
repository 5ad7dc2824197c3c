#include <tercet/grid/integrate.hpp>

#include "box/fold_kernel.hpp"
#include "integrate/integrate_kernel.hpp"
#include "matrix/matrix_side.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::grid::detail {

template <class Real>
void check_derivatives(const PlanData& plan, const AnyView<const Real*>& potential,
                       const AnyView<const Real*>& density, const AnyView<Real*>& matrix,
                       const Derivatives& out, Func func) {
  require(func == Func::density || func == Func::tau,
          "func: expected density (100) or tau (200) for derivatives, got ",
          static_cast<int>(func));
  require_size("density", density, plan.summary.matrix_size);
  require_size("derivatives.gradient", out.gradient,
               3 * static_cast<Index>(plan.summary.functions_per_atom.size()));
  require_size("derivatives.virial", out.virial, out.virial.empty() ? 0 : 9);
  require_disjoint("matrix", matrix, "density", density);
  require_disjoint("derivatives.virial", out.virial, "derivatives.gradient", out.gradient);
  for (const PackedView<double*>& result : {out.gradient, out.virial}) {
    require_disjoint("derivatives", result, "potential", potential);
    require_disjoint("derivatives", result, "density", density);
    require_disjoint("derivatives", result, "matrix", matrix);
  }
}

template <class Real>
void run_integrate(const ExecutionSpace& exec, const Plan& handle,
                   const AnyView<const Real*>& potential, const AnyView<const Real*>& density,
                   const AnyView<Real*>& matrix, const Derivatives* derivatives, Func func) {
  const Kokkos::Profiling::ScopedRegion region("tercet::grid::integrate");
  PlanData& plan = state_of(handle);
  const WorkspaceLock lock(exec, plan.mutex);
  const Operator op = operator_of(func);
  require_size("potential", potential, plan.summary.grid_size);
  require_size("matrix", matrix, plan.summary.matrix_size);
  require_disjoint("matrix", matrix, "potential", potential);
  int extra = op.raise;
  if (derivatives != nullptr) {
    check_derivatives(plan, potential, density, matrix, *derivatives, func);
    extra += derivatives->virial.empty() ? 1 : 2;
  }

  const Real* values = without_gaps(exec, potential, plan.packed_grids);
  const Real* weights = without_gaps(exec, density, plan.packed_density);
  Real* result = without_gaps(exec, matrix, plan.packed_matrix);
  for (const LevelRecord& level : plan.summary.level_records) {
    for_each_warp("tercet::grid::integrate::unfold", exec, Index{level.extent[1]} * level.extent[2],
                  Unfold<Real>{{}, level, values, workspace<Real>(plan.stage)});
  }
  for_each_pass<Real>(plan.summary, extra, [&]<class ThePass>(ThePass /*pass*/) {
    for_each_warp("tercet::grid::integrate::tasks", exec, plan.summary.tasks,
                  IntegrateTasks<ThePass>{
                      plan.tables.levels, plan.tables.gaussians, plan.summary.polynomials(extra),
                      workspace<Real>(plan.stage), workspace<Real>(plan.polynomials)});
  });
  moments_to_matrix(exec, plan, op, extra, weights, result, derivatives);
  deliver(exec, plan, result, matrix);
  if (derivatives != nullptr) {
    sum_over_ranks(exec, plan.ranks, derivatives->gradient);
    sum_over_ranks(exec, plan.ranks, derivatives->virial);
  }
}

template void run_integrate(const ExecutionSpace&, const Plan&, const AnyView<const double*>&,
                            const AnyView<const double*>&, const AnyView<double*>&,
                            const Derivatives*, Func);
template void run_integrate(const ExecutionSpace&, const Plan&, const AnyView<const float*>&,
                            const AnyView<const float*>&, const AnyView<float*>&,
                            const Derivatives*, Func);

} // namespace tercet::grid::detail
