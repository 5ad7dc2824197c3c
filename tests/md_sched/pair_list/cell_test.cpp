// SPDX-License-Identifier: BSD-3-Clause

// Cells that change, that are strongly sheared, or that are mostly vacuum.

#include "md_sched/list_helpers.hpp"

#include "support/listener.hpp"

#include <tercet/md_sched/traverse.hpp>

namespace tercet::md_sched::test {
namespace {

/// Smooth at the cutoff, so that it does not matter on which side float puts a pair.
NonbondedOptions smooth_terms(double cutoff) {
  return {.cutoff = cutoff,
          .lj = LennardJones::namd_switch,
          .switch_distance = 0.8 * cutoff,
          .ewald_alpha = 3.5 / cutoff};
}

/// Gives the list the sample's cell, and returns whether it had to be rebuilt.
bool follow(PairList& list, const Sample& sample) {
  const ExecutionSpace exec;
  set_cell(exec, list, sample.box.lattice());
  const bool stale = needs_rebuild(exec, list, upload(sample.atoms));
  if (stale) {
    build_list(exec, list, upload(sample.atoms));
  }
  return stale;
}

void translate(std::span<Vector> atoms, const Vector& by) {
  for (Vector& atom : atoms) {
    atom = {atom[0] + by[0], atom[1] + by[1], atom[2] + by[2]};
  }
}

/// U = 1 / r¹².
struct SoftSpheres {
  KOKKOS_FUNCTION PairTerm<float> operator()(int /*i*/, int /*j*/, float r2) const {
    const float inverse_r6 = 1 / (r2 * r2 * r2);
    return {.force_over_r = 12 * inverse_r6 * inverse_r6 / r2};
  }
};

} // namespace

TEST_CASE("a list follows a cell that is strained at random") {
  int reuses = 0;
  int rebuilds = 0;
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    RandomStream random(400 + seed);
    Sample sample = random_sample(random);
    PairList list = sample.list({.streaming = seed % 2 == 1});
    for (const double size : {0.002, 0.01, 0.01, 0.15}) {
      const auto some = [&] { return random.real(-size, size); };
      deform(sample, {{1 + some() - size, some(), some()},
                      {some(), 1 + some() - size, some()},
                      {some(), some(), 1 + some()}});
      ++(follow(list, sample) ? rebuilds : reuses);
      check_pairs(list, sample);
    }
    deform(sample, scaling(1.01));
    follow(list, sample);
    CHECK(force_error<double>(list, sample, smooth_terms(sample.patches.cutoff)) < 1e-9);
    CHECK(force_error<float>(list, sample, smooth_terms(sample.patches.cutoff)) < 1e-4);
  }
  CHECK(reuses > 10);
  CHECK(rebuilds > 10);
}

TEST_CASE("wrapping an atom into the cell is no move, also while the cell is sheared") {
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    RandomStream random(600 + seed);
    Sample sample = random_sample(random);
    // A cell does not strain its open axes.
    while (seed % 2 == 1 &&
           !(sample.box.periodic(0) && sample.box.periodic(1) && sample.box.periodic(2))) {
      sample = random_sample(random);
    }
    sample.patches.skin = 0.8;
    PairList list = sample.list();
    Sample moved = sample;
    moved.patches.skin = 0.4;
    jiggle(moved, random);
    if (seed % 2 == 1) {
      deform(moved, {{1, 0, 0}, {0.01, 0.99, 0}, {0, -0.01, 1}});
    }
    hop_to_other_images(moved, random);
    CHECK_FALSE(follow(list, moved));
    CHECK(force_error<double>(list, moved, smooth_terms(sample.patches.cutoff)) < 1e-9);
    check_pairs(list, moved);
    moved.atoms[0][0] += 0.9;
    CHECK(follow(list, moved));
  }
}

TEST_CASE("a step in a changed cell allocates nothing") {
  const ExecutionSpace exec;
  const Sample sample = block_of(6, cube(15), {.cutoff = 4, .skin = 1});
  const PairList list = sample.list();
  const auto positions = upload(sample.atoms);
  const Nonbonded terms(exec, sample.field(), smooth_terms(4));
  const View<float* [3]> forces("forces", sample.atoms.size());
  const tercet::test::Listener listener;
  set_cell(exec, list, {{15.01, 0, 0}, {0.01, 15, 0}, {0, 0, 14.99}});
  compute_forces(exec, list, positions, terms, forces, {.checked = true});
  CHECK(tercet::test::Listener::allocations == 0);
}

TEST_CASE("compression uses up the skin, and moves with the cell do not") {
  const ExecutionSpace exec;
  Sample start = block_of(6, cube(15), {.cutoff = 4, .skin = 1});
  translate(start.atoms, {300, 0, 0});
  PairList list = start.list();
  const auto is_stale = [&](double factor, double move) {
    Sample sample = start;
    deform(sample, scaling(factor));
    sample.atoms[5][1] += move;
    set_cell(exec, list, sample.box.lattice());
    return needs_rebuild(exec, list, upload(sample.atoms));
  };
  // An atom may move by (5 factor - 4) / 2.
  CHECK_FALSE(is_stale(1.1, 0.74));
  CHECK(is_stale(1.1, 0.76));
  CHECK_FALSE(is_stale(0.9, 0.24));
  CHECK(is_stale(0.9, 0.26));
  CHECK_FALSE(is_stale(0.81, 0));
  CHECK(is_stale(0.79, 0));
  CHECK_THROWS_WITH(count_pairs(exec, list, upload(start.atoms)), ContainsSubstring("strain"));
  CHECK_FALSE(is_stale(1, 0.49));

  CHECK_THROWS_WITH(set_cell(exec, list, scaling(0)), ContainsSubstring("lattice"));
  check_pairs(list, start);
}

