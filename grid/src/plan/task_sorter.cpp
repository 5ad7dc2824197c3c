// SPDX-License-Identifier: BSD-3-Clause

#include "plan/task_sorter.hpp"

#include <bit>

namespace tercet::grid::detail {
namespace {

constexpr Index per_row_atom = Index{1} << 32;

KOKKOS_FORCEINLINE_FUNCTION Index atom_pair(const Task& task) {
  return Kokkos::min(task.a.atom, task.b.atom) * per_row_atom +
         Kokkos::max(task.a.atom, task.b.atom);
}

[[noreturn]] void refuse(int task, const Fault& fault) {
  const std::string name = "tasks[" + std::to_string(task) + "]";
  switch (fault.kind) {
  case Fault::Kind::exponent_sum:
    fail(name, ": expected exponents with a positive, finite sum, got ", fault.got);
  case Fault::Kind::radius:
    fail(name, ".radius: expected a finite value of at least 0, got ", fault.got);
  case Fault::Kind::separation:
    fail(name, ".separation: expected finite values, got ", fault.got);
  case Fault::Kind::centre:
    fail(name, ": expected a centre within ", max_grid_coordinate,
         " grid steps of the origin, got ", fault.got);
  case Fault::Kind::reach:
    fail(name, ".radius: expected at most ", max_reach, " grid steps, got ", fault.got);
  default:
    constexpr std::array members{"a.atom",     "a.set", "a.exponent", "b.atom",     "b.set",
                                 "b.exponent", "level", "block",      "border_mask"};
    fail(name, ".", members.at(static_cast<std::size_t>(fault.kind)), ": expected an index below ",
         fault.limit, ", got ", static_cast<int>(fault.got));
  }
}

/// Names the first task whose atoms are not those of the first task of its block.
void refuse_mixed_block(const std::vector<Task>& tasks, int block) {
  const Index expected = atom_pair(*std::ranges::find(tasks, block, &Task::block));
  for (std::size_t t = 0; t < tasks.size(); ++t) {
    const Index got = atom_pair(tasks[t]);
    require(tasks[t].block != block || got == expected, "tasks[", t, "]: expected the atoms ",
            expected / per_row_atom, " and ", expected % per_row_atom,
            " of the other tasks of block ", block, ", got ", got / per_row_atom, " and ",
            got % per_row_atom);
  }
}

/// Calls kernel(Step{}, i) for each i below `count`. A host's threads would take longer to start
/// and to stop than one thread takes for a short loop.
template <class Step, class Kernel>
void for_each_index(const char* label, const ExecutionSpace& exec, Index count,
                    const Kernel& kernel) {
  constexpr Index short_loop = 2048;
  if constexpr (!has_device) {
    if (count <= short_loop) {
      for (Index i = 0; i < count; ++i) {
        kernel(Step{}, i);
      }
      return;
    }
  }
  Kokkos::parallel_for(label, RangePolicy<Step>(exec, 0, count), kernel);
}

} // namespace

struct TaskSorter::Kernels {
  struct Place {};
  struct ByPairing {};
  struct ByBlock {};
  struct WithinBin {};
  struct ByBin {};
  struct FindStarts {};
  struct GiveSlots {};
  struct FileProbes {};
  struct FileGaussians {};
  struct FilePairs {};
  using value_type = Index;

  const Task* tasks;
  const Site* sites;
  const Interval* sets;
  const ShellRecord* shells;
  const LevelRecord* levels;
  int count, atom_count, level_count, block_count;
  Placer* placers;
  Extremes<Index>* block_atoms;
  Verdict* verdict;
  Gaussian* placed;
  int* starts;
  Classes classes;

  // What differs between launches.
  bool explain = false; ///< Place: only one task runs, and writes its fault.
  int groups = 0;       ///< The key of the tasks that touch no point.
  int low_bits = 0;     ///< FindStarts: those of a key that only order a group.
  unsigned* keys = nullptr;
  const int* previous = nullptr;
  int* order = nullptr;
  Gaussian* gaussians = nullptr;
  Probe* probes = nullptr;
  PairRecord* pairs = nullptr;

  [[nodiscard]] KOKKOS_FUNCTION int shell_of(const Primitive& p) const {
    return sets[sites[p.atom].sets.first + p.set].first + p.exponent;
  }

  KOKKOS_FUNCTION bool exists(const Primitive& p, Fault::Kind atom, Fault::Kind set,
                              Fault::Kind exponent, Fault& fault) const {
    return fault.is_index(atom, p.atom, atom_count) &&
           fault.is_index(set, p.set, sites[p.atom].sets.size()) &&
           fault.is_index(exponent, p.exponent, sets[sites[p.atom].sets.first + p.set].size());
  }

