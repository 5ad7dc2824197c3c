#pragma once

#include <tercet/md_sched/patch_grid.hpp>

#include <memory>

namespace tercet::md_sched {

namespace detail {
struct BinningState;
} // namespace detail

/// The workspace of bin_atoms, for any grid. It serves one call at a time.
class BinningPlan {
public:
  /// Makes room for up to `atom_capacity` atoms.
  BinningPlan(const ExecutionSpace& exec, Index atom_capacity);
  /// Takes over the other plan's workspace.
  BinningPlan(BinningPlan&& other) noexcept;
  /// Takes over the other plan's workspace.
  BinningPlan& operator=(BinningPlan&& other) noexcept;
  ~BinningPlan();

private:
  friend void bin_atoms(const ExecutionSpace& exec, BinningPlan& plan, const PatchGrid& grid,
                        const Positions& positions, const View<int*>& atoms,
                        const View<Index*>& first);

  std::unique_ptr<detail::BinningState> state_;
};

/// Groups the atoms by patch: patch `pid` holds atoms(first(pid)) to atoms(first(pid + 1) - 1), in
/// ascending order. `atoms` has an entry per atom, and `first` one more than there are patches.
/// Allocates nothing, and waits for `exec`. A coordinate that is not finite is an Error that names
/// the atom and leaves the outputs untouched.
void bin_atoms(const ExecutionSpace& exec, BinningPlan& plan, const PatchGrid& grid,
               const Positions& positions, const View<int*>& atoms, const View<Index*>& first);

} // namespace tercet::md_sched
