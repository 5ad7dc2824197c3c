// SPDX-License-Identifier: BSD-3-Clause

#include "cli/grid/commands.hpp"

#include "c_api/host_plan.hpp"
#include "cli/bench/grid_peer.hpp"
#include "cli/bench/grid_water.hpp"

#include <tercet/core/detail/launch.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/grid.hpp>

#include <filesystem>
#include <numbers>

namespace tercet::cli {
namespace {

struct Operation {
  std::string name;
  bool integrates, tau, forces, virial;

  [[nodiscard]] grid::Func func() const { return tau ? grid::Func::tau : grid::Func::density; }
  [[nodiscard]] int extra_degree() const { return (tau ? 2 : 0) + (virial ? 2 : forces ? 1 : 0); }
};

struct BenchArguments {
  std::string file, peer;
  int molecules = 64;
  int repeat = detail::has_device ? 7 : 2;
  bool tau = false;
};

/// One task list, timed in several ways.
class GridBench {
public:
  GridBench(const BenchArguments& args, std::string size, const grid::TaskList& list,
            const std::vector<double>& density)
      : repeat_(args.repeat), size_(std::move(size)), list_(list), density_(density) {
    const std::string suffix = args.tau ? " tau" : "";
    operations_ = {{"collocate" + suffix, false, args.tau, false, false},
                   {"integrate" + suffix, true, args.tau, false, false},
                   {"forces" + suffix, true, args.tau, true, false},
                   {"virial" + suffix, true, args.tau, true, true}};
  }

  /// With all data in the execution space's memory.
  template <class Real>
  void time_views(const std::string& variant, grid::Sharing sharing = grid::Sharing::by_cost) {
    const ExecutionSpace exec;
    const bool whole = sharing == grid::Sharing::by_cost;
    const grid::TaskList own = whole ? grid::TaskList() : grid::own_blocks(ranks(), list_);
    const grid::TaskList& list = whole ? list_ : own;
    grid::Plan plan(exec, ranks(), list, sharing);
    const auto upload = [&](const std::vector<double>& values) {
      return to_device(exec, "input", std::vector<Real>(values.begin(), values.end()));
    };
    const View<Real*> density = upload({density_.begin(), density_.begin() + plan.matrix_size()});
    const View<Real*> potential = upload(recorded_potential(list_.levels));
    const View<Real*> grids("grids", plan.grid_size());
    const View<Real*> matrix("matrix", plan.matrix_size());
    const View<double*> gradient("gradient", 3 * plan.atom_count());
    const View<double*> virial("virial", 9);
    for (const Operation& op : operations_) {
      BenchRow& row = time(op.name + variant, [&] {
        if (!op.integrates) {
          grid::collocate(exec, plan, density, grids, op.func());
        } else if (!op.forces) {
          grid::integrate(exec, plan, potential, matrix, op.func());
        } else {
          grid::integrate(exec, plan, potential, density, matrix,
                          {gradient, op.virial ? virial : View<double*>()}, op.func());
        }
      });
      row.flops = sizeof(Real) == 8 ? least_flops(op.extra_degree()) : 0;
    }
    if (sizeof(Real) == 8) {
      time("update" + variant, [&] { plan.update(exec, list); }).size +=
          ", plan of " + std::to_string(plan.bytes() / 1000000) + " MB";
    }
  }

  /// As the drop-in runs it, from and to buffers in HostSpace.
  template <class HostSpace>
  void time_buffers(const std::string& variant, const GridCase& recorded, GridPeer* peer) {
    grid::TaskList list = list_;
    cp2k::HostPlan plan(list);
    const std::vector<double> potential = recorded_potential(list.levels);
    const Kokkos::View<double*, HostSpace> memory("buffers",
                                                  2 * (density_.size() + potential.size()));
    double* next = memory.data();
    const auto take = [&](std::size_t size) {
      return std::span(std::exchange(next, next + size), size);
    };
    const std::span<double> density = take(density_.size());
    const std::span<double> matrix = take(density_.size());
    std::ranges::copy(density_, density.begin());
    std::ranges::copy(potential, next);
    std::vector<std::span<const double>> potentials;
    std::vector<std::span<double>> grids;
    const auto take_level = [&](const grid::Level& level) { return take(level.size()); };
    std::ranges::transform(list.levels, std::back_inserter(potentials), take_level);
    std::ranges::transform(list.levels, std::back_inserter(grids), take_level);
    std::vector<double> gradient(3 * list.atoms.size());
    std::vector<double> virial(9);

    for (const Operation& op : operations_) {
      BenchRow& row = time(op.name + variant, [&] {
        if (op.integrates) {
          plan.integrate(op.func(), potentials, density, matrix,
                         op.forces ? gradient : std::span<double>(),
                         op.virial ? virial : std::span<double>());
        } else {
          plan.collocate(op.func(), density, grids);
        }
      });
      if (peer != nullptr && op.integrates) {
        peer->load_potential(potential);
        row.peer_seconds =
            best_seconds([&] { peer->integrate(op.tau, op.forces, op.virial); }, repeat_);
        require_same_matrix(matrix, peer->matrix());
      } else if (peer != nullptr) {
        row.peer_seconds =
            best_seconds([&] { peer->collocate(static_cast<int>(op.func())); }, repeat_);
      }
    }
    BenchRow& row = time("create" + variant, [&] {
      cp2k::fill_list(recorded.list_arguments, list);
      plan.update(list);
    });
    row.peer_seconds = peer != nullptr ? best_seconds([&] { peer->create(); }, repeat_) : 0;
  }

