// SPDX-License-Identifier: BSD-3-Clause

// Simulates liquid argon at constant energy, with a pair functor of its own and a list that is
// reused until an atom has crossed half the skin. Units are Å, kcal/mol and g/mol, which make the
// unit of time 48.9 fs.

#include <tercet/core/views.hpp>
#include <tercet/md_sched/traverse.hpp>

#include <iostream>

namespace md = tercet::md_sched;
using tercet::Index;
using Vectors = tercet::View<double* [3]>;
using EachAtom = Kokkos::RangePolicy<Kokkos::IndexType<Index>>;

constexpr double sigma = 3.405;
constexpr double epsilon = 0.238;
constexpr double mass = 39.95;
constexpr double cutoff = 2.5 * sigma;
constexpr double skin = 1;
constexpr double time_step = 0.1;

/// Lennard-Jones, shifted to zero at the cutoff so that the energy does not jump.
struct Argon {
  KOKKOS_FUNCTION static double power6(double r2) {
    const double ratio = sigma * sigma / r2;
    return ratio * ratio * ratio;
  }

  KOKKOS_FUNCTION md::PairTerm<double> operator()(int /*i*/, int /*j*/, double r2) const {
    const double s = power6(r2);
    const double end = power6(cutoff * cutoff);
    return {.force_over_r = 24 * epsilon * s * (2 * s - 1) / r2,
            .energy = 4 * epsilon * (s * (s - 1) - end * (end - 1))};
  }
};

/// to += factor * rate.
void advance(const tercet::ExecutionSpace& exec, const Vectors& to, double factor,
             const Vectors& rate) {
  Kokkos::parallel_for(
      "advance", EachAtom(exec, 0, to.extent(0)), KOKKOS_LAMBDA(Index atom) {
        for (int k = 0; k < 3; ++k) {
          to(atom, k) += factor * rate(atom, k);
        }
      });
}

double kinetic_energy(const tercet::ExecutionSpace& exec, const Vectors& velocities) {
  double sum = 0;
  for (const double v : tercet::to_host(exec, velocities)) {
    sum += mass * v * v / 2;
  }
  return sum;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const tercet::ExecutionSpace exec;

  // A simple cubic crystal at the density of the liquid. It is unstable, and melts.
  constexpr int side = 10;
  constexpr int count = side * side * side;
  constexpr double spacing = 3.65;
  const Vectors positions("positions", count);
  const Vectors velocities("velocities", count);
  const Vectors forces("forces", count);
  Kokkos::parallel_for(
      "start", EachAtom(exec, 0, count), KOKKOS_LAMBDA(Index atom) {
        Index site = atom;
        for (int k = 0; k < 3; ++k, site /= side) {
          positions(atom, k) = spacing * static_cast<double>(site % side);
          velocities(atom, k) = 0.1 * Kokkos::sin(static_cast<double>(atom * atom + k * atom));
        }
      });

  constexpr double edge = side * spacing;
  const md::Box box({{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}});
  const md::PatchGrid grid =
      md::make_patch_grid(exec, box, positions, {.cutoff = cutoff, .skin = skin, .padding = 0});
  md::PairList list(exec, grid, count, {.cutoff = cutoff, .skin = skin});

  int builds = 0;
  md::Totals totals;
  const auto update_forces = [&] {
    if (md::needs_rebuild(exec, list, positions)) {
      md::build_list(exec, list, positions);
      ++builds;
    }
    md::traverse(exec, list, positions, Argon{}, forces, {.totals = &totals});
  };

  // Velocity Verlet.
  constexpr int steps = 500;
  update_forces();
  const double before = totals.energy[0] + kinetic_energy(exec, velocities);
  std::cout << "# step, potential and kinetic energy\n";
  for (int step = 0; step < steps; ++step) {
    if (step % 10 == 0) {
      std::cout << step << ' ' << totals.energy[0] << ' ' << kinetic_energy(exec, velocities)
                << '\n';
    }
    advance(exec, velocities, time_step / (2 * mass), forces);
    advance(exec, positions, time_step, velocities);
    update_forces();
    advance(exec, velocities, time_step / (2 * mass), forces);
  }
  const double drift = (totals.energy[0] + kinetic_energy(exec, velocities)) / before - 1;
  std::cout << "# " << steps << " steps with " << builds << " list builds; the energy of " << before
            << " kcal/mol drifted by " << drift << " of itself\n";
  return std::abs(drift) < 1e-3 ? 0 : 1;
}
