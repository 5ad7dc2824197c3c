// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/ranks.hpp>
#include <tercet/md_sched/patch_grid.hpp>

#include <vector>

namespace tercet::md_sched {

/// A system that every rank knows, cut into patches that each have a home rank. A rank owns the
/// atoms of its home patches. A SplitList is made from it.
class Partition {
public:
  /// Chooses at least one patch for each rank, and places them as place_patches does. Allocates,
  /// and fences `exec`.
  /// @param positions Those of all atoms. Like the box and the options, the same on all ranks.
  /// @throws Error as make_patch_grid and bin_atoms do.
  Partition(const ExecutionSpace& exec, Ranks ranks, const Box& box, const AnyPositions& positions,
            PatchOptions options);

  /// The processes.
  [[nodiscard]] const Ranks& ranks() const { return ranks_; }

  /// The patches of the whole system.
  [[nodiscard]] const PatchGrid& grid() const { return grid_; }

  /// The rank of each pid.
  [[nodiscard]] const std::vector<int>& home_ranks() const { return home_ranks_; }

  /// The numbers of this rank's atoms in the whole system.
  [[nodiscard]] const std::vector<int>& own_atoms() const { return own_atoms_; }

  /// Copies the positions of the own atoms out of those of all. Allocates, and fences `exec`.
  /// @throws Error for a wrong size.
  [[nodiscard]] View<double* [3]> own_positions(const ExecutionSpace& exec,
                                                const AnyPositions& positions) const;

  /// Collective. The forces on all atoms, in host memory and indexed [atom][xyz]. Fences `exec`.
  /// @param forces A View of doubles or floats indexed (own atom, xyz).
  /// @throws Error for a wrong size.
  template <class Forces>
  [[nodiscard]] auto gather(const ExecutionSpace& exec, const Forces& forces) const {
    return gather_as<detail::RealIn<Forces>>(exec, forces);
  }

private:
  template <class Real>
  std::vector<Real> gather_as(const ExecutionSpace& exec,
                              const AnyView<const Real* [3]>& forces) const;

  Ranks ranks_;
  PatchGrid grid_;
  Index atom_count_;
  std::vector<int> home_ranks_;
  std::vector<int> own_atoms_;
};

} // namespace tercet::md_sched
