// SPDX-License-Identifier: BSD-3-Clause

// Pair lists against brute force, and the faults that users of similar codes have met.

#include "md_sched/list_helpers.hpp"

#include <numbers>

namespace tercet::md_sched::test {
namespace {

/// Checks the pairs, and returns their number.
Index checked_count(const Box& box, const std::vector<Vector>& atoms, double cutoff) {
  const Sample sample{box, atoms, {.cutoff = cutoff, .padding = 0}};
  PairList list = sample.list();
  check_pairs(list, sample);
  return count_pairs(ExecutionSpace(), list, upload(atoms));
}

} // namespace

TEST_CASE("lists hold exactly the pairs of brute force, also after the atoms have moved") {
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    Sample sample = random_sample(random);
    ListOptions options;
    if (seed % 2 == 1) {
      options.urgency = random_urgency(sample.grid(), random);
    }
    PairList list = sample.list(options);
    check_pairs(list, sample);
    jiggle(sample, random);
    CHECK_FALSE(needs_rebuild(ExecutionSpace(), list, upload(sample.atoms)));
    check_pairs(list, sample);
  }
}

TEST_CASE("a list that is built again has the same pairs in the same order") {
  // On a GPU the first build and the later ones run different schedules.
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const ExecutionSpace exec;
    RandomStream random(1200 + seed);
    const Sample sample = random_sample(random);
    PairList list = sample.list({.urgency = random_urgency(sample.grid(), random)});
    const auto positions = upload(sample.atoms);
    const auto before = to_host(exec, export_pairs(exec, list, positions, true).separations);
    build_list(exec, list, positions);
    CHECK(to_host(exec, export_pairs(exec, list, positions, true).separations) == before);
    check_pairs(list, sample);
  }
}

TEST_CASE("a list says when it needs rebuilding, and grows") {
  const ExecutionSpace exec;
  Sample sample{cube(30), cloud(900, 30), {.cutoff = 5, .skin = 1}};
  PairList list(exec, sample.grid(), 900, {.cutoff = 5, .skin = 1});
  CHECK(needs_rebuild(exec, list, upload(sample.atoms)));
  CHECK_THROWS_WITH(count_pairs(exec, list, upload(sample.atoms)), ContainsSubstring("build_list"));
  const ListSize sparse = build_list(exec, list, upload(sample.atoms));
  sample.atoms[899][1] += 0.501;
  CHECK(needs_rebuild(exec, list, upload(sample.atoms)));
  CHECK_THROWS_WITH(count_pairs(exec, list, upload(sample.atoms)), ContainsSubstring("skin"));
  sample.atoms = cloud(900, 4);
  CHECK(build_list(exec, list, upload(sample.atoms)).pages > 2 * sparse.pages);
  check_pairs(list, sample);
}

TEST_CASE("pairs survive atoms outside a tilted cell") {
  const Lattice lattice{{14, 0, 0}, {6, 13, 0}, {-5, 6, 12}};
  auto atoms = cloud(300, 12);
  const Index inside = checked_count(Box(lattice), atoms, 4);
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    for (int k = 0; k < 3; ++k) {
      atoms[i][k] += 2 * (i % 2 == 0 ? lattice.b[k] : lattice.c[k]);
    }
  }
  CHECK(checked_count(Box(lattice), atoms, 4) == inside);
}

TEST_CASE("the nearest image is found in a very oblique cell") {
  const auto cosine = [](double degrees) { return std::cos(degrees * std::numbers::pi / 180); };
  const double sine = cosine(90 - 17.52);
  const double cx = 20 * cosine(56.39);
  const double cy = 20 * (cosine(41.55) - cosine(56.39) * cosine(17.52)) / sine;
  const Box box({{20, 0, 0},
                 {20 * cosine(17.52), 20 * sine, 0},
                 {cx, cy, std::sqrt(400 - cx * cx - cy * cy)}});
  const Sample near{box, {{8.029, 5.236, 5.067}, {13.771, 5.666, 14.13}}, {.cutoff = 6.97}};
  CHECK(checked_count(box, near.atoms, 6.98) == checked_count(box, near.atoms, 6.97) + 1);
}

TEST_CASE("rounding at a cell face neither drops nor doubles a pair") {
  const Box fcc({{0, 2, 2}, {2, 0, 2}, {2, 2, 0}});
  CHECK(checked_count(fcc, {{0, 0, 0}}, 3) == 6);
  CHECK(checked_count(fcc, {{0, 0, 0}}, 4) == 6);
  CHECK(checked_count(fcc, {{-1e-52, 0, 0}}, 4.001) == 9);
  CHECK(checked_count(cube(20), {{-1e-52, 0, 0}, {20, 1, 0}, {10, 10, 10}, {-10, 10, 11}}, 3) == 2);
}

