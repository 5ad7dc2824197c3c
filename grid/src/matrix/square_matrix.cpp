// SPDX-License-Identifier: BSD-3-Clause

// Between a plan's blocks and the square matrix over all basis functions.

#include <tercet/grid/square_matrix.hpp>

#include "plan/plan_data.hpp"

#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/launch.hpp>

#include <numeric>

namespace tercet::grid {
namespace detail {
namespace {

/// Calls f(entry of a packed matrix, row, column) with the indices in the square matrix.
template <class F>
void for_each_entry(const Summary& summary, const F& f) {
  std::vector<Index> first(1, 0);
  for (const int count : summary.functions_per_atom) {
    first.push_back(first.back() + count);
  }
  for (const Block& block : summary.blocks) {
    for (Index n = 0; n < block.columns; ++n) {
      for (Index m = 0; m < block.rows; ++m) {
        f(block, block.offset + m + block.rows * n, first[block.row_atom] + m,
          first[block.column_atom] + n);
      }
    }
  }
}

Index order_of(const Summary& summary) {
  return std::accumulate(summary.functions_per_atom.begin(), summary.functions_per_atom.end(),
                         Index{0});
}

template <class Dense, class Blocks>
void check_matrices(const Summary& summary, const Dense& dense, const Blocks& blocks) {
  const Index order = order_of(summary);
  require(dense.extent(0) == order && dense.extent(1) == order, "dense: expected ", order, " x ",
          order, " elements, got ", dense.extent(0), " x ", dense.extent(1));
  require_size("blocks", blocks, summary.matrix_size);
  require_disjoint("dense", dense, "blocks", blocks);
}

/// A team fills one block.
template <class Real>
struct PackBlock {
  View<const BlockRecord*> records;
  AnyView<const Real**> dense;
  AnyView<Real*> blocks;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const BlockRecord block = records(team.league_rank());
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, block.rows * block.columns), [&](int entry) {
      const int row = block.first_row + entry % block.rows;
      const int column = block.first_column + entry / block.rows;
      blocks(block.offset + entry) = (dense(row, column) + dense(column, row)) / 2;
    });
  }
};

/// A team adds the blocks of one atom to that atom's rows. Blocks of the same pair of atoms give an
/// entry to the same thread, so no two threads meet.
template <class Real>
struct UnpackRows {
  View<const BlockRecord*> records;
  View<const int*> atom_starts, atom_blocks;
  AnyView<const Real*> blocks;
  AnyView<Real**> dense;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int atom = team.league_rank();
    for (int side = atom_starts(atom); side < atom_starts(atom + 1); ++side) {
      const BlockRecord block = records(atom_blocks(side) / 2);
      const bool transposed = atom_blocks(side) % 2 == 1;
      if (transposed && block.first_row == block.first_column) {
        continue; // An atom lists its own block for both sides.
      }
      Kokkos::parallel_for(
          Kokkos::TeamThreadRange(team, block.rows * block.columns), [&](int entry) {
            const int row = block.first_row + entry % block.rows;
            const int column = block.first_column + entry / block.rows;
            (transposed ? dense(column, row) : dense(row, column)) += blocks(block.offset + entry);
          });
    }
  }
};

} // namespace

template <class Real>
void run_pack(const ExecutionSpace& exec, const Plan& handle, const AnyView<const Real**>& dense,
              const AnyView<Real*>& blocks) {
  PlanData& plan = state_of(handle);
  const WorkspaceLock lock(exec, plan.mutex);
  check_matrices(plan.summary, dense, blocks);
  if (plan.summary.has_gaps) {
    Kokkos::parallel_for(
        "tercet::grid::pack_matrix::clear", RangePolicy<>(exec, 0, blocks.size()),
        KOKKOS_LAMBDA(Index entry) { blocks(entry) = 0; });
  }
  Kokkos::parallel_for(
      "tercet::grid::pack_matrix",
      TeamPolicy<>(exec, static_cast<int>(plan.summary.blocks.size()), Kokkos::AUTO),
      PackBlock<Real>{plan.tables.blocks, dense, blocks});
}

template <class Real>
void run_unpack(const ExecutionSpace& exec, const Plan& handle, const AnyView<const Real*>& blocks,
                const AnyView<Real**>& dense) {
  PlanData& plan = state_of(handle);
  const WorkspaceLock lock(exec, plan.mutex);
  check_matrices(plan.summary, dense, blocks);
  const Index order = dense.extent(0);
  Kokkos::parallel_for(
      "tercet::grid::unpack_matrix::clear", RangePolicy<>(exec, 0, dense.size()),
      KOKKOS_LAMBDA(Index entry) { dense(entry / order, entry % order) = 0; });
  Kokkos::parallel_for("tercet::grid::unpack_matrix",
                       TeamPolicy<>(exec, handle.atom_count(), Kokkos::AUTO),
                       UnpackRows<Real>{plan.tables.blocks, plan.tables.atom_starts,
                                        plan.tables.atom_blocks, blocks, dense});
}

template void run_pack(const ExecutionSpace&, const Plan&, const AnyView<const float**>&,
                       const AnyView<float*>&);
template void run_pack(const ExecutionSpace&, const Plan&, const AnyView<const double**>&,
                       const AnyView<double*>&);
template void run_unpack(const ExecutionSpace&, const Plan&, const AnyView<const float*>&,
                         const AnyView<float**>&);
template void run_unpack(const ExecutionSpace&, const Plan&, const AnyView<const double*>&,
                         const AnyView<double**>&);

} // namespace detail

std::vector<double> pack_matrix(const Plan& plan, std::span<const double> dense) {
  const detail::Summary& summary = detail::state_of(plan).summary;
  const Index order = detail::order_of(summary);
  detail::require_size("dense", dense, order * order);
  std::vector<double> blocks(summary.matrix_size);
  detail::for_each_entry(summary, [&](const Block&, Index entry, Index row, Index column) {
    blocks[entry] = dense[row + order * column];
  });
  return blocks;
}

std::vector<double> unpack_matrix(const Plan& plan, std::span<const double> blocks) {
  const detail::Summary& summary = detail::state_of(plan).summary;
  const Index order = detail::order_of(summary);
  detail::require_size("blocks", blocks, summary.matrix_size);
  std::vector<double> dense(order * order);
  detail::for_each_entry(summary, [&](const Block& block, Index entry, Index row, Index column) {
    dense[row + order * column] += blocks[entry];
    if (block.row_atom != block.column_atom) {
      dense[column + order * row] += blocks[entry];
    }
  });
  return dense;
}

} // namespace tercet::grid