  KOKKOS_FUNCTION bool is_sound(const Task& task, Fault& fault) const {
    using Kind = Fault::Kind;
    for (int d = 0; d < 3; ++d) {
      fault.holds(is_finite(task.separation[d]), Kind::separation, task.separation[d]);
    }
    return exists(task.a, Kind::a_atom, Kind::a_set, Kind::a_exponent, fault) &&
           exists(task.b, Kind::b_atom, Kind::b_set, Kind::b_exponent, fault) &&
           fault.is_index(Kind::level, task.level, level_count) &&
           fault.is_index(Kind::block, task.block, block_count) &&
           fault.is_index(Kind::border_mask, task.border_mask, Gaussian::border_bits + 1) &&
           fault.holds(is_finite(task.radius) && task.radius >= 0, Kind::radius, task.radius);
  }

  KOKKOS_FUNCTION void operator()(Place /*step*/, Index t) const {
    const Task& task = tasks[t];
    Gaussian& gaussian = placed[t] = {};
    gaussian.slot = Gaussian::no_slot;
    Fault fault;
    if (is_sound(task, fault)) {
      block_atoms[task.block].include(atom_pair(task), atom_pair(task));
      const ShellRecord& a = shells[shell_of(task.a)];
      const ShellRecord& b = shells[shell_of(task.b)];
      const double exponent = gaussian.exponent = a.exponent + b.exponent;
      gaussian.degree = static_cast<std::uint8_t>(a.l + b.l);
      if (fault.holds(exponent > 0 && is_finite(exponent), Fault::Kind::exponent_sum, exponent) &&
          placers[task.level].place(
              task, displaced(sites[task.a.atom].position, b.exponent / exponent, task.separation),
              gaussian, fault)) {
        gaussian.slot = 0;
      }
    }
    if (explain) {
      verdict->fault = fault;
    } else if (fault.kind != Fault::Kind::none) {
      Kokkos::atomic_min(&verdict->task, static_cast<int>(t));
    }
  }

  template <class KeyOf>
  KOKKOS_FORCEINLINE_FUNCTION void enter(Index i, const KeyOf& key_of) const {
    const int t = previous != nullptr ? previous[i] : static_cast<int>(i);
    keys[i] = placed[t].slot == Gaussian::no_slot ? groups : key_of(tasks[t], placed[t]);
    order[i] = t;
  }

  KOKKOS_FUNCTION void operator()(ByPairing /*step*/, Index t) const {
    enter(t, [&](const Task& task, const Gaussian& gaussian) {
      return ShellPairing{gaussian.degree, gaussian.stepped(), shells[shell_of(task.a)].l}.number();
    });
  }

  KOKKOS_FUNCTION void operator()(ByBlock /*step*/, Index t) const {
    enter(t, [](const Task& task, const Gaussian& /*gaussian*/) { return task.block; });
  }

  /// By radius, and then along a Morton curve. The radii rise and fall in turn from bin to bin, so
  /// that a group of tasks may span two.
  KOKKOS_FUNCTION void operator()(WithinBin /*step*/, Index t) const {
    enter(t, [&](const Task& task, const Gaussian& gaussian) {
      const LevelRecord& level = levels[task.level];
      const int reach = gaussian.reach[2];
      int key = Kokkos::min(reach, Kokkos::min(28 + reach / 8, 62));
      key = bin_of(level, 0, gaussian.centre[0] - level.origin[0]) % 2 == 0 ? key : 62 - key;
      for (int bit = level.bin_shift - 1; bit >= level.bin_shift - 3; --bit) {
        for (int d = 2; d >= 0; --d) {
          key = 2 * key + ((gaussian.centre[d] - level.origin[d] - level.bin_origin[d]) >> bit & 1);
        }
      }
      return key;
    });
  }

  KOKKOS_FUNCTION void operator()(ByBin /*step*/, Index t) const {
    enter(t, [&](const Task& task, const Gaussian& gaussian) {
      const LevelRecord& level = levels[task.level];
      int bin = Processor::has_warps ? classes.number_of(gaussian.stepped(), gaussian.degree) : 0;
      for (int d = 2; d >= 0; --d) {
        bin = bin * level.bins[d] + bin_of(level, d, gaussian.centre[d] - level.origin[d]);
      }
      return (level.first_bin + bin) << radius_bits |
             Kokkos::min<int>(gaussian.reach[2], (1 << radius_bits) - 1);
    });
  }

  KOKKOS_FUNCTION void operator()(FindStarts /*step*/, Index group) const {
    starts[group] =
        static_cast<int>(lower_bound(keys, count, static_cast<unsigned>(group) << low_bits));
  }

