// SPDX-License-Identifier: BSD-3-Clause

// Collocation puts a density matrix on real-space grids, as in the Gaussian and plane waves method
// of CP2K (VandeVondele et al., Comput. Phys. Commun. 167, 103, 2005).
//
// A task is the product of two primitive Gaussian shells. By the Gaussian product theorem it is one
// Gaussian, centred at a point P between the two atoms, times a polynomial whose degree is the sum
// of their angular momenta. It is cut off at a radius, and goes on one of several grids, the
// levels: a wide Gaussian needs only a coarse one. A call takes three steps.
//
// 1. matrix/ turns each task's part of the density matrix into the coefficients of its polynomial.
// 2. The kernels of this folder add polynomial times Gaussian to the level's box, which is a
//    scratch copy of its grid (see plan/records.hpp).
// 3. box/ folds the box into the caller's grid.
//
// Step 2 has nearly all the work. CP2K shares out the tasks and scatters each onto the grid. Here
// the grid is shared out instead, and each owner gathers the Gaussians that reach it. The
// arithmetic is in horner.hpp, and who owns what is in gpu_schedule.hpp and cpu_schedule.hpp.
//
// The cutoff has one of two shapes (see gaussian/). A task without a border mask on an orthorhombic
// grid covers CP2K's stepped sphere, and any other covers a true sphere.

#include <tercet/grid/collocate.hpp>

#include "box/fold_kernel.hpp"
#include "collocate/cpu_schedule.hpp"
#include "collocate/gpu_schedule.hpp"
#include "matrix/matrix_side.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::grid::detail {
namespace {

/// Step 2 for the levels of one stage. The polynomials have `extra` degrees more than their two
/// shells, because the derivatives and moments of a Func raise the degree.
template <class Real>
void collocate_boxes(const ExecutionSpace& exec, const PlanData& plan, int stage, int extra,
                     const GridArrays<Real>& grids) {
  const Summary& summary = plan.summary;
  const DeviceTables& tables = plan.tables;
  const PolynomialLayout layout = summary.polynomials(extra);
  const Real* polynomials = workspace<Real>(plan.polynomials);
  Real* boxes = workspace<Real>(plan.boxes);
  if constexpr (Processor::has_warps) {
    Real* partial_sums = workspace<Real>(plan.partials);
    const Index first_part = summary.part_starts[stage];
    bool accumulate = false;
    for_each_pass<Real, 4>(summary.classes, extra, [&]<class ThePass>(ThePass pass) {
      for_each_warp("tercet::grid::collocate::tiles", exec,
                    summary.part_starts[stage + 1] - first_part,
                    CollocateTiles<ThePass>{tables.parts.data() + first_part, tables.levels.data(),
                                            tables.list_starts.data(), tables.listed.data(),
                                            tables.gaussians.data(), summary.classes, pass.classes,
                                            layout, polynomials, boxes, partial_sums, accumulate});
      accumulate = true;
    });
    Kokkos::parallel_for(
        "tercet::grid::collocate::merge",
        RangePolicy<>(exec, summary.split_tile_starts[stage] * tile_size,
                      summary.split_tile_starts[stage + 1] * tile_size),
        MergeTiles<Real>{tables.split_tiles.data(), tables.levels.data(), boxes, partial_sums});
  } else {
    int taken = 0;
    for_each_warp("tercet::grid::collocate::pencils", exec, summary.pencils,
                  CollocatePencils<Real>{tables.pencils.data(), tables.levels.data(),
                                         tables.bin_starts.data(), tables.gaussians.data(), layout,
                                         polynomials, boxes, grids, &taken});
    exec.fence("tercet::grid::collocate::pencils"); // `taken` is on this stack.
  }
}

/// The large levels come first, so that they can leave a GPU while the others are computed.
template <class Real>
void collocate_stages(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                      const Real* matrix, const GridArrays<Real>& grids, Transfers* transfers) {
  matrix_to_polynomials(exec, plan, op, matrix, transfers);
  for (int stage = Processor::has_warps ? 0 : 1; stage < stage_count; ++stage) {
    collocate_boxes(exec, plan, stage, op.raise, grids);
    fold_or_unfold("tercet::grid::collocate::fold", exec, plan, stage, grids);
    for (int l = 0; transfers != nullptr && l < std::ssize(plan.summary.levels); ++l) {
      if (plan.summary.level_records[l].stage == stage) {
        transfers->send_level(l);
      }
    }
  }
}

} // namespace

template <class Real>
void run_collocate(const ExecutionSpace& exec, const Plan& handle,
                   const AnyView<const Real*>& matrix, const AnyView<Real*>& grids, Func func) {
  const Kokkos::Profiling::ScopedRegion region("tercet::grid::collocate");
  PlanData& plan = state_of(handle);
  const WorkspaceLock lock(exec, plan.mutex);
  const Operator op = operator_of(func);
  require_size("matrix", matrix, plan.summary.matrix_size);
  require_size("grids", grids, plan.summary.grid_size);
  require_disjoint("grids", grids, "matrix", matrix);

  Real* values = without_gaps(exec, grids, plan.packed_grids);
  collocate_stages<Real>(exec, plan, op, without_gaps(exec, matrix, plan.packed_matrix), {values},
                         nullptr);
  deliver(exec, plan.ranks, values, grids);
}

template void run_collocate(const ExecutionSpace&, const Plan&, const AnyView<const double*>&,
                            const AnyView<double*>&, Func);
template void run_collocate(const ExecutionSpace&, const Plan&, const AnyView<const float*>&,
                            const AnyView<float*>&, Func);

void collocate_arrays(const ExecutionSpace& exec, const Plan& handle, const double* matrix,
                      const GridArrays<double>& grids, Func func, Transfers* transfers) {
  const Kokkos::Profiling::ScopedRegion region("tercet::grid::collocate");
  PlanData& plan = state_of(handle);
  const WorkspaceLock lock(exec, plan.mutex);
  collocate_stages(exec, plan, operator_of(func), matrix, grids, transfers);
}

} // namespace tercet::grid::detail
