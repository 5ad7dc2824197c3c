// SPDX-License-Identifier: BSD-3-Clause

#include "md_sched/neighbour_helpers.hpp"

namespace tercet::md_sched::test {
namespace {

/// The largest difference of a vector or a distance from its definition.
double vector_error(const Neighbours& found, const Sample& sample) {
  const ExecutionSpace exec;
  const auto i = to_host(exec, found.i);
  const auto j = to_host(exec, found.j);
  const auto shifts = to_host(exec, found.shift);
  const auto vectors = to_host(exec, found.vectors);
  const auto distances = to_host(exec, found.distances);
  double error = 0;
  for (Index k = 0; k < found.size(); ++k) {
    Vector d = sample.box.lattice().cartesian(
        {1.0 * shifts[k][0], 1.0 * shifts[k][1], 1.0 * shifts[k][2]});
    for (int c = 0; c < 3; ++c) {
      d[c] += sample.atoms[j.at(k)][c] - sample.atoms[i.at(k)][c];
      error = std::max(error, std::abs(d[c] - vectors.at(k)[c]));
    }
    error = std::max(error, std::abs(std::hypot(d[0], d[1], d[2]) - distances.at(k)));
  }
  return error;
}

/// The same periodic images, from a cell with long and nearly parallel vectors.
Box sheared(const Box& box, RandomStream& random) {
  std::array cell{box.lattice().a, box.lattice().b, box.lattice().c};
  for (int from = 0; from < 2; ++from) {
    const int times = box.periodic(from) ? random.integer(-6, 6) : 0;
    for (int k = 0; k < 3; ++k) {
      cell[from + 1][k] += times * cell[from][k];
    }
  }
  return Box({cell[0], cell[1], cell[2]}, {box.periodic(0), box.periodic(1), box.periodic(2)});
}

void check_search(const Sample& sample) {
  for (const bool full : {false, true}) {
    const Neighbours found =
        find_neighbours({}, sample.box, upload(sample.atoms), sample.patches.cutoff,
                        {.full = full, .vectors = true, .distances = true});
    CHECK(sorted_neighbours(found) == expected_neighbours(sample, full));
    CHECK(vector_error(found, sample) < 1e-9);
  }
}

} // namespace

TEST_CASE("neighbours and their shifts are those of brute force, in tiny, skewed and open cells") {
  for (int seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    RandomStream random(1000 + seed);
    Sample sample = random_sample(random);
    sample.exclusions.clear();
    if (seed % 3 == 0) {
      sample.box = sheared(sample.box, random);
    }
    check_search(sample);
  }
}

TEST_CASE("neighbours are found on cell faces, at exact ties, in a vacuum and far apart") {
  // Face-centred cubic in its primitive cell: 12 and 6 neighbours, and then a tie.
  for (const double x : {0.0, -1e-52, 2.0}) {
    const Sample atom{
        Box({{0, 2, 2}, {2, 0, 2}, {2, 2, 0}}), {{x, x, 0}}, {.cutoff = std::sqrt(24.0)}};
    CHECK(find_neighbours({}, atom.box, upload(atom.atoms), atom.patches.cutoff, {.full = true})
              .size() == 18);
    check_search(atom);
  }
  Sample lattice{cube(12), {}, {.cutoff = 4}};
  for (int k = 0; k < 343; ++k) {
    const Indices site{k % 7, k / 7 % 7, k / 49};
    lattice.atoms.push_back(
        {2.0 * site[0], 2.0 * site[1], 2.0 * site[2]}); // Some are images of others.
  }
  check_search(lattice);
  for (const Box& box : {cube(20000), cube(20000, {true, false, true}), Box()}) {
    Sample droplets{box, cloud(300, 12), {.cutoff = 4}};
    for (int k = 0; k < 150; ++k) {
      droplets.atoms[k][1] -= 4 * 512; // which shares the keys of an open axis with the others
    }
    check_search(droplets);
  }
  check_search({cube(3), {}, {.cutoff = 4}});
}

TEST_CASE("a batch gives each structure's own neighbours") {
  RandomStream random(7);
  std::vector<Box> boxes;
  std::vector<Index> counts;
  std::vector<Vector> atoms;
  std::vector<Neighbour> expected;
  for (int k = 0; k < 40; ++k) {
    Sample sample = random_sample(random);
    sample.atoms.resize(k % 5 == 0 ? 0 : std::min<std::size_t>(sample.atoms.size(), 3 * k));
    sample.patches.cutoff = 4.5;
    sample.exclusions.clear();
    std::ranges::copy(expected_neighbours(sample, true, static_cast<int>(atoms.size())),
                      std::back_inserter(expected));
    boxes.push_back(sample.box);
    counts.push_back(std::ssize(sample.atoms));
    atoms.insert(atoms.end(), sample.atoms.begin(), sample.atoms.end());
  }
  const Neighbours found =
      find_neighbours({}, boxes, counts, upload(atoms), 4.5, {.full = true, .rows_only = true});
  CHECK(sorted_neighbours(found) == expected);
  CHECK(found.i.size() + found.vectors.size() + found.distances.size() == 0);
  CHECK(find_neighbours({}, {}, {}, upload({}), 4.5).size() == 0);
}

TEST_CASE("a list that is reused exports its neighbours in a strained cell, after wrapping") {
  const ExecutionSpace exec;
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    RandomStream random(1100 + seed);
    Sample sample = random_sample(random);
    sample.patches.skin = 0.6;
    const PairList list = sample.list();
    deform(sample, {{0.99, 0, 0}, {0.01, 1, 0}, {0, -0.01, 1.01}});
    hop_to_other_images(sample, random);
    const Box other_cell = cube(3.3);
    if (seed % 3 == 0) {
      sample.box = sheared(sample.box, random);
    }
    set_cell(exec, list, sample.box.lattice());
    // A cell does not strain its open axes, so along those the atoms have moved.
    if (!sample.box.periodic(0) || !sample.box.periodic(1) || !sample.box.periodic(2)) {
      build_list(exec, list, upload(sample.atoms));
    }
    const bool full = seed % 2 == 0;
    const Neighbours found = export_neighbours(exec, list, sample.box, upload(sample.atoms),
                                               {.full = full, .vectors = true, .distances = true});
    CHECK(sorted_neighbours(found) == expected_neighbours(sample, full));
    CHECK(vector_error(found, sample) < 1e-9);
    CHECK_THROWS_WITH(export_neighbours(exec, list, other_cell, upload(sample.atoms)),
                      ContainsSubstring("box: expected the list's present cell"));
  }
}

