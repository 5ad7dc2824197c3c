// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Seeded atoms at the density of water, for the demo and the benchmark.

#include <tercet/io/structure.hpp>

#include <tercet/core/detail/random.hpp>
#include <tercet/md_sched/patch.hpp>
#include <tercet/md_sched/patch_grid.hpp>

#include <cmath>

namespace tercet::cli {

inline constexpr md_sched::Machine sample_machine{
    .hosts = 4, .nodes_per_host = 2, .pes_per_node = 4, .master_pe = 9};
inline constexpr md_sched::PatchOptions liquid_patches{.cutoff = 12};

/// A tilted cell, in which symmetric neighbours differ only by rounding.
inline md_sched::Lattice tilted_cell(double volume) {
  const double edge = std::cbrt(volume);
  return {{edge, 0, 0}, {0, edge, 0}, {0.2 * edge, 0.2 * edge, edge}};
}

struct Liquid {
  md_sched::Box box;
  std::vector<io::Point> atoms;
};

inline Liquid make_liquid(Index atom_count) {
  constexpr double volume_per_atom = 10; // Å³
  Liquid liquid{md_sched::Box(tilted_cell(volume_per_atom * static_cast<double>(atom_count))), {}};
  detail::RandomStream random(1);
  for (Index atom = 0; atom < atom_count; ++atom) {
    const md_sched::Vector position =
        liquid.box.lattice().cartesian({random.real(0, 1), random.real(0, 1), random.real(0, 1)});
    liquid.atoms.push_back({position[0], position[1], position[2]});
  }
  return liquid;
}

} // namespace tercet::cli
