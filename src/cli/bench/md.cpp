// SPDX-License-Identifier: BSD-3-Clause

// `tercet bench md`.

#include "cli/bench/md_liquid.hpp"
#include "cli/bench/md_pipeline.hpp"
#include "cli/md/commands.hpp"
#include "cli/md/timeline.hpp"

#include <tercet/md_sched/comparison.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tercet::cli {
namespace {

namespace md = md_sched;

BenchRow time_binning(Index atom_count) {
  const ExecutionSpace exec;
  const Liquid liquid = make_liquid(atom_count);
  const auto positions = io::to_positions(exec, liquid.atoms);
  MdPipeline pipeline(exec, make_patch_grid(exec, liquid.box, positions, liquid_patches),
                      atom_count, sample_machine);
  return {.name = "md bin atoms",
          .size = std::to_string(atom_count) + " atoms",
          .seconds = best_seconds([&] {
            bin_atoms(exec, pipeline.binning, pipeline.grid, positions, pipeline.atoms,
                      pipeline.first);
          }),
          .bytes = static_cast<double>(atom_count * (sizeof(md::Vector) + sizeof(int)))};
}

/// A list with a skin of 1 Å, and Lennard-Jones with Ewald over it.
std::vector<BenchRow> time_list(Index atom_count) {
  const ExecutionSpace exec;
  const Liquid liquid = make_liquid(atom_count);
  const auto positions = io::to_positions(exec, liquid.atoms);
  const md::PatchOptions options{.cutoff = liquid_patches.cutoff, .skin = 1};
  md::PairList list(exec, make_patch_grid(exec, liquid.box, positions, options), atom_count,
                    {.cutoff = options.cutoff, .skin = options.skin, .max_bytes = Index{16} << 30});
  md::ListSize size;
  const double build = best_seconds([&] { size = build_list(exec, list, positions); }, 3);
  const md::Nonbonded terms = stand_in_terms(exec, atom_count, options.cutoff);
  const auto forces = allocate<float* [3]>(exec, "tercet::md_sched::forces", atom_count);
  const double pass =
      seconds_per_call([&] { compute_forces(exec, list, positions, terms, forces); }, 3);
  const auto by_atom = to_device(exec, "tercet::md_sched::positions", liquid.atoms);
  using Rows = Kokkos::View<const double* [3], Kokkos::LayoutRight, MemorySpace>;
  const Rows position_rows(reinterpret_cast<const double*>(by_atom.data()), atom_count);
  const Kokkos::View<float* [3], Kokkos::LayoutRight, MemorySpace> force_rows(forces.data(),
                                                                              atom_count);
  const double pass_by_atom =
      seconds_per_call([&] { compute_forces(exec, list, position_rows, terms, force_rows); }, 3);
  const std::string atoms = std::to_string(atom_count) + " atoms";
  const auto bytes = static_cast<double>(size.bytes);
  return {{.name = "md build list", .size = atoms, .seconds = build, .bytes = bytes},
          {.name = "md forces, float", .size = atoms, .seconds = pass, .bytes = bytes},
          {.name = "md forces, float, [atom][xyz]",
           .size = atoms,
           .seconds = pass_by_atom,
           .bytes = bytes}};
}

/// The same across the ranks, in both orders.
std::vector<BenchRow> time_split_list(Index atom_count) {
  const ExecutionSpace exec;
  const Liquid liquid = make_liquid(atom_count);
  const md::PatchOptions options{.cutoff = liquid_patches.cutoff, .skin = 1};
  const auto all = io::to_positions(exec, liquid.atoms);
  const md::Partition partition(exec, ranks(), liquid.box, all, options);
  const auto positions = partition.own_positions(exec, all);
  const auto forces = allocate<float* [3]>(exec, "tercet::md_sched::forces", positions.extent(0));
  const std::string atoms = std::to_string(atom_count) + " atoms";
  std::vector<BenchRow> rows;
  for (const md::WorkOrder order : {md::WorkOrder::priority, md::WorkOrder::registration}) {
    const md::SplitList list(
        exec, partition, positions,
        {.cutoff = options.cutoff, .skin = options.skin, .max_bytes = Index{16} << 30}, order);
    const md::Nonbonded terms = stand_in_terms(exec, std::ssize(list.atoms()), options.cutoff);
    const PassTimes times =
        time_passes(list, [&] { compute_forces(exec, list, positions, terms, forces); });
    const std::string suffix = order == md::WorkOrder::priority ? "" : ", registration order";
    rows.push_back({"md forces, float" + suffix, atoms, times.seconds,
                    ranks().sum(static_cast<double>(list.size().bytes))});
    rows.push_back({"md waiting" + suffix, atoms, times.wait_seconds});
  }
  return rows;
}

/// A harder baseline than the comparison, which finds leads and distances again at each call.
std::vector<int> sort_by_cached_keys(const md::ReversePriorityComparison& comparison,
                                     const std::vector<md::Compute>& computes) {
  std::vector<std::pair<std::uint64_t, double>> keys(computes.size());
  std::ranges::transform(computes, keys.begin(), [&](const md::Compute& compute) {
    return std::pair{comparison.lead_key(compute), distance_squared(comparison.lattice, compute)};
  });
  std::vector<int> order(computes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int i, int j) { return keys[i] > keys[j]; });
  return order;
}