  std::vector<BenchRow> rows;

private:
  BenchRow& time(const std::string& name, const std::function<void()>& work) {
    progress("Timing grid " + name);
    rows.push_back({.name = "grid " + name, .size = size_, .seconds = best_seconds(work, repeat_)});
    return rows.back();
  }

  /// A separable evaluation needs degree + 1 multiply-adds for each point of a task's sphere.
  [[nodiscard]] double least_flops(int extra_degree) const {
    const auto l_of = [&](const grid::Primitive& p) {
      return list_.kinds[list_.atoms[p.atom].kind][p.set].l_max;
    };
    double flops = 0;
    for (const grid::Task& task : list_.tasks) {
      const double volume = 4 * std::numbers::pi / 3 * task.radius * task.radius * task.radius;
      flops += 2 * (l_of(task.a) + l_of(task.b) + extra_degree + 1) * volume /
               list_.levels[task.level].volume_element();
    }
    return flops;
  }

  static void require_same_matrix(std::span<const double> ours, std::span<const double> peers) {
    for (std::size_t i = 0; i < ours.size(); ++i) {
      require(std::abs(ours[i] - peers[i]) <= 1e-6 * std::max(1.0, std::abs(ours[i])),
              "--peer: expected the same result as Tercet's, ", ours[i], ", in entry ", i,
              " of hab, got ", peers[i]);
    }
  }

  int repeat_;
  std::string size_;
  const grid::TaskList& list_;
  const std::vector<double>& density_;
  std::vector<Operation> operations_;
};

std::vector<BenchRow> bench_water(const BenchArguments& args) {
  require(args.peer.empty(), "--peer: expected a recorded CASE to run it on");
  require(args.molecules >= 1 && args.molecules <= 16384, "--molecules: expected 1 to 16384, got ",
          args.molecules);
  const grid::TaskList list = grid::find_tasks(water_box(args.molecules), water_resolution);
  std::vector<double> density(list.matrix_size);
  for (std::size_t i = 0; i < density.size(); ++i) {
    density[i] = detail::random_unit(3, i) - 0.5;
  }
  GridBench bench(args, std::to_string(args.molecules) + " waters", list, density);
  bench.time_views<double>("");
  bench.time_views<float>(", float");
  return bench.rows;
}

std::vector<BenchRow> bench_case(const BenchArguments& args) {
  require(args.peer.empty() || ranks().size() == 1, "--peer: expected one rank, got ",
          ranks().size());
  const GridCase recorded{io::Npz(args.file)};
  GridBench bench(args, std::filesystem::path(args.file).stem().string(), recorded.list,
                  recorded.density);
  // First, so that Tercet has checked the list before a peer sees it.
  bench.time_views<double>(", resident");
  if (ranks().size() > 1) {
    bench.time_views<double>(", own blocks", grid::Sharing::own_blocks);
    return bench.rows; // the drop-in does no MPI
  }
  std::optional<GridPeer> peer;
  if (!args.peer.empty()) {
    peer.emplace(args.peer, recorded);
  }
  bench.time_buffers<Kokkos::SharedHostPinnedSpace>("", recorded, peer ? &*peer : nullptr);
  if (detail::has_device) {
    bench.time_buffers<Kokkos::HostSpace>(", unpinned", recorded, nullptr);
  }
  return bench.rows;
}

} // namespace

Bench grid_bench() {
  const auto args = std::make_shared<BenchArguments>();
  return {.example = "tercet bench grid h2o64.npz --peer libcp2k.so",
          .options = {{.name = "CASE",
                       .help = "A recorded task list (.npz); without one, a box of water",
                       .value = &args->file},
                      {.name = "--peer",
                       .help = "A shared library with CP2K's grid interface, to time as well",
                       .value = &args->peer},
                      {.name = "--molecules", .help = "In the box", .value = &args->molecules},
                      {.name = "--tau",
                       .help = "Time tau in place of the density",
                       .value = &args->tau},
                      {.name = "--repeat",
                       .help = "Timed calls, of which the fastest counts",
                       .value = &args->repeat}},
          .run = [args] {
            require(args->repeat >= 1 && args->repeat <= 1000, "--repeat: expected 1 to 1000, got ",
                    args->repeat);
            return args->file.empty() ? bench_water(*args) : bench_case(*args);
          }};
}

} // namespace tercet::cli
