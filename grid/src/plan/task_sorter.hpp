// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The part of building a plan whose cost grows with the tasks. It runs in the execution space.

#include "plan/mirrored.hpp"
#include "plan/tables.hpp"

#include <tercet/core/detail/radix_sort.hpp>

#include <memory>
#include <optional>

namespace tercet::grid::detail {

/// A CPU takes the tasks of a bin by radius, so that each finds the points of the last in its
/// cache.
inline constexpr int radius_bits = tuned({.gpu = 0, .cpu = 4});

/// A class of tasks, and their la.
struct ShellPairing {
  static constexpr int per_shape = max_angular_momentum + 1;
  static constexpr int per_degree = 2 * per_shape;
  static constexpr int count = (max_product_degree + 1) * per_degree;

  int degree;
  bool stepped;
  int la;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int number() const {
    return degree * per_degree + (stepped ? per_shape : 0) + la;
  }
};

/// Its calls come in this order, for one list. Only `file` writes to a plan's tables. Each group_by
/// is stable, skips tasks that touch no point, and returns where each group starts, and the end.
class TaskSorter {
public:
  /// Checks the tasks, and places them on their levels. `tables` must hold the shells. The sort
  /// works in `borrowed`, which it may enlarge, and which must stay untouched until `file` is done.
  void place(const ExecutionSpace& exec, const TaskList& list, const HostTables& tables,
             View<double*>& borrowed);

  /// The bounds of each level's tasks.
  [[nodiscard]] const std::vector<Placer>& placers() const { return placers_.values; }

  /// The row atom and the column atom of a block, if it has a task.
  [[nodiscard]] std::optional<std::pair<int, int>> atoms_of(std::size_t block) const;

  /// Also gives the tasks their slots.
  std::vector<int> group_by_pairing(const ExecutionSpace& exec);

  std::vector<int> group_by_block(const ExecutionSpace& exec);

  /// On a GPU, it also orders each bin by radius and position, and fills the probes.
  std::vector<int> group_by_bin(const ExecutionSpace& exec, const std::vector<LevelRecord>& levels,
                                const Classes& classes, int bins);

  /// The Gaussians in the order of the list, in the execution space's memory.
  [[nodiscard]] const Gaussian* placed() const { return placed_; }

  // What group_by_bin leaves. The probes are in the order of the bins.
  [[nodiscard]] const Mirrored<Probe>& probes() const { return probes_; }
  [[nodiscard]] const LevelRecord* levels() const { return levels_.view.data(); }
  [[nodiscard]] const int* bin_starts() const { return starts_.view.data(); }

  /// Fills gaussians and pairs, which have room for the `count` tasks that touch a point.
  void file(const ExecutionSpace& exec, Index count, const DeviceTables& tables) const;

  [[nodiscard]] Index bytes() const;

  struct Kernels;

  /// An atom's position, and its kind's shell sets.
  struct Site {
    Vec3 position;
    Interval sets;
  };

  /// The first task with a fault.
  struct Verdict {
    int task = max_tasks;
    Fault fault;
  };

private:
  void send_all_but_tasks(const ExecutionSpace& exec, const TaskList& list,
                          const HostTables& tables);
  [[nodiscard]] Kernels kernels() const;

  /// Sorts by a key up to `groups`. Ties keep the order of `previous`, or that of the list.
  template <class Key>
  void sort(const ExecutionSpace& exec, int groups, const int* previous, const View<int*>& order);

  std::vector<int> find_starts(const ExecutionSpace& exec, int groups, int low_bits = 0);

  Index count_ = 0;
  const Task* tasks_ = nullptr; ///< The list's own on a CPU, else a copy.
  Gaussian* placed_ = nullptr;
  View<int*> by_block_, by_bin_;
  std::unique_ptr<RadixSorter<unsigned>> sorter_;
  Mirrored<Site> sites_;
  Mirrored<Interval> sets_;
  Mirrored<ShellRecord> shells_;
  Mirrored<Placer> placers_;
  Mirrored<Extremes<Index>> block_atoms_; ///< Of row * 2^32 + column.
  Mirrored<Verdict> verdict_;
  Mirrored<LevelRecord> levels_;
  Mirrored<int> starts_;
  Mirrored<Probe> probes_;
  Classes classes_;
};

} // namespace tercet::grid::detail
