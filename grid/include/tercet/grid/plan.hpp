// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/ranks.hpp>
#include <tercet/core/types.hpp>
#include <tercet/grid/system.hpp>
#include <tercet/grid/task.hpp>

#include <memory>
#include <span>
#include <vector>

namespace tercet::grid {

namespace detail {
struct PlanData;
} // namespace detail

/// How ranks share the work of a plan. Either way, each rank gives whole grids and receives them,
/// and receives the whole gradient and virial.
enum class Sharing {
  /// All ranks give the same list and the whole matrix, and `integrate` sums it over them.
  by_cost,
  /// Each rank gives the same atoms and levels, but blocks and tasks of its own. Its matrices hold
  /// only those blocks, and are never sent.
  own_blocks
};

/// One rank's list for Sharing::own_blocks: about an equal share of the work, in whole blocks. The
/// blocks keep their numbers; the others have no tasks, and take no room in its matrices.
/// @param list The same on all ranks.
/// @throws Error if a task names an atom, a kind or a block that the list lacks.
TaskList own_blocks(const Ranks& ranks, const TaskList& list);

/// A task list, sorted for the kernels, with all the memory that they need. It must be destroyed
/// before Kokkos is finalised. types.hpp has the rules of all plans.
class Plan {
public:
  /// Copies what it needs of the list, and fences `exec`.
  /// @throws Error that names the first entry of the list that is out of range or not finite.
  Plan(const ExecutionSpace& exec, const TaskList& list);

  /// Collective. `update`, `collocate` and `integrate` are then collective too, and fence `exec`.
  Plan(const ExecutionSpace& exec, const Ranks& ranks, const TaskList& list,
       Sharing sharing = Sharing::by_cost);

  /// The plan of find_tasks(system, resolution).
  Plan(const ExecutionSpace& exec, const System& system, const Resolution& resolution);

  /// Replaces the list, as after the atoms have moved, and keeps all memory that is large enough.
  /// Copies of the plan see the new list too. Fences `exec`.
  /// @throws Error as the constructor does. The plan then stays as it was.
  void update(const ExecutionSpace& exec, const TaskList& list);

  /// The processes that share the tasks.
  [[nodiscard]] const Ranks& ranks() const;

  /// The length of a matrix.
  [[nodiscard]] Index matrix_size() const;

  /// The length of a View that holds all levels, one after the other.
  [[nodiscard]] Index grid_size() const;

  /// Where a level starts in that View.
  [[nodiscard]] Index level_offset(int level) const;

  /// The grids.
  [[nodiscard]] const std::vector<Level>& levels() const;

  /// The layout of a matrix.
  [[nodiscard]] const std::vector<Block>& blocks() const;

  /// The number of atoms.
  [[nodiscard]] int atom_count() const;

  /// The number of tasks that touch a grid, on all ranks.
  [[nodiscard]] Index task_count() const;

  /// The bytes of tables and workspace in the execution space's memory.
  [[nodiscard]] Index bytes() const;

private:
  friend tercet::detail::Access;
  std::shared_ptr<detail::PlanData> state_;
};

/// Copies the plan's blocks out of a square matrix over all basis functions, whose entry (m, n) is
/// at m + order * n. Only blocks on and above the diagonal are read.
/// @throws Error unless `dense` has order^2 entries.
std::vector<double> pack_matrix(const Plan& plan, std::span<const double> dense);

/// The symmetric square matrix that has these blocks; blocks of one pair of atoms are added.
/// @throws Error unless `blocks` has plan.matrix_size() entries.
std::vector<double> unpack_matrix(const Plan& plan, std::span<const double> blocks);

} // namespace tercet::grid
