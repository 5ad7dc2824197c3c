// SPDX-License-Identifier: BSD-3-Clause

#include "matrix/matrix_side.hpp"

#include "matrix/matrix_kernels.hpp"
#include "matrix/pair_launch.hpp"

namespace tercet::grid::detail {
namespace {

/// for_each_warp, but a CPU runs a brief step on the calling thread.
template <class Kernel>
void run_step(const char* label, const ExecutionSpace& exec, const Summary& summary, Index count,
              const Kernel& kernel) {
  if constexpr (!Processor::has_warps) {
    if (is_brief(summary)) {
      typename Kernel::Scratch scratch;
      for (Index item = 0; item < count; ++item) {
        kernel(item, scratch);
      }
      return;
    }
  }
  for_each_warp(label, exec, count, kernel);
}

void sum_derivatives(const ExecutionSpace& exec, const PlanData& plan, double* of_tasks,
                     const Derivatives& out) {
  const auto atoms = static_cast<Index>(plan.summary.functions_per_atom.size());
  const auto blocks = static_cast<Index>(plan.summary.blocks.size());
  const DerivativeSums sums{{},
                            plan.tables.blocks.data(),
                            plan.tables.atom_starts.data(),
                            plan.tables.atom_blocks.data(),
                            static_cast<int>(atoms),
                            of_tasks,
                            of_tasks + plan.summary.tasks * derivative_count,
                            out.gradient.data(),
                            out.virial.data()};
  run_step("tercet::grid::integrate::sum_blocks", exec, plan.summary, blocks, SumByBlock{sums});
  run_step("tercet::grid::integrate::sum_atoms", exec, plan.summary, atoms, SumByAtom{sums});
  run_step("tercet::grid::integrate::sum_virial", exec, plan.summary, out.virial.empty() ? 0 : 1,
           SumVirial{sums});
}

template <class F>
void for_each_piece(const Summary& summary, const Transfers* transfers, const F& f) {
  if (transfers == nullptr) {
    return f(summary.whole_matrix());
  }
  std::ranges::for_each(summary.pieces, f);
}

/// GPU: how many lanes share the tasks of one entry. More than one help where blocks are few.
int lanes_per_entry(const Summary& summary) {
  constexpr Index enough_threads = 1 << 19;
  const Index per_block = summary.tasks / std::max<Index>(1, std::ssize(summary.blocks));
  int lanes = 1;
  while (lanes < warp_width && 8 * lanes < per_block &&
         lanes * summary.matrix_size < enough_threads) {
    lanes *= 2;
  }
  return lanes;
}

} // namespace

template <class Real>
void matrix_to_polynomials(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                           const Real* matrix, Transfers* transfers) {
  const MatrixToPolynomials<Real> kernel{PairTables(plan.tables), op,
                                         plan.summary.polynomials(op.raise), matrix,
                                         workspace<Real>(plan.polynomials)};
  for_each_piece(plan.summary, transfers, [&](const MatrixPiece& piece) {
    if (transfers != nullptr) {
      transfers->fetch_matrix(piece.first_entry, piece.end_entry);
    }
    for_each_pair("tercet::grid::collocate::polynomials", exec, plan, piece,
                  kernel.scratch_size(plan.summary.largest_l), kernel);
  });
}

template <class Real>
void moments_to_matrix(const ExecutionSpace& exec, const PlanData& plan, const Operator& op,
                       const PolynomialLayout& layout, const Real* density, Real* matrix,
                       const Derivatives* derivatives, Transfers* transfers) {
  const Summary& summary = plan.summary;
  const PairTables tables(plan.tables);
  double* pair_matrices = plan.boxes.data();
  double* task_derivatives = pair_matrices + summary.cartesian_size;
  const MomentsToPairs<Real> kernel{tables,
                                    op,
                                    layout,
                                    workspace<Real>(plan.polynomials),
                                    pair_matrices,
                                    derivatives != nullptr ? density : nullptr,
                                    derivatives != nullptr && !derivatives->virial.empty(),
                                    task_derivatives};
  if (summary.has_gaps) {
    run_step("tercet::grid::integrate::clear", exec, summary,
             ceil_div<Index>(summary.matrix_size, Clear<Real>::run),
             Clear<Real>{{}, matrix, summary.matrix_size});
  }
  if (transfers != nullptr && derivatives != nullptr) {
    transfers->fetch_matrix(0, summary.matrix_size); // The grid side is still running.
  }
  const int lanes = lanes_per_entry(summary);
  // One large block among many small ones must not make a launch of idle warps.
  const auto most_warps = static_cast<int>((1 << 24) / (summary.blocks.size() + 1) + 1);
  const int warps_per_block =
      Processor::has_warps
          ? std::clamp(ceil_div(summary.largest_block, warp_width / lanes), 1, most_warps)
          : 1;
  for_each_piece(summary, transfers, [&](const MatrixPiece& piece) {
    for_each_pair("tercet::grid::integrate::pairs", exec, plan, piece,
                  kernel.scratch_size(summary.largest_l), kernel);
    run_step("tercet::grid::integrate::contract", exec, plan.summary,
             Index{piece.end_block - piece.first_block} * warps_per_block,
             PairsToMatrix<Real>{
                 {}, tables, pair_matrices, matrix, piece.first_block, warps_per_block, lanes});
    if (transfers != nullptr) {
      transfers->send_matrix(piece.first_entry, piece.end_entry);
    }
  });
  if (derivatives != nullptr) {
    sum_derivatives(exec, plan, task_derivatives, *derivatives);
  }
}

template void matrix_to_polynomials(const ExecutionSpace&, const PlanData&, const Operator&,
                                    const double*, Transfers*);
template void matrix_to_polynomials(const ExecutionSpace&, const PlanData&, const Operator&,
                                    const float*, Transfers*);
template void moments_to_matrix(const ExecutionSpace&, const PlanData&, const Operator&,
                                const PolynomialLayout&, const double*, double*, const Derivatives*,
                                Transfers*);
template void moments_to_matrix(const ExecutionSpace&, const PlanData&, const Operator&,
                                const PolynomialLayout&, const float*, float*, const Derivatives*,
                                Transfers*);

} // namespace tercet::grid::detail