  KOKKOS_FUNCTION void operator()(GiveSlots /*step*/, Index i) const {
    placed[order[i]].slot =
        static_cast<int>(i) - starts[keys[i] - keys[i] % ShellPairing::per_degree];
  }

  /// The Gaussian at a place in `order`, with its centre as a box index.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Gaussian in_box(Index i) const {
    Gaussian gaussian = placed[order[i]];
    for (int d = 0; Processor::has_warps && d < 3; ++d) {
      gaussian.centre[d] -= levels[tasks[order[i]].level].origin[d];
    }
    return gaussian;
  }

  KOKKOS_FUNCTION void operator()(FileProbes /*step*/, Index i) const {
    const Gaussian g = in_box(i);
    probes[i] = {{g.centre[0], g.centre[1], g.centre[2]}, static_cast<float>(g.radius)};
  }

  KOKKOS_FUNCTION void operator()(FileGaussians /*step*/, Index i) const {
    gaussians[i] = in_box(i);
  }

  KOKKOS_FUNCTION void operator()(FilePairs /*step*/, Index i, Index& offset, bool final) const {
    const Task& task = tasks[order[i]];
    const int a = shell_of(task.a);
    const int b = shell_of(task.b);
    if (final) {
      pairs[i] = {task.separation,
                  offset,
                  a,
                  b,
                  task.block,
                  placed[order[i]].slot,
                  task.level,
                  task.a.atom > task.b.atom,
                  task.a.atom == task.b.atom};
    }
    offset += pair_size(shells[a].l, shells[b].l);
  }
};

TaskSorter::Kernels TaskSorter::kernels() const {
  return {tasks_,
          sites_.view.data(),
          sets_.view.data(),
          shells_.view.data(),
          levels_.view.data(),
          static_cast<int>(count_),
          static_cast<int>(sites_.values.size()),
          static_cast<int>(placers_.values.size()),
          static_cast<int>(block_atoms_.values.size()),
          placers_.view.data(),
          block_atoms_.view.data(),
          verdict_.view.data(),
          placed_,
          starts_.view.data(),
          classes_};
}

void TaskSorter::send_all_but_tasks(const ExecutionSpace& exec, const TaskList& list,
                                    const HostTables& tables) {
  std::vector<Interval> sets_of_kind;
  sets_.values.clear();
  int shell = 0;
  for (const Basis& basis : list.kinds) {
    const auto first_set = static_cast<int>(sets_.values.size());
    sets_of_kind.push_back({first_set, first_set + static_cast<int>(basis.size()) - 1});
    for (const ShellSet& set : basis) {
      sets_.values.push_back({shell, shell + static_cast<int>(set.exponents.size()) - 1});
      shell += sets_.values.back().size();
    }
  }
  sites_.values.clear();
  for (const Atom& atom : list.atoms) {
    sites_.values.push_back({atom.position, sets_of_kind[atom.kind]});
  }
  placers_.values.clear();
  for (const Level& level : list.levels) {
    placers_.values.emplace_back(level, list.orthorhombic);
  }
  shells_.values = tables.shells;
  block_atoms_.values.assign(list.block_offsets.size(), {});
  verdict_.values.assign(1, {});
  sets_.send(exec);
  sites_.send(exec);
  placers_.send(exec);
  shells_.send(exec);
  block_atoms_.send(exec);
  verdict_.send(exec);
}

void TaskSorter::place(const ExecutionSpace& exec, const TaskList& list, const HostTables& tables,
                       View<double*>& borrowed) {
  send_all_but_tasks(exec, list, tables);
  count_ = std::ssize(list.tasks);
  constexpr Index doubles_per_task =
      (sizeof(Gaussian) + (Processor::has_own_memory ? sizeof(Task) : 0)) / sizeof(double);
  reserve(exec, "polynomials", count_ * doubles_per_task, borrowed);
  placed_ = reinterpret_cast<Gaussian*>(borrowed.data());
  tasks_ = list.tasks.data();
  if constexpr (Processor::has_own_memory) {
    const View<Task*> copy(reinterpret_cast<Task*>(placed_ + count_), count_);
    upload(exec, list.tasks, copy);
    tasks_ = copy.data();
  }
  reserve(exec, "order", count_, by_block_);
  reserve(exec, "order", count_, by_bin_);
  if (!sorter_ || sorter_->capacity() < count_) {
    sorter_ = std::make_unique<RadixSorter<unsigned>>(exec, "tercet::grid::plan::sort",
                                                      static_cast<Index>(by_bin_.size()));
  }

  Kernels kernel = kernels();
  for_each_index<Kernels::Place>("tercet::grid::plan::place", exec, count_, kernel);
  verdict_.fetch(exec);
  if (const int task = verdict_.values[0].task; task < count_) {
    kernel.explain = true;
    Kokkos::parallel_for("tercet::grid::plan::explain",
                         RangePolicy<Kernels::Place>(exec, task, task + 1), kernel);
    verdict_.fetch(exec);
    refuse(task, verdict_.values[0].fault);
  }
  placers_.fetch(exec);
  block_atoms_.fetch(exec);
  for (int block = 0; block < kernel.block_count; ++block) {
    if (block_atoms_.values[block].lowest < block_atoms_.values[block].highest) {
      refuse_mixed_block(list.tasks, block);
    }
  }
}

