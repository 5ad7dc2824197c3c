// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/patch_grid.hpp>

#include <memory>
#include <vector>

namespace tercet::md_sched {

namespace detail {
struct BinningState;
} // namespace detail

/// The workspace of bin_atoms, for any grid. types.hpp has the rules of all plans.
class BinningPlan {
public:
  /// Makes room for up to `atom_capacity` atoms.
  /// @throws Error unless that is 0 to 2^31 - 1.
  BinningPlan(const ExecutionSpace& exec, Index atom_capacity);

private:
  friend detail::Access;
  std::shared_ptr<detail::BinningState> state_;
};

/// Groups the atoms by patch: patch `pid` holds atoms(first(pid)) to atoms(first(pid + 1) - 1), in
/// ascending order. Allocates nothing, and fences `exec`.
/// @param atoms Receives an entry for each atom.
/// @param first Receives one entry more than there are patches.
/// @throws Error for a wrong size, for Views that overlap, or for a coordinate that is not finite.
void bin_atoms(const ExecutionSpace& exec, const BinningPlan& plan, const PatchGrid& grid,
               const AnyPositions& positions, const AnyView<int*>& atoms,
               const AnyView<Index*>& first);

/// The number of atoms in each patch, as place_patches takes them. Allocates, and fences `exec`.
/// @throws Error for a coordinate that is not finite.
std::vector<Index> count_atoms(const ExecutionSpace& exec, const PatchGrid& grid,
                               const AnyPositions& positions);

} // namespace tercet::md_sched