/// Orders the first `count` computes of the smallest cube of patches that has as many.
std::vector<BenchRow> time_ordering(Index count) {
  const ExecutionSpace exec;
  constexpr double computes_per_patch = 14;
  constexpr double patch_size = 16;
  const double side = std::ceil(std::cbrt(static_cast<double>(count) / computes_per_patch));
  const md::PatchAxis axis{.count = static_cast<int>(side)};
  const md::PatchGrid grid(md::Box(tilted_cell(std::pow(patch_size * side, 3))),
                           {axis, axis, axis});
  const md::Lattice& lattice = grid.box().lattice();
  MdPipeline pipeline(exec, grid, 0, sample_machine);
  list_computes(exec, grid, pipeline.computes);
  const Kokkos::pair<Index, Index> wanted(0, count);
  const View<const md::Compute*> computes = Kokkos::subview(pipeline.computes, wanted);
  const View<int*> order = Kokkos::subview(pipeline.order, wanted);

  const double apply =
      best_seconds([&] { sorted_order(exec, pipeline.ordering, lattice, computes, order); });
  const double plan = best_seconds([&] { md::OrderPlan(exec, pipeline.patches, count); });

  const auto host_patches = to_host(exec, pipeline.patches);
  const auto host_computes = to_host(exec, computes);
  const md::ReversePriorityComparison before{lattice, host_patches.data()};
  std::vector<int> expected(count);
  const auto sort_on_host = [&] {
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(),
                     [&](int i, int j) { return before(host_computes[i], host_computes[j]); });
  };
  const double host = best_seconds(sort_on_host, 3);
  require(to_host(exec, order) == expected, "md order: differs from std::stable_sort");
  const double keyed =
      best_seconds([&] { expected = sort_by_cached_keys(before, host_computes); }, 3);
  require(to_host(exec, order) == expected, "md order: differs from the sort of cached keys");

  const std::string size = std::to_string(count) + " computes";
  const auto bytes = static_cast<double>(count * (sizeof(md::Compute) + sizeof(int)));
  return {{.name = "md order", .size = size, .seconds = apply, .bytes = bytes},
          {.name = "md order, making the plan", .size = size, .seconds = plan},
          {.name = "md order by std::stable_sort", .size = size, .seconds = host},
          {.name = "md order by std::stable_sort, keys cached", .size = size, .seconds = keyed}};
}

} // namespace

Bench md_bench() {
  struct Sizes {
    std::vector<int> atoms{100000, 1000000};
    std::vector<int> computes{2000, 1000000};
  };
  const auto sizes = std::make_shared<Sizes>();
  const auto run = [sizes] {
    constexpr int max_size = 20000000;
    for (const auto& [name, counts] :
         {std::pair{"--atoms", sizes->atoms}, std::pair{"--computes", sizes->computes}}) {
      for (const int count : counts) {
        require(count >= 1 && count <= max_size, name, ": expected 1 to ", max_size, ", got ",
                count);
      }
    }
    std::vector<BenchRow> rows;
    if (ranks().size() > 1) {
      for (const int count : sizes->atoms) {
        std::ranges::move(time_split_list(count), std::back_inserter(rows));
      }
      return rows;
    }
    for (const int count : sizes->atoms) {
      rows.push_back(time_binning(count));
    }
    for (const int count : sizes->computes) {
      std::ranges::move(time_ordering(count), std::back_inserter(rows));
    }
    for (const int count : sizes->atoms) {
      std::ranges::move(time_list(count), std::back_inserter(rows));
    }
    return rows;
  };
  return {.example = "tercet bench md --atoms 10000000 --computes 2000 100000",
          .options = {{.name = "--atoms", .help = "Numbers of atoms", .value = &sizes->atoms},
                      {.name = "--computes",
                       .help = "Numbers of computes to order",
                       .value = &sizes->computes}},
          .run = run};
}

} // namespace tercet::cli
