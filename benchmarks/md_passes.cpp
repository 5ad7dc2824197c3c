// SPDX-License-Identifier: BSD-3-Clause

// md_passes SYSTEM.npz SKIN [EDGE_C]: the kinds of pass that an MD code makes, on one system, and a
// batch of neighbour lists. EDGE_C replaces the length of a rectangular cell's third edge.

#include "cli/bench/machine.hpp"
#include "cli/bench/md_liquid.hpp"
#include "cli/md/force_system.hpp"

#include <tercet/md_sched.hpp>

#include <cstdio>

namespace tercet::cli {
namespace {

namespace md = md_sched;

/// Lennard-Jones with a table of types, as a user would write it for one pair.
struct PairLennardJones {
  View<const int*> types;
  View<const float*> c12;
  View<const float*> c6;
  int type_count;

  KOKKOS_FUNCTION md::PairTerm<float> operator()(int i, int j, float r2) const {
    const int k = types(i) * type_count + types(j);
    const float inverse_r2 = 1 / r2;
    const float inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    return {(12 * c12(k) * inverse_r6 - 6 * c6(k)) * inverse_r6 * inverse_r2,
            (c12(k) * inverse_r6 - c6(k)) * inverse_r6};
  }
};

/// The same for whole registers.
struct LanesLennardJones {
  View<const int*> types;
  md::TypeTable<float> c12;
  md::TypeTable<float> c6;

  [[nodiscard]] KOKKOS_FUNCTION int tag(int atom) const { return types(atom); }

  KOKKOS_FUNCTION md::PairTerm<md::Lanes<float>>
  operator()(const md::PairLanes<float>& pair) const {
    const md::Lanes<float> inverse_r = md::lanes::rsqrt(pair.r2);
    const md::Lanes<float> inverse_r2 = inverse_r * inverse_r;
    const md::Lanes<float> inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    const md::Lanes<float> repulsion = c12(pair) * inverse_r6;
    const md::Lanes<float> attraction = c6(pair);
    return {(12 * repulsion - 6 * attraction) * inverse_r6 * inverse_r2,
            (repulsion - attraction) * inverse_r6};
  }
};

/// One type, for one pair.
struct ArgonLennardJones {
  KOKKOS_FUNCTION md::PairTerm<float> operator()(int /*i*/, int /*j*/, float r2) const {
    const float inverse_r2 = 1 / r2;
    const float inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    return {24 * (2 * inverse_r6 - 1) * inverse_r6 * inverse_r2, 4 * (inverse_r6 - 1) * inverse_r6};
  }
};

void print_row(const char* name, double seconds) {
  std::printf("%-44s %10.1f us\n", name, 1e6 * seconds);
}

View<double* [3]> upload(const ExecutionSpace& exec, const std::vector<io::Point>& points) {
  const auto positions = allocate<double* [3]>(exec, "positions", points.size());
  const auto host = Kokkos::create_mirror_view(positions);
  for (std::size_t k = 0; k < 3 * points.size(); ++k) {
    host(k / 3, k % 3) = points[k / 3][k % 3];
  }
  Kokkos::deep_copy(positions, host);
  return positions;
}

void time_functors(const ForceSystem& system, const md::PairList& list,
                   const md::Positions& positions) {
  const ExecutionSpace exec;
  const View<float* [3]> forces("forces", positions.extent(0));
  const auto type_count = static_cast<int>(std::lround(std::sqrt(system.c6.size())));
  const auto types = to_device(exec, "types", system.types);
  const auto as_floats = [&](const std::vector<double>& table) {
    return to_device(exec, "table", std::vector<float>(table.begin(), table.end()));
  };
  const auto time = [&](const char* name, const auto& functor) {
    print_row(name,
              seconds_per_call([&] { md::traverse(exec, list, positions, functor, forces); }));
  };
  time("own Lennard-Jones, lanes",
       LanesLennardJones{types, {exec, type_count, system.c12}, {exec, type_count, system.c6}});
  time("own Lennard-Jones, one pair",
       PairLennardJones{types, as_floats(system.c12), as_floats(system.c6), type_count});
  time("own Lennard-Jones, one pair, one type", ArgonLennardJones{});
}

void time_system(ForceSystem system, double skin) {
  const ExecutionSpace exec;
  const double cutoff = system.options.cutoff;
  const auto positions = upload(exec, system.positions);
  const Index atoms = std::ssize(system.positions);
  const md::PairList list(exec,
                          make_patch_grid(exec, md::Box(system.lattice, system.periodic), positions,
                                          {.cutoff = cutoff, .skin = skin}),
                          atoms, {cutoff, skin, to_device(exec, "excl", system.exclusions)});
  print_row("list build", best_seconds([&] { build_list(exec, list, positions); }, 15));

  const md::Nonbonded with_exceptions(exec, system.field(), system.options);
  system.options.correct_exclusions = false;
  system.exceptions.clear();
  const md::Nonbonded terms(exec, system.field(), system.options);
  const View<float* [3]> forces("forces", atoms);
  const View<double* [3]> in_double("forces", atoms);
  const View<float*> energies("energies", atoms);
  const View<float* [6]> virials("virials", atoms);
  md::Totals totals;
  const auto time = [&](const char* name, const std::function<void()>& pass) {
    print_row(name, seconds_per_call(pass, 9));
  };
  time("float", [&] { compute_forces(exec, list, positions, terms, forces); });
  md::Lattice sheared = system.lattice;
  time("float, after a change of the cell", [&] {
    sheared.b[0] += 1e-5;
    set_cell(exec, list, sheared);
    compute_forces(exec, list, positions, terms, forces);
  });
  set_cell(exec, list, system.lattice);
  time("double", [&] { compute_forces(exec, list, positions, terms, in_double); });
  time("float, with the terms of excluded pairs",
       [&] { compute_forces(exec, list, positions, with_exceptions, forces); });
  time("float, with totals",
       [&] { compute_forces(exec, list, positions, terms, forces, {.totals = &totals}); });
  time("float, with each atom's energy and virial", [&] {
    compute_forces(exec, list, positions, terms, forces,
                   {.atom_energies = energies, .atom_virials = virials});
  });
  time_functors(system, list, positions);
}

/// Small structures at the density of water.
void time_batch() {
  const ExecutionSpace exec;
  constexpr Index structures = 10000;
  constexpr Index atoms = 64;
  const md::Box box(tilted_cell(10.0 * atoms));
  std::vector<io::Point> points;
  detail::RandomStream random(1);
  for (Index k = 0; k < structures * atoms; ++k) {
    const md::Vector at =
        box.lattice().cartesian({random.real(0, 1), random.real(0, 1), random.real(0, 1)});
    points.push_back({at[0], at[1], at[2]});
  }
  const auto positions = upload(exec, points);
  const std::vector<md::Box> boxes(structures, box);
  const std::vector<Index> counts(structures, atoms);
  print_row(
      "10,000 full lists of 64 atoms at 5 A",
      best_seconds([&] { find_neighbours(exec, boxes, counts, positions, 5, {.full = true}); }, 3));
}

} // namespace
} // namespace tercet::cli

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    tercet::require(argc == 3 || argc == 4, "Usage: md_passes SYSTEM.npz SKIN [EDGE_C]");
    tercet::cli::ForceSystem system = tercet::cli::read_force_system(argv[1], {.exceptions = true});
    if (argc == 4) {
      system.lattice.c[2] = std::stod(argv[3]);
    }
    tercet::cli::time_system(std::move(system), std::stod(argv[2]));
    tercet::cli::time_batch();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