TEST_CASE("a cell that outgrows its patches gets new ones, unless the caller knows their pids") {
  const ExecutionSpace exec;
  const Sample start =
      block_of(6, cube(15), {.cutoff = 4, .skin = 1, .padding = 0, .min_atoms_per_patch = 0});
  Sample smaller = start;
  deform(smaller, scaling(0.7));
  for (const bool streaming : {false, true}) {
    PairList list = start.list({.streaming = streaming});
    CHECK(follow(list, smaller));
    check_pairs(list, smaller);
    CHECK((tercet::detail::state_of(list).patch_count == 27) == streaming);
  }
  PairList share = start.list({.computes = to_device(exec, "all", computes_of(start.grid()))});
  CHECK_THROWS_WITH(follow(share, smaller), ContainsSubstring("make a new grid"));

  Sample in_vacuum = start;
  in_vacuum.box = cube(9999);
  PairList list = start.list();
  CHECK(follow(list, in_vacuum));
  check_pairs(list, in_vacuum);
  CHECK_FALSE(tercet::detail::state_of(list).wide);
}

TEST_CASE("a cell whose tilt flips by a whole vector keeps its list") {
  Sample sample =
      block_of(6, Box({{15, 0, 0}, {7.4, 15, 0}, {0, 0, 15}}), {.cutoff = 4, .skin = 1});
  PairList list = sample.list();
  sample.box = Box({{15, 0, 0}, {7.6 - 15, 15, 0}, {0, 0, 15}});
  CHECK_FALSE(follow(list, sample));
  check_pairs(list, sample);
}

TEST_CASE("an unreduced cell has the pairs of its reduced cell") {
  const ExecutionSpace exec;
  const Sample atom{Box({{3, 0, 0}, {18, 3, 0}, {0, 18, 3}}), {{0, 0, 0}}, {.cutoff = 5}};
  PairList alone = atom.list();
  CHECK(count_pairs(exec, alone, upload(atom.atoms)) == (6 + 12) / 2);

  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    RandomStream random(500 + seed);
    Sample sample = random_sample(random);
    const auto unreduced = [&random, seed](const Box& box) {
      std::array cell{box.lattice().a, box.lattice().b, box.lattice().c};
      for (int d = 0; d < 2; ++d) {
        const int to = (seed + d + 1) % 3;
        const int from = (seed + d) % 3;
        const int times = box.periodic(from) ? random.integer(-30, 30) : 0;
        for (int k = 0; k < 3; ++k) {
          cell[to][k] += times * cell[from][k];
        }
      }
      return Box({cell[0], cell[1], cell[2]}, {box.periodic(0), box.periodic(1), box.periodic(2)});
    };
    Sample sheared = sample;
    sheared.box = unreduced(sample.box);
    PairList list = sheared.list();
    check_pairs(list, sample);

    deform(sample, scaling(0.99));
    sheared = sample;
    sheared.box = unreduced(sample.box);
    follow(list, sheared);
    check_pairs(list, sample);
  }
}

TEST_CASE("float is as accurate in a large empty cell as in a small one") {
  const ExecutionSpace exec;
  const NonbondedOptions options = smooth_terms(6);
  for (const double edge : {40.0, 130.0, 999.0, 9999.0}) {
    CAPTURE(edge);
    Sample sample = block_of(7, cube(edge), {.cutoff = 6});
    // Across a corner of the cell.
    translate(sample.atoms, {edge / 2 - 8, edge / 2 - 8, -8});
    PairList list = sample.list();
    CHECK(force_error<float>(list, sample, options) < 1e-5);

    // The atoms drift away from their patches.
    translate(sample.atoms, {edge / 3, edge / 7, 0});
    build_list(exec, list, upload(sample.atoms));
    CHECK(force_error<float>(list, sample, options) < 1e-5);
  }
}

TEST_CASE("float is accurate for two distant droplets, with or without a cell") {
  for (const Box& box : {cube(9999), Box()}) {
    Sample sample = block_of(7, box, {.cutoff = 6});
    translate(std::span(sample.atoms).first(147), {4000, -3000, 2000});
    PairList list = sample.list();
    CHECK(force_error<float>(list, sample, smooth_terms(6)) < 1e-5);

    const View<float* [3]> forces("forces", sample.atoms.size());
    traverse(ExecutionSpace(), list, upload(sample.atoms), SoftSpheres{}, forces);
    sample.c12 = {1};
    sample.c6 = {0};
    const auto expected = reference::forces(sample.expected_pairs(), sample.field(),
                                            {.cutoff = 6, .coulomb = Coulomb::none});
    CHECK(relative_error(download(forces), expected.forces) < 1e-5);
  }
}

TEST_CASE("a droplet with more atoms than a patch holds runs in a large cell", "[long]") {
  Sample sample = block_of(65, Box(), {.cutoff = 4});
  translate(sample.atoms, {50, 50, 50});
  PairList open = sample.list();
  const auto expected = forces_of<double>(open, sample, smooth_terms(4));
  sample.box = cube(9999);
  PairList list = sample.list();
  CHECK(relative_error(forces_of<float>(list, sample, smooth_terms(4)).forces, expected.forces) <
        1e-5);
}

} // namespace tercet::md_sched::test
