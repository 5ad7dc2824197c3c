// SPDX-License-Identifier: BSD-3-Clause

#include "caller.hpp"
#include "md_sched/list_helpers.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace tercet::test {

TEST_CASE("pair lists follow moving atoms, with the forces of the C++ calls") {
  namespace md = md_sched;
  const Place place = GENERATE(Place::host, Place::device);
  md::test::RandomStream random(GENERATE(1, 2, 3));
  md::test::Sample sample = md::test::random_sample(random);
  const auto positions = [&] {
    return Array(place, std::vector(sample.atoms[0].data(),
                                    sample.atoms[0].data() + 3 * sample.atoms.size()));
  };
  const auto& [a, b, c] = sample.box.lattice();
  const double cell[] = {a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]};
  const int periodic[] = {sample.box.periodic(0), sample.box.periodic(1), sample.box.periodic(2)};
  const auto atoms = static_cast<int>(sample.atoms.size());
  const double cutoff = sample.patches.cutoff;
  tercet_pair_list* list = nullptr;
  succeed(tercet_pair_list_create(cell, periodic, atoms, positions().data(), cutoff, 0.3,
                                  std::ssize(sample.exclusions),
                                  reinterpret_cast<const int*>(sample.exclusions.data()), &list));
  Array forces(place, std::vector<double>(3 * sample.atoms.size(), 7));
  refuse(tercet_forces(list, positions().data(), TERCET_DOUBLE, forces.data(), nullptr, nullptr),
         "call tercet_set_terms");
  const tercet_terms terms{TERCET_LJ_OPENMM_SWITCH, TERCET_REACTION_FIELD, 2.5, 0, 40, 300};
  succeed(tercet_set_terms(list, &terms, Array(place, sample.charges).data(), sample.types.data(),
                           static_cast<int>(std::sqrt(sample.c6.size())), sample.c12.data(),
                           sample.c6.data()));

  for (const int precision : {TERCET_DOUBLE, TERCET_FLOAT}) {
    sample.atoms[0][0] += 0.2;
    std::int64_t pairs = 0;
    succeed(tercet_count_pairs(list, positions().data(), &pairs));
    CHECK(pairs == std::ssize(sample.expected_pairs()));

    sample.atoms[1][2] += 0.2;
    md::PairList own = sample.list();
    const auto expected = md::test::forces_of<double>(
        own, sample,
        {cutoff, md::LennardJones::openmm_switch, md::Coulomb::reaction_field, 2.5, 0, 40, 300});
    md::Totals totals;
    succeed(tercet_forces(list, positions().data(), precision, forces.data(), totals.energy.data(),
                          totals.virial[0].data()));
    const double tolerance = precision == TERCET_DOUBLE ? 1e-12 : 1e-4;
    const std::vector<double> got = forces.values();
    CHECK(
        md::test::relative_error({reinterpret_cast<const md::Vector*>(got.data()), got.size() / 3},
                                 expected.forces) < tolerance);
    CHECK(md::test::relative_error(md::test::rows_of(totals), md::test::rows_of(expected.totals)) <
          tolerance);
    CHECK(std::abs(totals.energy[1] / expected.totals.energy[1] - 1) < 10 * tolerance);
  }

  const std::vector<double> before = forces.values();
  sample.atoms[2][1] = std::nan("");
  refuse(tercet_forces(list, positions().data(), TERCET_DOUBLE, forces.data(), nullptr, nullptr),
         "atom 2");
  CHECK(forces.values() == before);
  succeed(tercet_destroy(list));
}

TEST_CASE("a pair list follows its cell, and refuses forgotten terms and overlaps") {
  // Two unlike charges meet across a face of the cell, and a dummy atom lies on the first.
  double cell[] = {20, 0, 0, 0, 20, 0, 0, 0, 20};
  const int periodic[] = {1, 1, 1};
  double positions[] = {1, 0, 0, 18, 0, 0, 1, 0, 0};
  const double charges[] = {1, -1, 0};
  const int types[] = {0, 0, 0};
  const double zero = 0;
  tercet_pair_list* list = nullptr;
  succeed(tercet_pair_list_create(cell, periodic, 3, positions, 5, 1, 0, nullptr, &list));
  const auto set_terms = [&](const tercet_terms& terms) {
    return tercet_set_terms(list, &terms, charges, types, 1, &zero, &zero);
  };
  refuse(set_terms({TERCET_LJ_PLAIN, TERCET_EWALD, 0, 0, 0, 1}), "ewald_alpha");
  refuse(set_terms({TERCET_LJ_PLAIN, TERCET_EWALD, 0, 0.5, 0, 0}), "coulomb_constant");
  refuse(set_terms({TERCET_LJ_NAMD_SWITCH, TERCET_EWALD, 0, 0.5, 0, 1}), "switch_distance");
  succeed(set_terms({TERCET_LJ_PLAIN, TERCET_COULOMB_PLAIN, 0, 0, 0, 1}));

  std::vector<double> forces(9);
  for (const double edge : {20.0, 20.1, 19.0, 21.5}) {
    cell[0] = edge;
    succeed(tercet_set_cell(list, cell));
    succeed(tercet_forces(list, positions, TERCET_DOUBLE, forces.data(), nullptr, nullptr));
    CHECK(std::abs(forces[0] * (edge - 17) * (edge - 17) + 1) < 1e-12);
  }
  cell[0] = 0;
  refuse(tercet_set_cell(list, cell), "lattice");
  refuse(tercet_set_cell(list, nullptr), "cell");

  const std::vector<double> before = forces;
  positions[3] = 1;
  refuse(tercet_forces(list, positions, TERCET_FLOAT, forces.data(), nullptr, nullptr), "overlap");
  CHECK(forces == before);
  succeed(tercet_destroy(list));
}

