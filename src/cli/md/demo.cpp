// SPDX-License-Identifier: BSD-3-Clause

// The md row of `tercet demo`.

#include "cli/bench/md_liquid.hpp"
#include "cli/bench/md_pipeline.hpp"
#include "cli/md/commands.hpp"

#include <tercet/md_sched/reference.hpp>

namespace tercet::cli {
namespace {

namespace md = md_sched;

/// The atoms in the wrong patch, plus the wrong entries of the launch order.
Index count_mismatches(const ExecutionSpace& exec, const Liquid& liquid, const MdPipeline& result) {
  std::vector<int> patch_of(liquid.atoms.size(), -1);
  const auto atoms = to_host(exec, result.atoms);
  const auto first = to_host(exec, result.first);
  for (int pid = 0; pid < result.grid.patch_count(); ++pid) {
    for (Index i = first[pid]; i < first[pid + 1]; ++i) {
      patch_of.at(atoms.at(i)) = pid;
    }
  }
  Index mismatches = 0;
  for (std::size_t atom = 0; atom < patch_of.size(); ++atom) {
    const auto [x, y, z] = liquid.atoms[atom];
    mismatches += patch_of[atom] != md::reference::patch_of(result.grid, {x, y, z}) ? 1 : 0;
  }

  auto patches = to_host(exec, result.patches);
  const auto ranks = md::reference::ranks(sample_machine, patches);
  for (std::size_t i = 0; i < patches.size(); ++i) {
    patches[i].rank = ranks[i];
  }
  const auto sorted = md::reference::sorted_order(patches, result.grid.box().lattice(),
                                                  md::reference::list_computes(result.grid));
  const auto launch = to_host(exec, result.order);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    mismatches += launch.at(i) != sorted[sorted.size() - 1 - i] ? 1 : 0;
  }
  return mismatches;
}

} // namespace

std::vector<DemoRow> md_demo() {
  constexpr Index atom_count = 100000;
  const ExecutionSpace exec;
  const Liquid liquid = make_liquid(atom_count);
  const auto positions = io::to_positions(exec, liquid.atoms);
  MdPipeline pipeline(exec, make_patch_grid(exec, liquid.box, positions, liquid_patches),
                      atom_count, sample_machine);
  const double seconds = best_seconds([&] { pipeline.run(exec, positions); }, 1);
  return {{.name = "md schedule",
           .size = std::to_string(atom_count) + " atoms",
           .seconds = seconds,
           .error = static_cast<double>(count_mismatches(exec, liquid, pipeline)),
           .tolerance = 0}};
}

} // namespace tercet::cli
