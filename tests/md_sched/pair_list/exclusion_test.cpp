// SPDX-License-Identifier: BSD-3-Clause

// An exclusion leaves out the nearest image of its pair, and no other.

#include "md_sched/list_helpers.hpp"

namespace tercet::md_sched::test {
namespace {

/// A crystal of side³ water molecules, each in a cube of 3.1 Å.
Sample water_crystal(int side) {
  Sample sample{cube(3.1 * side), {}, {.cutoff = 7}};
  for (int molecule = 0; molecule < side * side * side; ++molecule) {
    const Indices site{molecule % side, molecule / side % side, molecule / side / side};
    for (const Vector& at : {Vector{0, 0, 0}, Vector{0.96, 0, 0.1}, Vector{-0.24, 0.93, 0}}) {
      sample.atoms.push_back({at[0] + 3.1 * site[0], at[1] + 3.1 * site[1], at[2] + 3.1 * site[2]});
    }
    const int o = 3 * molecule;
    sample.exclusions.insert(sample.exclusions.end(), {{o, o + 1}, {o + 2, o}, {o + 1, o + 2}});
    sample.charges.insert(sample.charges.end(), {-0.8, 0.4, 0.4});
    sample.types.insert(sample.types.end(), {0, 1, 1});
  }
  sample.c12 = {6e5, 0, 0, 0};
  sample.c6 = {6e2, 0, 0, 0};
  return sample;
}

} // namespace

TEST_CASE("a molecular crystal has the energy and forces of its supercell") {
  const NonbondedOptions options{.cutoff = 7, .ewald_alpha = 0.45};
  const Sample one = water_crystal(1);
  const Sample many = water_crystal(5); // more than twice the cutoff
  PairList small = one.list();
  PairList large = many.list();
  const auto found = forces_of<double>(small, one, options);
  const auto expected = forces_of<double>(large, many, options);
  CHECK(std::abs(125 * found.totals.energy[1] / expected.totals.energy[1] - 1) < 1e-9);
  CHECK(relative_error(found.forces, std::span(expected.forces).first(3)) < 1e-9);
  CHECK(relative_error(forces_of<float>(small, one, options).forces, found.forces) < 1e-4);
}

TEST_CASE("the excluded image changes while a list is reused, and a tie excludes one") {
  Sample sample{cube(6), {{0, 0, 0}, {2.8, 0, 0}}, {.cutoff = 4, .skin = 1}, {{0, 1}}};
  PairList list = sample.list();
  for (const double x : {2.8, 3.0, 3.2, 2.9}) {
    CAPTURE(x);
    sample.atoms[1][0] = x;
    const auto pairs = export_pairs(ExecutionSpace(), list, upload(sample.atoms), true);
    const auto separations = to_host(ExecutionSpace(), pairs.separations);
    REQUIRE(separations.size() == 1);
    CHECK(std::abs(std::abs(separations[0][0]) - std::max(x, 6 - x)) < 1e-12);
    check_pairs(list, sample);
  }
}

TEST_CASE("a second image of an excluded pair counts once the cell has shrunk") {
  Sample sample{cube(8.2), {{0, 0, 0}, {4.05, 0, 0}}, {.cutoff = 4, .skin = 1}, {{0, 1}}};
  PairList list = sample.list();
  for (const double factor : {0.95, 1 / 0.95}) {
    deform(sample, scaling(factor));
    set_cell(ExecutionSpace(), list, sample.box.lattice());
    CHECK(count_pairs(ExecutionSpace(), list, upload(sample.atoms)) == (factor < 1 ? 1 : 0));
  }
}

} // namespace tercet::md_sched::test
