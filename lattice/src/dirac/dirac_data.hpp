// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/dirac.hpp>

#include "dirac/site_table.hpp"
#include "distributed/extended_halo.hpp"
#include "distributed/halo.hpp"
#include "field/field_list.hpp"
#include <tercet/core/detail/workspace_lock.hpp>

namespace tercet::lattice::detail {

/// In the DeGrand-Rossi basis A is two Hermitian 6x6 blocks, for spins 0, 1 and 2, 3. Each has its
/// six diagonal elements, and then those below them row by row.
inline constexpr int clover_block_reals = 36;

/// Where the real part of an element below the diagonal is.
KOKKOS_FORCEINLINE_FUNCTION constexpr int clover_place(int row, int column) {
  return 6 + row * (row - 1) + 2 * column;
}

struct DiracData {
  Partition partition;
  DiracParameters parameters;
  Precision precision;
  LinkForm form;
  /// For each parity, [x, y, z, t][ahead, behind][row][column]: the matrix that brings that
  /// neighbour to the site, times its hop, phase and boundary sign.
  SiteTable links[2];
  SiteTable clover[2];   // A - diagonal, for each parity; empty for Wilson's operator
  SiteTable odd_inverse; // A^-1 - 1 / diagonal
  Field odd_workspace;
  mutable std::optional<Halo> halo{}; // with several ranks
  /// Guards `odd_workspace` and the halo's buffers.
  std::unique_ptr<WorkspaceMutex> mutex = std::make_unique<WorkspaceMutex>();

  /// Multiplies the links that leave this rank's block: side 2 mu ahead, and 2 mu + 1 behind.
  int boundary(int side) const {
    const int mu = side / 2;
    const int start = partition.origin()[mu];
    const int end = start + Torus{partition.local()}.extent(mu);
    const bool at_edge = side % 2 == 0 ? end == Torus{partition.whole()}.extent(mu) : start == 0;
    return at_edge ? parameters.boundary[mu] : 1;
  }

  /// The factor of the links that lead ahead along mu.
  Kokkos::complex<double> link_factor(int mu) const {
    return Kokkos::polar(1.0, Kokkos::numbers::pi * parameters.link_phase_over_pi[mu]) *
           (mu < 3 ? parameters.spatial_hop : parameters.temporal_hop);
  }
};

/// `apply_even_odd` for lists that suit the operator.
void apply_even_odd(const ExecutionSpace& exec, const DiracOperator& op, const SourceList& in,
                    const SourceList& out, const SourceList& odd_workspace,
                    Dagger dagger = Dagger::no);

/// Fills in `clover` and `odd_inverse`.
void make_clover_tables(const ExecutionSpace& exec, const PaddedLinks& gauge, DiracData& data);

} // namespace tercet::lattice::detail
