// SPDX-License-Identifier: BSD-3-Clause

// Integration is the transpose of collocate.cpp, whose terms it shares. A call takes three steps.
//
// 1. box/ unfolds the potential V into the levels' boxes.
// 2. The kernels of this folder find each task's moments, sum_r V(r) x^l y^m z^n exp(-exponent
//    |r - P|^2), with x, y and z in grid steps from the centre P.
// 3. matrix/ turns the moments into matrix blocks and derivatives.
//
// In step 2 the tasks are shared out, so every sum has one owner and repeats bit for bit. The
// arithmetic is in moments.hpp, and who owns what is in gpu_schedule.hpp and cpu_schedule.hpp.

#include <tercet/grid/integrate.hpp>

#include "box/fold_kernel.hpp"
#include "integrate/cpu_schedule.hpp"
#include "integrate/gpu_schedule.hpp"
#include "matrix/matrix_side.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::grid::detail {
namespace {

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

/// Step 2 for the levels of one stage.
template <class Real>
void integrate_boxes(const ExecutionSpace& exec, const PlanData& plan, int stage,
                     const PolynomialLayout& layout, const GridArrays<const Real>& potential) {
  const Summary& summary = plan.summary;
  const DeviceTables& tables = plan.tables;
  const Real* boxes = workspace<Real>(plan.boxes);
  Real* moments = workspace<Real>(plan.polynomials);
  if constexpr (Processor::has_warps) {
    const Index* starts = &summary.slice_starts[stage * summary.classes.count];
    for_each_pass<Real, 2>(summary.classes, layout.extra, [&]<class ThePass>(ThePass pass) {
      const Index first = starts[pass.classes.first];
      for_each_warp("tercet::grid::integrate::groups", exec, starts[pass.classes.last + 1] - first,
                    IntegrateGroups<ThePass>{tables.slices.data() + first, tables.levels.data(),
                                             tables.gaussians.data(), layout, boxes, moments,
                                             workspace<Real>(plan.partials)});
    });
  } else {
    const Index items = std::min(summary.tasks, Index{256} * exec.concurrency());
    for_each_warp("tercet::grid::integrate::tasks", exec, items,
                  IntegrateTasks<Real>{tables.levels.data(), tables.gaussians.data(), layout, boxes,
                                       potential, moments, summary.tasks, items});
  }
}

/// The large levels come last, so that they can reach a GPU while the others are integrated.
template <class Real>
void integrate_stages(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                      const GridArrays<const Real>& potential, const Real* density, Real* matrix,
                      const Derivatives* derivatives, Transfers* transfers) {
  const int for_derivatives = derivatives == nullptr ? 0 : derivatives->virial.empty() ? 1 : 2;
  const PolynomialLayout layout = plan.summary.polynomials(op.raise + for_derivatives);
  for (int stage = stage_count - 1; stage >= (Processor::has_warps ? 0 : 1); --stage) {
    for (int l = 0; transfers != nullptr && l < std::ssize(plan.summary.levels); ++l) {
      if (plan.summary.level_records[l].stage == stage) {
        transfers->fetch_level(l);
      }
    }
    fold_or_unfold("tercet::grid::integrate::unfold", exec, plan, stage, potential);
    integrate_boxes(exec, plan, stage, layout, potential);
  }
  if constexpr (Processor::has_warps) {
    for_each_warp("tercet::grid::integrate::merge", exec, plan.summary.cut_groups * group_size,
                  MergeSlices<Real>{{},
                                    plan.tables.cut_groups.data(),
                                    plan.tables.gaussians.data(),
                                    layout,
                                    workspace<Real>(plan.polynomials),
                                    workspace<Real>(plan.partials)});
  }
  moments_to_matrix(exec, plan, op, layout, density, matrix, derivatives, transfers);
}

} // namespace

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
  if (derivatives != nullptr) {
    check_derivatives(plan, potential, density, matrix, *derivatives, func);
  }

  const Real* values = without_gaps(exec, potential, plan.packed_grids);
  const Real* weights = without_gaps(exec, density, plan.packed_density);
  Real* result = without_gaps(exec, matrix, plan.packed_matrix);
  integrate_stages<Real>(exec, plan, op, {values}, weights, result, derivatives, nullptr);
  deliver(exec, plan.sharing == Sharing::own_blocks ? Ranks() : plan.ranks, result, matrix);
  if (derivatives != nullptr) {
    sum_over_ranks(exec, plan.ranks, derivatives->gradient);
    sum_over_ranks(exec, plan.ranks, derivatives->virial);
  }
  if (plan.ranks.size() > 1) {
    lock.fence(exec, "tercet::grid::integrate");
  }
}

template void run_integrate(const ExecutionSpace&, const Plan&, const AnyView<const double*>&,
                            const AnyView<const double*>&, const AnyView<double*>&,
                            const Derivatives*, Func);
template void run_integrate(const ExecutionSpace&, const Plan&, const AnyView<const float*>&,
                            const AnyView<const float*>&, const AnyView<float*>&,
                            const Derivatives*, Func);

void integrate_arrays(const ExecutionSpace& exec, const Plan& handle,
                      const GridArrays<const double>& potential, const double* density,
                      double* matrix, const Derivatives* derivatives, Func func,
                      Transfers* transfers) {
  const Kokkos::Profiling::ScopedRegion region("tercet::grid::integrate");
  PlanData& plan = state_of(handle);
  const WorkspaceLock lock(exec, plan.mutex);
  integrate_stages(exec, plan, operator_of(func), potential, density, matrix, derivatives,
                   transfers);
}

} // namespace tercet::grid::detail