TEST_CASE("an open axis is not wrapped") {
  const std::vector<Vector> atoms{{1, 1, 1}, {1, 1, 21}, {19.5, 1, 22}};
  CHECK(checked_count(cube(20, {true, true, false}), atoms, 3) == 1);
  CHECK(checked_count(cube(20), atoms, 3) == 3);
}

TEST_CASE("flat, huge and mostly empty systems have their pairs") {
  CHECK(checked_count(Box(), {{3, 3, 3}, {4, 3, 3}}, 2) == 1);
  CHECK(checked_count(cube(20000), {{0.5, 3, 3}, {19999.5, 3, 3}}, 2) == 1);
  auto atoms = cloud(200, 10);
  const Index near = checked_count(Box(), atoms, 3);
  atoms.push_back({9e8, -9e8, 5});
  atoms.push_back({9e8 + 2.9, -9e8, 5});
  CHECK(checked_count(Box(), atoms, 3) == near + 1);
}

TEST_CASE("the last cluster may be almost empty") {
  for (const int count : {0, 1, 7, 8, 9, 32, 33, 65}) {
    CHECK(checked_count(Box(), cloud(count, 3), 6) == count * (count - 1) / 2);
    checked_count(cube(7), cloud(count, 7), 3);
  }
}

TEST_CASE("more than 2^31 pairs are counted", "[long]") {
  constexpr Index count = 65537;
  const Sample sample{cube(40), cloud(count, 3), {.cutoff = 6}};
  PairList list = sample.list();
  CHECK(count_pairs(ExecutionSpace(), list, upload(sample.atoms)) == count * (count - 1) / 2);
}

TEST_CASE("a position that is not finite is named, and the list stays as it was") {
  const Sample sample{cube(20), cloud(100, 20), {.cutoff = 5}};
  PairList list = sample.list();
  for (const double bad : {std::nan(""), HUGE_VAL}) {
    auto atoms = sample.atoms;
    atoms[41][2] = bad;
    CHECK(needs_rebuild(ExecutionSpace(), list, upload(atoms)));
    CHECK_THROWS_WITH(build_list(ExecutionSpace(), list, upload(atoms)),
                      ContainsSubstring("atom 41"));
  }
  check_pairs(list, sample);
}

TEST_CASE("a list that is just too large is refused before any search") {
  // Each of the 81 clusters would have 27 million entries.
  const Sample water{cube(18.62), cloud(648, 18.62), {.cutoff = 500}};
  CHECK_THROWS_WITH(PairList(ExecutionSpace(), water.grid(), 648, {.cutoff = 500}),
                    ContainsSubstring("pair list of at most"));
}

TEST_CASE("bad options of a list are refused") {
  const ExecutionSpace exec;
  const Sample sample{cube(30), cloud(2000, 30), {.cutoff = 5}};
  const auto refuses = [&](const ListOptions& options, const char* message) {
    const auto build = [&] {
      PairList list(exec, sample.grid(), 2000, options);
      build_list(exec, list, upload(sample.atoms));
    };
    CHECK_THROWS_WITH(build(), ContainsSubstring(message));
  };
  refuses({}, "cutoff: expected");
  refuses({.cutoff = 5, .skin = -1}, "skin: expected");
  refuses({.cutoff = 9, .skin = 2}, "grid: expected patches that reach");
  refuses({.cutoff = 5, .exclusions = to_device(exec, "e", std::vector<AtomPair>{{3, 2000}})},
          "exclusion 0");
  refuses({.cutoff = 5, .urgency = View<std::uint64_t*>("u", 2)}, "urgency");
  refuses({.cutoff = 5, .computes = to_device(exec, "c", std::vector<Compute>{{0, 999}})},
          "compute 0");
  refuses({.cutoff = 5, .computes = to_device(exec, "c", std::vector<Compute>(2))}, "a repeat");
  refuses({.cutoff = 5, .max_bytes = 1000}, "at most 1000 bytes");
  refuses({.cutoff = 5, .max_bytes = 100000}, "at most 100000 bytes");

  const Sample crowd{Box(), cloud((1 << 18) + 1, 1e-3), {.cutoff = 5}};
  const PatchGrid one_patch(Box(), {});
  PairList list(exec, one_patch, std::ssize(crowd.atoms), {.cutoff = 5});
  CHECK_THROWS_WITH(build_list(exec, list, upload(crowd.atoms)),
                    ContainsSubstring("atoms in a patch"));
}

} // namespace tercet::md_sched::test
