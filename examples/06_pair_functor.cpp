// SPDX-License-Identifier: BSD-3-Clause

// A pair potential of your own, with data for each atom: screened charges in a rock-salt crystal.

#include <tercet/core/views.hpp>
#include <tercet/md_sched/traverse.hpp>

#include <cmath>
#include <iostream>

namespace md = tercet::md_sched;

/// U = qi qj exp(-r / length) / r.
struct Yukawa {
  tercet::View<const double*> charge;
  double length;

  KOKKOS_FUNCTION md::PairTerm<double> operator()(int i, int j, double r2) const {
    const double r = Kokkos::sqrt(r2);
    const double energy = charge(i) * charge(j) * Kokkos::exp(-r / length) / r;
    return {.force_over_r = energy * (1 + r / length) / r2, .energy = energy};
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const tercet::ExecutionSpace exec;

  // 8 x 8 x 8 ions, 2 Å apart. A View holds all x, then all y, then all z.
  constexpr int count = 512;
  std::vector<double> xyz(3 * count);
  std::vector<double> charges(count);
  for (int atom = 0; atom < count; ++atom) {
    const int site[] = {atom % 8, atom / 8 % 8, atom / 64};
    for (int axis = 0; axis < 3; ++axis) {
      xyz[axis * count + atom] = 2.0 * site[axis];
    }
    charges[atom] = (site[0] + site[1] + site[2]) % 2 == 0 ? 1 : -1;
  }
  const auto coordinates = tercet::to_device(exec, "xyz", xyz);
  const md::Positions positions(coordinates.data(), count);

  const md::Box box({{16, 0, 0}, {0, 16, 0}, {0, 0, 16}});
  const md::PatchGrid grid = md::make_patch_grid(exec, box, positions, {.cutoff = 3});
  md::PairList list(exec, grid, count, {.cutoff = 3});
  md::build_list(exec, list, positions);

  const tercet::View<double* [3]> forces("forces", count);
  md::Totals totals;
  md::traverse(exec, list, positions, Yukawa{tercet::to_device(exec, "charges", charges), 1.0},
               forces, {.totals = &totals});

  // Within 3 Å, an ion has 6 unlike neighbours and 12 like ones, and shares each pair.
  const double diagonal = std::sqrt(8.0);
  const double expected = (-6 * std::exp(-2.0) / 2 + 12 * std::exp(-diagonal) / diagonal) / 2;
  std::cout << "Energy per ion: " << totals.energy[0] / count << ", expected " << expected << '\n';
  return std::abs(totals.energy[0] / count - expected) < 1e-12 ? 0 : 1;
}