TEST_CASE("bad input to the neighbour search is refused") {
  std::vector<Vector> atoms = cloud(100, 10);
  const auto refuses = [&](const std::vector<Index>& counts, double cutoff, const char* message,
                           Index max_bytes = 1 << 20) {
    const std::vector<Box> boxes{cube(10), cube(1)};
    CHECK_THROWS_WITH(
        find_neighbours({}, boxes, counts, upload(atoms), cutoff, {.max_bytes = max_bytes}),
        ContainsSubstring(message));
  };
  refuses({100}, 3, "atom_counts: expected 2");
  refuses({50, 49}, 3, "add up to the 100 positions, got 99");
  refuses({101, -1}, 3, "got 101 for structure 0");
  refuses({99, 1}, 0, "cutoff");
  refuses({99, 1}, 65, "wide along a, got 65 in structure 1");
  refuses({1, 99}, 60, "at most 1048576 bytes");
  refuses({99, 1}, 3, "at most 100 bytes", 100);
  atoms[42][2] = std::nan("");
  refuses({99, 1}, 3, "for atom 42");
  // The first bad atom is named, whatever its fault, and even if the pairs are too many as well.
  atoms[17][0] = std::numeric_limits<double>::infinity();
  refuses({99, 1}, 3, "for atom 17", 100);
  atoms[5] = {9e8, 9e8, 0}; // It is in range, but too many cells away.
  refuses({1, 99}, 3, "for atom 5", std::numeric_limits<Index>::max());
}

TEST_CASE("neighbours go into the caller's own memory") {
  const ExecutionSpace exec;
  const auto positions = upload(std::vector<Vector>{{0, 0, 0}, {3, 0, 0}, {0, 4.5, 0}});
  const View<int*> pool("pool", 100);
  NeighbourForm form{.rows_only = true, .allocate = [&](Index pairs) {
                       Neighbours views;
                       views.j = View<int*>(pool.data(), pairs);
                       views.shift = View<Indices*>("shift", pairs);
                       return views;
                     }};
  const Neighbours list = find_neighbours(exec, Box(), positions, 4, form);
  CHECK(list.j.data() == pool.data());
  CHECK(to_host(exec, list.j) == std::vector{1});
  form.distances = true;
  CHECK_THROWS_WITH(find_neighbours(exec, Box(), positions, 4, form),
                    Catch::Matchers::ContainsSubstring("`allocate`: expected 1 elements"));
}

} // namespace tercet::md_sched::test
