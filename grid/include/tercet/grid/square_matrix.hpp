// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// pack_matrix and unpack_matrix for Views of doubles or floats. They only enqueue.

#include <tercet/core/any_view.hpp>
#include <tercet/grid/plan.hpp>

namespace tercet::grid {
namespace detail {

template <class Real>
void run_pack(const ExecutionSpace& exec, const Plan& handle, const AnyView<const Real**>& dense,
              const AnyView<Real*>& blocks);

template <class Real>
void run_unpack(const ExecutionSpace& exec, const Plan& handle, const AnyView<const Real*>& blocks,
                const AnyView<Real**>& dense);

} // namespace detail

/// Fills the plan's blocks with the symmetric part of a square matrix over all basis functions.
/// @param dense A View of rank 2, in any layout.
/// @param blocks Receives plan.matrix_size() values of the same type.
/// @throws Error for a wrong size, or if the two Views overlap.
template <class Dense, class Blocks>
void pack_matrix(const ExecutionSpace& exec, const Plan& plan, const Dense& dense,
                 const Blocks& blocks) {
  detail::run_pack<tercet::detail::RealIn<Blocks>>(exec, plan, dense, blocks);
}

/// Overwrites a square matrix with the symmetric one that has these blocks. Blocks of one pair of
/// atoms are added.
/// @throws Error as pack_matrix does.
template <class Blocks, class Dense>
void unpack_matrix(const ExecutionSpace& exec, const Plan& plan, const Blocks& blocks,
                   const Dense& dense) {
  detail::run_unpack<tercet::detail::RealIn<Dense>>(exec, plan, blocks, dense);
}

} // namespace tercet::grid
