// Collocation puts a density matrix on real-space grids, as in the Gaussian and plane waves method
// of CP2K (VandeVondele et al., Comput. Phys. Commun. 167, 103, 2005).
//
// A task is the product of two primitive Gaussian shells. By the Gaussian product theorem it is one
// Gaussian, centred at a point P between the two atoms, times a polynomial whose degree is the sum
// of their angular momenta. It is cut off at a radius, and goes on one of several grids, the
// levels: a wide Gaussian needs only a coarse one. A call takes three steps.
//
// 1. matrix/ turns each task's part of the density matrix into the coefficients of its polynomial.
// 2. The kernels of this folder add polynomial times Gaussian to the level's box. The box is a
//    scratch array of all points that the level's tasks reach, without periodic wrapping.
// 3. box/ folds the box into the caller's periodic grid.
//
// Step 2 has nearly all the work. CP2K shares out the tasks and scatters each onto the grid. Here
// the grid is shared out instead, and each owner gathers the Gaussians that reach it. The plan has
// sorted them into cubic bins by their centres, so that an owner looks only at the bins nearby. The
// arithmetic is in register_block.hpp, and who owns what is in gpu_schedule.hpp and
// cpu_schedule.hpp.
//
// The cutoff has one of two shapes (see gaussian/). A task without a border mask on an orthorhombic
// grid covers CP2K's stepped sphere, and any other covers a true sphere. A pass is one launch, for
// the tasks of one shape and one band, or range, of degrees. The common low degrees then do not pay
// for the registers that the high ones need.

#include <tercet/grid/collocate.hpp>

#include "box/fold_kernel.hpp"
#include "collocate/cpu_schedule.hpp"
#include "collocate/gpu_schedule.hpp"
#include "matrix/matrix_side.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::grid::detail {

/// Step 2, for polynomials that have `extra` degrees more than their two shells. The derivatives
/// and moments of a Func raise the degree.
template <class Real>
void collocate_boxes(const ExecutionSpace& exec, const PlanData& plan, int extra) {
  const Summary& summary = plan.summary;
  const auto& tables = plan.tables;
  Real* boxes = workspace<Real>(plan.stage);
  const PolynomialLayout layout = summary.polynomials(extra);
  Real* polynomials = workspace<Real>(plan.polynomials);
  // The partial sums of split tiles follow the polynomials in one buffer. `first_partial` and
  // `room` count tiles. Extra degrees leave less room, and if the partial sums no longer fit, each
  // tile is split into `coarsening` times fewer parts.
  const Index first_partial = ceil_div<Index>(layout.size(), tile_size);
  Real* partial_sums = Processor::has_warps ? polynomials + first_partial * tile_size : nullptr;
  const Index room = std::max<Index>(
      1,
      summary.polynomial_room * (std::is_same_v<Real, float> ? 2 : 1) / tile_size - first_partial);
  const auto coarsening =
      static_cast<int>(std::max<Index>(1, ceil_div(summary.partial_sums, room)));
  bool accumulate = false;
  for_each_pass<Real>(summary, extra, [&]<class ThePass>(ThePass /*pass*/) {
    if constexpr (Processor::has_warps) {
      for_each_warp("tercet::grid::collocate::tiles", exec, summary.parts,
                    CollocateTiles<ThePass>{tables.parts, tables.levels, tables.bin_starts,
                                            tables.probes, tables.gaussians, layout, polynomials,
                                            boxes, partial_sums, coarsening, accumulate});
    } else {
      int taken = 0;
      for_each_warp("tercet::grid::collocate::pencils", exec, summary.pencils,
                    CollocatePencils<ThePass>{tables.pencils, tables.levels, tables.bin_starts,
                                              tables.gaussians, layout, polynomials, boxes,
                                              accumulate, &taken});
      exec.fence("tercet::grid::collocate::pencils"); // `taken` is on this stack.
    }
    accumulate = true;
  });
  if constexpr (Processor::has_warps) {
    Kokkos::parallel_for(
        "tercet::grid::collocate::merge",
        RangePolicy<>(exec, 0, summary.split_tiles * MergeTiles<Real>::items_per_tile),
        MergeTiles<Real>{tables.split_tiles, tables.levels, boxes, partial_sums, coarsening});
  }
}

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
  matrix_to_polynomials(exec, plan, op, without_gaps(exec, matrix, plan.packed_matrix));
  collocate_boxes<Real>(exec, plan, op.raise);
  for (const LevelRecord& level : plan.summary.level_records) {
    for_each_warp("tercet::grid::collocate::fold", exec,
                  Index{level.local_points[1]} * level.local_points[2],
                  Fold<Real>{{}, level, workspace<Real>(plan.stage), values});
  }
  deliver(exec, plan, values, grids);
}

template void run_collocate(const ExecutionSpace&, const Plan&, const AnyView<const double*>&,
                            const AnyView<double*>&, Func);
template void run_collocate(const ExecutionSpace&, const Plan&, const AnyView<const float*>&,
                            const AnyView<float*>&, Func);

} // namespace tercet::grid::detail