std::optional<std::pair<int, int>> TaskSorter::atoms_of(std::size_t block) const {
  const Extremes<Index>& atoms = block_atoms_.values[block];
  if (atoms.empty()) {
    return std::nullopt;
  }
  return std::pair<int, int>(atoms.lowest / per_row_atom, atoms.lowest % per_row_atom);
}

template <class Key>
void TaskSorter::sort(const ExecutionSpace& exec, int groups, const int* previous,
                      const View<int*>& order) {
  Kernels kernel = kernels();
  kernel.groups = groups;
  kernel.keys = sorter_->keys().data();
  kernel.previous = previous;
  kernel.order = sorter_->values().data();
  for_each_index<Key>("tercet::grid::plan::keys", exec, count_, kernel);
  sorter_->sort(exec, count_, static_cast<int>(std::bit_width(static_cast<unsigned>(groups))));
  copy_values(exec, sorter_->values().data(), count_, order.data());
}

std::vector<int> TaskSorter::find_starts(const ExecutionSpace& exec, int groups, int low_bits) {
  starts_.resize(exec, groups + 1);
  Kernels kernel = kernels();
  kernel.keys = sorter_->keys().data();
  kernel.low_bits = low_bits;
  for_each_index<Kernels::FindStarts>("tercet::grid::plan::starts", exec, groups + 1, kernel);
  starts_.fetch(exec);
  return starts_.values;
}

std::vector<int> TaskSorter::group_by_pairing(const ExecutionSpace& exec) {
  // The order is needed only until by_bin_ gets its own.
  sort<Kernels::ByPairing>(exec, ShellPairing::count, nullptr, by_bin_);
  std::vector<int> starts = find_starts(exec, ShellPairing::count);
  Kernels kernel = kernels();
  kernel.keys = sorter_->keys().data();
  kernel.order = by_bin_.data();
  for_each_index<Kernels::GiveSlots>("tercet::grid::plan::slots", exec, starts.back(), kernel);
  return starts;
}

std::vector<int> TaskSorter::group_by_block(const ExecutionSpace& exec) {
  const auto blocks = static_cast<int>(block_atoms_.values.size());
  sort<Kernels::ByBlock>(exec, blocks, nullptr, by_block_);
  return find_starts(exec, blocks);
}

std::vector<int> TaskSorter::group_by_bin(const ExecutionSpace& exec,
                                          const std::vector<LevelRecord>& levels,
                                          const Classes& classes, int bins) {
  levels_.values = levels;
  levels_.send(exec);
  classes_ = classes;
  if constexpr (Processor::has_warps) {
    sort<Kernels::WithinBin>(exec, 63 << 9, nullptr, by_bin_);
  }
  sort<Kernels::ByBin>(exec, bins << radius_bits, Processor::has_warps ? by_bin_.data() : nullptr,
                       by_bin_);
  std::vector<int> starts = find_starts(exec, bins, radius_bits);
  if constexpr (Processor::has_warps) {
    probes_.resize(exec, starts.back());
    Kernels kernel = kernels();
    kernel.order = by_bin_.data();
    kernel.probes = probes_.view.data();
    for_each_index<Kernels::FileProbes>("tercet::grid::plan::probes", exec, starts.back(), kernel);
    probes_.fetch(exec);
  }
  return starts;
}

void TaskSorter::file(const ExecutionSpace& exec, Index count, const DeviceTables& tables) const {
  Kernels kernel = kernels();
  kernel.gaussians = tables.gaussians.data();
  kernel.pairs = tables.pairs.data();
  kernel.order = by_bin_.data();
  for_each_index<Kernels::FileGaussians>("tercet::grid::plan::gaussians", exec, count, kernel);
  kernel.order = by_block_.data();
  Kokkos::parallel_scan("tercet::grid::plan::pairs",
                        RangePolicy<Kernels::FilePairs>(exec, 0, count), kernel);
}

Index TaskSorter::bytes() const {
  return (sorter_ ? 2 * bytes_of(sorter_->keys(), sorter_->values()) : 0) +
         bytes_of(by_block_, by_bin_, sites_.view, block_atoms_.view, starts_.view, probes_.view);
}

} // namespace tercet::grid::detail
