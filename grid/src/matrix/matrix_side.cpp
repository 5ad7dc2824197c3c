#include "matrix/matrix_side.hpp"

#include "matrix/matrix_kernels.hpp"
#include "matrix/pair_launch.hpp"

namespace tercet::grid::detail {
namespace {

void sum_derivatives(const ExecutionSpace& exec, const PlanData& plan, double* of_tasks,
                     const Derivatives& out) {
  using Sum = SumDerivatives;
  const auto atoms = static_cast<Index>(plan.summary.functions_per_atom.size());
  const auto blocks = static_cast<Index>(plan.summary.blocks.size());
  const Sum sum{plan.tables.blocks.data(),
                plan.tables.atom_starts.data(),
                plan.tables.atom_blocks.data(),
                static_cast<int>(atoms),
                of_tasks,
                of_tasks + plan.summary.tasks * derivative_count,
                out.gradient.data(),
                out.virial.data()};
  Kokkos::parallel_for("tercet::grid::integrate::sum_blocks",
                       RangePolicy<Sum::ByBlock>(exec, 0, blocks * derivative_count), sum);
  Kokkos::parallel_for("tercet::grid::integrate::sum_atoms",
                       RangePolicy<Sum::ByAtom>(exec, 0, atoms * Sum::per_atom), sum);
  Kokkos::parallel_for("tercet::grid::integrate::sum_virial",
                       RangePolicy<Sum::Virial>(exec, 0, static_cast<Index>(out.virial.size())),
                       sum);
}

} // namespace

template <class Real>
void matrix_to_polynomials(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                           const Real* matrix) {
  const MatrixToPolynomials<Real> kernel{PairTables(plan.tables), op,
                                         plan.summary.polynomials(op.raise), matrix,
                                         workspace<Real>(plan.polynomials)};
  for_each_pair("tercet::grid::collocate::polynomials", exec, plan,
                kernel.scratch_size(plan.summary.largest_l), kernel);
}

template <class Real>
void moments_to_matrix(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                       int extra, const Real* density, Real* matrix,
                       const Derivatives* derivatives) {
  const Summary& summary = plan.summary;
  const PairTables tables(plan.tables);
  double* pair_matrices = plan.stage.data();
  double* task_derivatives = pair_matrices + summary.cartesian_size;
  const MomentsToPairs<Real> kernel{tables,
                                    op,
                                    summary.polynomials(extra),
                                    workspace<Real>(plan.polynomials),
                                    pair_matrices,
                                    derivatives != nullptr ? density : nullptr,
                                    derivatives != nullptr && !derivatives->virial.empty(),
                                    task_derivatives};
  for_each_pair("tercet::grid::integrate::pairs", exec, plan,
                kernel.scratch_size(summary.largest_l), kernel);

  Kokkos::parallel_for("tercet::grid::integrate::clear",
                       RangePolicy<>(exec, 0, summary.matrix_size), Clear<Real>{matrix});
  const int items_per_block =
      Processor::has_warps ? std::max(1, ceil_div(summary.largest_block, warp_width)) * warp_width
                           : 1;
  using Schedule =
      Kokkos::Schedule<std::conditional_t<Processor::has_warps, Kokkos::Static, Kokkos::Dynamic>>;
  Kokkos::parallel_for(
      "tercet::grid::integrate::contract",
      RangePolicy<Schedule>(exec, 0, static_cast<Index>(summary.blocks.size()) * items_per_block),
      PairsToMatrix<Real>{tables, pair_matrices, matrix, items_per_block});
  if (derivatives != nullptr) {
    sum_derivatives(exec, plan, task_derivatives, *derivatives);
  }
}

template void matrix_to_polynomials(const ExecutionSpace&, const PlanData&, const Operator&,
                                    const double*);
template void matrix_to_polynomials(const ExecutionSpace&, const PlanData&, const Operator&,
                                    const float*);
template void moments_to_matrix(const ExecutionSpace&, const PlanData&, const Operator&, int,
                                const double*, double*, const Derivatives*);
template void moments_to_matrix(const ExecutionSpace&, const PlanData&, const Operator&, int,
                                const float*, float*, const Derivatives*);

} // namespace tercet::grid::detail