TEST_CASE("exceptions, ghosts and each atom's sums are there in C") {
  // Atoms 0 and 1 are bonded, and atoms 2 and 3 are ghosts.
  const Place place = GENERATE(Place::host, Place::device);
  const double cell[9] = {};
  const int periodic[3] = {};
  const std::vector<double> positions{0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 8, 0};
  const double charges[] = {1, 0, 3, 5};
  const int types[4] = {};
  const double zero = 0;
  const int bond[] = {1, 0};
  const double qq_sigma_epsilon[] = {6, 2, 1};
  const tercet_terms terms{TERCET_LJ_SHIFTED, TERCET_COULOMB_PLAIN, 0, 0, 0, 1};
  tercet_pair_list* list = nullptr;
  succeed(tercet_pair_list_create(cell, periodic, 1, positions.data(), 5, 1, 0, nullptr, &list));
  succeed(tercet_set_atoms(list, 4, 2, 1, bond));
  succeed(tercet_set_exceptions(list, 0, 1, bond, qq_sigma_epsilon));
  succeed(tercet_set_terms(list, &terms, charges, types, 1, &zero, &zero));
  refuse(tercet_set_exceptions(list, 1, 0, nullptr, nullptr), "correct_exclusions");

  Array forces(place, std::vector<double>(12, 1));
  Array energies(place, std::vector<double>(4, 1));
  Array virials(place, std::vector<double>(24, 1));
  std::vector<double> energy(TERCET_ENERGY_COUNT);
  succeed(tercet_forces_in_detail(list, Array(place, positions).data(), TERCET_DOUBLE, 1,
                                  forces.data(), energy.data(), nullptr, energies.data(),
                                  virials.data()));
  const auto are_near = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-12; });
  };
  // At r = sigma, the exception pushes with 24 epsilon / r + qq / r².
  CHECK(are_near(energy, {0, 3.0 / 8, 0, 3, 0}));
  CHECK(are_near(forces.values(), {1 - 13.5, 1 - 3.0 / 16, 1, 1 + 13.5, 1, 1, 1, 1, 1, 1, 1, 1}));
  CHECK(are_near(energies.values(), {1 + 1.5 + 3.0 / 8, 1 + 1.5, 1, 1}));
  CHECK(are_near({virials.values()[0], virials.values()[1]}, {1 + 13.5, 1 + 3.0 / 8}));
  energy.resize(2);
  succeed(
      tercet_forces(list, positions.data(), TERCET_DOUBLE, forces.data(), energy.data(), nullptr));
  CHECK(are_near(energy, {0, 3 + 3.0 / 8}));
  succeed(tercet_destroy(list));
}

TEST_CASE("neighbour lists are there in C, for a batch and from a pair list") {
  // An atom with its own image along a, and two atoms without a cell.
  const int counts[] = {1, 2};
  const double cells[18] = {3};
  const int periodic[6] = {1};
  const double positions[] = {0, 0, 0, 1, 1, 1, 1, 3, 1};
  tercet_neighbours* found = nullptr;
  std::int64_t pairs = 0;
  refuse(tercet_find_neighbours(2, counts, cells, periodic, positions, 4, 8, &found, &pairs),
         "form");
  succeed(tercet_find_neighbours(2, counts, cells, periodic, positions, 4, TERCET_DISTANCES, &found,
                                 &pairs));
  REQUIRE(pairs == 2);
  std::vector<std::int64_t> first(4);
  std::vector<int> j(2);
  std::vector<int> shifts(6);
  std::vector<double> lengths(6);
  refuse(tercet_read_neighbours(found, nullptr, nullptr, nullptr, nullptr, lengths.data(), nullptr),
         "TERCET_VECTORS");
  succeed(tercet_read_neighbours(found, first.data(), nullptr, j.data(), shifts.data(), nullptr,
                                 lengths.data()));
  CHECK(first == std::vector<std::int64_t>{0, 1, 2, 2});
  CHECK(j == std::vector{0, 2});
  CHECK(shifts == std::vector{1, 0, 0, 0, 0, 0});
  CHECK(lengths == std::vector<double>{3, 2, 0, 0, 0, 0});
  succeed(tercet_destroy(found));

  tercet_pair_list* list = nullptr;
  succeed(tercet_pair_list_create(cells, periodic, 1, positions, 4, 1, 0, nullptr, &list));
  succeed(tercet_list_neighbours(list, positions, TERCET_FULL + TERCET_VECTORS, &found, &pairs));
  REQUIRE(pairs == 2);
  succeed(
      tercet_read_neighbours(found, nullptr, nullptr, nullptr, nullptr, lengths.data(), nullptr));
  CHECK(lengths == std::vector<double>{3, 0, 0, -3, 0, 0});
  succeed(tercet_destroy(found));
  succeed(tercet_destroy(list));
}

TEST_CASE("the launch order starts with another host's patch, and its nearer neighbour") {
  const double cell[] = {30, 0, 0, 0, 30, 0, 0, 0, 30};
  const tercet_patch patches[] = {{0, true, true, true, 0, 2}, {1, false, false, false, 0, 0}};
  tercet_compute computes[] = {{0, 0, {}, {}}, {0, 1, {0.5, 0.5, 0}, {}}, {1, 0, {0.5, 0, 0}, {}}};
  std::vector<int> order(3);
  succeed(tercet_launch_order(cell, 2, patches, 3, computes, order.data()));
  CHECK(order == std::vector{2, 1, 0});
  computes[1].patch1 = 2;
  refuse(tercet_launch_order(cell, 2, patches, 3, computes, order.data()), "compute 1");
  CHECK(order == std::vector{2, 1, 0});
}

} // namespace tercet::test
