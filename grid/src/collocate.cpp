#include <tercet/grid/collocate.hpp>

#include "detail/collocate_prisms.hpp"
#include "detail/collocate_tiles.hpp"
#include "detail/fold_kernel.hpp"
#include "detail/matrix_side.hpp"

#include <tercet/core/views.hpp>

#include <tercet/core/exchange.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::grid {
namespace detail {

template <class Real>
void collocate_boxes(const ExecutionSpace& exec, const PlanData& plan, int extra) {
  const Summary& summary = plan.summary;
  const auto& tables = plan.tables;
  Real* boxes = workspace<Real>(plan.stage);
  const PolynomialLayout layout = summary.polynomials(extra);
  Real* polynomials = workspace<Real>(plan.polynomials);
  const Index first_spare = ceil_div<Index>(layout.size(), tile_size);
  Real* spare_tiles = on_gpu ? polynomials + first_spare * tile_size : nullptr;
  const Index room = std::max<Index>(
      1, summary.polynomial_room * (std::is_same_v<Real, float> ? 2 : 1) / tile_size - first_spare);
  const auto coarsening = static_cast<int>(std::max<Index>(1, ceil_div(summary.spare_tiles, room)));
  bool accumulate = false;
  for_each_pass<Real>(summary, extra, [&]<class ThePass>(ThePass /*pass*/) {
    if constexpr (on_gpu) {
      for_each_warp("tercet::grid::collocate::tiles", exec, summary.parts,
                    CollocateTiles<ThePass>{tables.parts, tables.levels, tables.bin_starts,
                                            tables.probes, tables.gaussians, layout, polynomials,
                                            boxes, spare_tiles, coarsening, accumulate});
    } else {
      int taken = 0;
      for_each_warp("tercet::grid::collocate::prisms", exec, summary.prisms,
                    CollocatePrisms<ThePass>{tables.prisms, tables.levels, tables.bin_starts,
                                             tables.gaussians, layout, polynomials, boxes,
                                             accumulate, &taken});
      exec.fence("tercet::grid::collocate::prisms");
    }
    accumulate = true;
  });
  if constexpr (on_gpu) {
    Kokkos::parallel_for(
        "tercet::grid::collocate::merge",
        RangePolicy<>(exec, 0, summary.split_tiles * MergeTiles<Real>::items_per_tile),
        MergeTiles<Real>{tables.split_tiles, tables.levels, boxes, spare_tiles, coarsening});
  }
}

template <class Real>
void collocate(const ExecutionSpace& exec, const PlanData& plan, const View<const Real*>& matrix,
               const View<Real*>& grids, Func func) {
  const Kokkos::Profiling::ScopedRegion region("tercet::grid::collocate");
  const Operator op = operator_of(func);
  require_size("matrix", matrix, plan.summary.matrix_size);
  require_size("grids", grids, plan.summary.grid_size);
  require_disjoint("grids", grids, "matrix", matrix);

  matrix_to_polynomials(exec, plan, op, matrix.data());
  collocate_boxes<Real>(exec, plan, op.raise);
  for (const LevelRecord& level : plan.summary.level_records) {
    for_each_warp("tercet::grid::collocate::fold", exec,
                  Index{level.local_points[1]} * level.local_points[2],
                  Fold<Real>{{}, level, workspace<Real>(plan.stage), grids.data()});
  }
  sum_over_ranks(exec, plan.ranks, grids);
}

} // namespace detail

void collocate(const ExecutionSpace& exec, Plan& plan, const View<const double*>& matrix,
               const View<double*>& grids, Func func) {
  detail::collocate<double>(exec, detail::data_of(plan), matrix, grids, func);
}

void collocate(const ExecutionSpace& exec, Plan& plan, const View<const float*>& matrix,
               const View<float*>& grids, Func func) {
  detail::collocate<float>(exec, detail::data_of(plan), matrix, grids, func);
}

} // namespace tercet::grid
