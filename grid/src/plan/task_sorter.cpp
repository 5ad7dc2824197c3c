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

} // namespace

struct TaskSorter::Kernels {
  struct Place {};
  struct ByClass {};
  struct ByBlock {};
  struct ByBin {};
  struct FindStarts {};
  struct GiveSlots {};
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

  // What differs between launches.
  bool explain = false; ///< Place: only one task runs, and writes its fault.
  int groups = 0;       ///< The key of the tasks that touch no point.
  unsigned* keys = nullptr;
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
    const Task task = tasks[t];
    Gaussian gaussian{};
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
    placed[t] = gaussian;
    if (explain) {
      verdict->fault = fault;
    } else if (fault.kind != Fault::Kind::none) {
      Kokkos::atomic_min(&verdict->task, static_cast<int>(t));
    }
  }

  template <class KeyOf>
  KOKKOS_FORCEINLINE_FUNCTION void enter(Index t, const KeyOf& key_of) const {
    keys[t] = placed[t].slot == Gaussian::no_slot ? groups : key_of(tasks[t], placed[t]);
    order[t] = static_cast<int>(t);
  }

  KOKKOS_FUNCTION void operator()(ByClass /*step*/, Index t) const {
    enter(t, [&](const Task& task, const Gaussian& gaussian) {
      return TaskClass{gaussian.degree, gaussian.stepped(), shells[shell_of(task.a)].l}.number();
    });
  }

  KOKKOS_FUNCTION void operator()(ByBlock /*step*/, Index t) const {
    enter(t, [](const Task& task, const Gaussian& /*gaussian*/) { return task.block; });
  }

  KOKKOS_FUNCTION void operator()(ByBin /*step*/, Index t) const {
    enter(t, [&](const Task& task, Gaussian& gaussian) {
      const LevelRecord& level = levels[task.level];
      int bin = 0;
      for (int d = 2; d >= 0; --d) {
        gaussian.centre[d] -= level.origin[d];
        bin = bin * level.bins[d] + bin_of(level, d, gaussian.centre[d]);
      }
      return level.first_bin + bin;
    });
  }

  KOKKOS_FUNCTION void operator()(FindStarts /*step*/, Index group) const {
    starts[group] = static_cast<int>(lower_bound(keys, count, static_cast<unsigned>(group)));
  }

  KOKKOS_FUNCTION void operator()(GiveSlots /*step*/, Index i) const {
    placed[order[i]].slot = static_cast<int>(i) - starts[keys[i] - keys[i] % TaskClass::per_degree];
  }

  KOKKOS_FUNCTION void operator()(FileGaussians /*step*/, Index i) const {
    const Gaussian g = gaussians[i] = placed[order[i]];
    if constexpr (Processor::has_warps) {
      probes[i] = {{g.centre[0], g.centre[1], g.centre[2]}, static_cast<float>(1.002 * g.radius)};
    }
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
          starts_.view.data()};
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
  const auto run = [&](Index first, Index end) {
    Kokkos::parallel_for("tercet::grid::plan::place", RangePolicy<Kernels::Place>(exec, first, end),
                         kernel);
    verdict_.fetch(exec);
  };
  run(0, count_);
  if (const int task = verdict_.values[0].task; task < count_) {
    kernel.explain = true;
    run(task, task + 1);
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
std::vector<int> TaskSorter::group(const ExecutionSpace& exec, int groups,
                                   const View<int*>& order) {
  starts_.values.resize(groups + 1);
  reserve(exec, "starts", groups + 1, starts_.view);
  Kernels kernel = kernels();
  kernel.groups = groups;
  kernel.keys = sorter_->keys().data();
  kernel.order = sorter_->values().data();
  Kokkos::parallel_for("tercet::grid::plan::keys", RangePolicy<Key>(exec, 0, count_), kernel);
  sorter_->sort(exec, count_, static_cast<int>(std::bit_width(static_cast<unsigned>(groups))));
  kernel.keys = sorter_->keys().data();
  Kokkos::parallel_for("tercet::grid::plan::starts",
                       RangePolicy<Kernels::FindStarts>(exec, 0, groups + 1), kernel);
  Kokkos::deep_copy(exec, View<int*>(order.data(), count_),
                    View<int*>(sorter_->values().data(), count_));
  starts_.fetch(exec);
  return starts_.values;
}

std::vector<int> TaskSorter::group_by_class(const ExecutionSpace& exec) {
  // The order is needed only until by_bin_ gets its own.
  std::vector<int> starts = group<Kernels::ByClass>(exec, TaskClass::count, by_bin_);
  Kernels kernel = kernels();
  kernel.keys = sorter_->keys().data();
  kernel.order = by_bin_.data();
  Kokkos::parallel_for("tercet::grid::plan::slots",
                       RangePolicy<Kernels::GiveSlots>(exec, 0, starts.back()), kernel);
  return starts;
}

std::vector<int> TaskSorter::group_by_block(const ExecutionSpace& exec) {
  return group<Kernels::ByBlock>(exec, static_cast<int>(block_atoms_.values.size()), by_block_);
}

std::vector<int> TaskSorter::group_by_bin(const ExecutionSpace& exec,
                                          const std::vector<LevelRecord>& levels, int bins) {
  levels_.values = levels;
  levels_.send(exec);
  return group<Kernels::ByBin>(exec, bins, by_bin_);
}

void TaskSorter::file(const ExecutionSpace& exec, Index count, const DeviceTables& tables) const {
  Kernels kernel = kernels();
  kernel.gaussians = tables.gaussians.data();
  kernel.probes = tables.probes.data();
  kernel.pairs = tables.pairs.data();
  kernel.order = by_bin_.data();
  Kokkos::parallel_for("tercet::grid::plan::gaussians",
                       RangePolicy<Kernels::FileGaussians>(exec, 0, count), kernel);
  kernel.order = by_block_.data();
  Kokkos::parallel_scan("tercet::grid::plan::pairs",
                        RangePolicy<Kernels::FilePairs>(exec, 0, count), kernel);
}

Index TaskSorter::bytes() const {
  return (sorter_ ? 2 * bytes_of(sorter_->keys(), sorter_->values()) : 0) +
         bytes_of(by_block_, by_bin_, sites_.view, block_atoms_.view, starts_.view);
}

} // namespace tercet::grid::detail
