#pragma once

// The part of building a plan whose cost grows with the tasks. It runs in the execution space.

#include "plan/tables.hpp"

#include <tercet/core/detail/radix_sort.hpp>

#include <memory>
#include <optional>

namespace tercet::grid::detail {

/// Replaces a View that is too short. One that grows gets room to grow a little more.
template <class T>
void reserve(const ExecutionSpace& exec, const std::string& name, Index size, View<T*>& view) {
  if (static_cast<Index>(view.size()) < size) {
    view = allocate<T*>(exec, "tercet::grid::plan::" + name, size + size / 32);
  }
}

/// Starts to copy values into the front of a View that has room for them.
template <class T>
void upload(const ExecutionSpace& exec, const std::vector<T>& values, const View<T*>& view) {
  Kokkos::deep_copy(exec, View<T*>(view.data(), values.size()),
                    HostSpan<const T>(values.data(), values.size()));
}

template <class... T>
Index bytes_of(const View<T*>&... views) {
  return static_cast<Index>((... + (views.size() * sizeof(T))));
}

/// Tasks of one class have the same degree, shape and la.
struct TaskClass {
  static constexpr int per_shape = max_angular_momentum + 1;
  static constexpr int per_degree = 2 * per_shape;
  static constexpr int count = (max_product_degree + 1) * per_degree;

  int degree;
  bool stepped;
  int la;

  static TaskClass of(int number) {
    return {number / per_degree, number % per_degree >= per_shape, number % per_shape};
  }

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
  std::vector<int> group_by_class(const ExecutionSpace& exec);

  std::vector<int> group_by_block(const ExecutionSpace& exec);

  /// Also turns the centres into box indices.
  std::vector<int> group_by_bin(const ExecutionSpace& exec, const std::vector<LevelRecord>& levels,
                                int bins);

  /// The Gaussians in the order of the list, in the execution space's memory.
  [[nodiscard]] const Gaussian* placed() const { return placed_; }

  /// Fills gaussians, probes and pairs, which have room for the `count` tasks that touch a point.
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
  /// A small table on the host and in the execution space.
  template <class T>
  struct Mirrored {
    std::vector<T> values;
    View<T*> view;

    void send(const ExecutionSpace& exec) {
      reserve(exec, "sort", std::ssize(values), view);
      upload(exec, values, view);
    }

    void fetch(const ExecutionSpace& exec) {
      Kokkos::deep_copy(exec, HostSpan<T>(values.data(), values.size()),
                        View<T*>(view.data(), values.size()));
      exec.fence("tercet::grid::plan::fetch");
    }
  };

  void send_all_but_tasks(const ExecutionSpace& exec, const TaskList& list,
                          const HostTables& tables);
  [[nodiscard]] Kernels kernels() const;

  template <class Key>
  std::vector<int> group(const ExecutionSpace& exec, int groups, const View<int*>& order);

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
};

/// Checks the list, overwrites all host tables, and leaves the sorter ready to file the tasks.
Summary tabulate(const ExecutionSpace& exec, const TaskList& list, TaskSorter& sorter,
                 HostTables& tables, View<double*>& borrowed);

} // namespace tercet::grid::detail
