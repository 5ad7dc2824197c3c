#pragma once

#include <tercet/core/ranks.hpp>
#include <tercet/core/types.hpp>
#include <tercet/grid/system.hpp>
#include <tercet/grid/task.hpp>

#include <memory>
#include <span>
#include <vector>

namespace tercet::grid {

class Plan;

namespace detail {
struct PlanData;
PlanData& data_of(const Plan& plan);
} // namespace detail

/// A task list, sorted for the kernels, with all the memory that they need. It serves one
/// execution space instance at a time, and must be destroyed before Kokkos is finalised.
class Plan {
public:
  /// Copies what it needs of the list.
  Plan(const ExecutionSpace& exec, const TaskList& list);

  /// Collective, for the same list on all ranks, which share its tasks by estimated cost. `update`,
  /// `collocate` and `integrate` are then collective and wait: each rank gives the whole input, and
  /// receives the whole result.
  Plan(const ExecutionSpace& exec, const Ranks& ranks, const TaskList& list);

  /// The plan of find_tasks(system, resolution).
  Plan(const ExecutionSpace& exec, const System& system, const Resolution& resolution);

  Plan(Plan&& other) noexcept;            ///< Leaves `other` fit only to be assigned or updated.
  Plan& operator=(Plan&& other) noexcept; ///< Leaves `other` fit only to be assigned or updated.
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  /// Replaces the list, as after the atoms have moved, and keeps all memory that is large enough.
  /// If the list is refused, the plan stays as it was.
  void update(const ExecutionSpace& exec, const TaskList& list);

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
  friend detail::PlanData& detail::data_of(const Plan& plan);
  std::unique_ptr<detail::PlanData> data_;
};

/// Copies the plan's blocks out of a square matrix over all basis functions, whose entry (m, n) is
/// at m + order * n. Only blocks on and above the diagonal are read.
std::vector<double> pack_matrix(const Plan& plan, std::span<const double> dense);

/// The symmetric square matrix that has these blocks; blocks of one pair of atoms are added.
std::vector<double> unpack_matrix(const Plan& plan, std::span<const double> blocks);

} // namespace tercet::grid
