// SPDX-License-Identifier: BSD-3-Clause

#include "md_sched/list_helpers.hpp"
#include "world.hpp"

#include <tercet/md_sched/split_list.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

namespace tercet::md_sched::test {
namespace {

std::vector<Vector> picked(const std::vector<Vector>& all, const std::vector<int>& atoms) {
  std::vector<Vector> some(atoms.size());
  std::ranges::transform(atoms, some.begin(), [&](int atom) { return all[atom]; });
  return some;
}

/// Over all ranks, since one may own no atom.
template <class Real>
double error_over_ranks(const Ranks& ranks, const View<Real* [3]>& forces,
                        const std::vector<int>& own, const std::vector<Vector>& expected) {
  std::vector<Vector> all(expected.size());
  const auto atoms = ranks.gather(own);
  const auto parts = ranks.gather(download(forces));
  for (int r = 0; r < ranks.size(); ++r) {
    for (std::size_t k = 0; k < atoms[r].size(); ++k) {
      all[atoms[r][k]] = parts[r][k];
    }
  }
  return relative_error(all, expected);
}

TEST_CASE("forces across ranks are those of one process, wherever patches and atoms live") {
  const ExecutionSpace exec;
  for (int seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const Ranks ranks = tercet::test::world(seed % 2 == 1);
    RandomStream random(seed);
    Sample sample = random_sample(random);
    const PatchGrid grid = sample.grid();
    std::vector<int> home(grid.patch_count());
    std::ranges::generate(home, [&] { return random.integer(0, ranks.size() - 1); });
    std::vector<int> own;
    for (int atom = static_cast<int>(sample.atoms.size()) - 1; atom >= 0; --atom) {
      const int at_home = home[reference::patch_of(grid, sample.atoms[atom])];
      if ((seed % 3 == 0 ? atom % ranks.size() : at_home) == ranks.rank()) {
        own.push_back(atom);
      }
    }
    const WorkOrder order = seed % 4 == 0 ? WorkOrder::registration : WorkOrder::priority;
    SplitList list(exec, ranks, grid, {home, own, order}, upload(picked(sample.atoms, own)),
                   {.cutoff = sample.patches.cutoff,
                    .skin = sample.patches.skin,
                    .exclusions = to_device(exec, "exclusions", sample.exclusions)});
    const NonbondedOptions options{.cutoff = sample.patches.cutoff, .ewald_alpha = 0.3};
    const Nonbonded terms = make_terms(exec, list, sample.field(), options);

    jiggle(sample, random);
    PairList alone = sample.list();
    const reference::Forces expected = forces_of<double>(alone, sample, options);
    const auto positions = upload(picked(sample.atoms, own));
    CHECK_FALSE(needs_rebuild(exec, list, positions));
    const View<float* [3]> single("forces", own.size());
    compute_forces(exec, list, positions, terms, single);
    CHECK(error_over_ranks(ranks, single, own, expected.forces) < 1e-4);
    const View<double* [3]> forces("forces", own.size());
    Totals totals;
    compute_forces(exec, list, positions, terms, forces, &totals);
    CHECK(error_over_ranks(ranks, forces, own, expected.forces) < 1e-11);
    CHECK(relative_error(rows_of(totals), rows_of(expected.totals)) < 1e-11);
    CHECK(std::abs(totals.energy[0] - expected.totals.energy[0]) <=
          1e-11 * std::abs(expected.totals.energy[0]));

    sample.atoms[0][0] += 2;
    CHECK(needs_rebuild(exec, list, upload(picked(sample.atoms, own))));
  }
}

TEST_CASE("a split list follows its cell, and a stale one is an error on all ranks") {
  const ExecutionSpace exec;
  const Ranks ranks = tercet::test::world();
  Sample sample = block_of(10, cube(25), {.cutoff = 4, .skin = 1, .padding = 0});
  const PatchGrid grid = sample.grid();
  std::vector<int> home(grid.patch_count());
  for (int pid = 0; pid < grid.patch_count(); ++pid) {
    home[pid] = static_cast<int>(pid * Index{ranks.size()} / grid.patch_count());
  }
  std::vector<int> own;
  for (int atom = 0; atom < std::ssize(sample.atoms); ++atom) {
    if (home[reference::patch_of(grid, sample.atoms[atom])] == ranks.rank()) {
      own.push_back(atom);
    }
  }
  const auto positions = [&] { return upload(picked(sample.atoms, own)); };
  SplitList list(exec, ranks, grid, {home, own}, positions(), {.cutoff = 4, .skin = 1});
  const NonbondedOptions options{.cutoff = 4, .ewald_alpha = 0.7};
  const Nonbonded terms = make_terms(exec, list, sample.field(), options);
  deform(sample, scaling(0.95));
  set_cell(exec, list, sample.box.lattice());
  CHECK_FALSE(needs_rebuild(exec, list, positions()));

  const View<double* [3]> forces("forces", own.size());
  const Vector place = sample.atoms[321];
  sample.atoms[321][0] += 0.45;
  CHECK_THROWS_WITH(compute_forces(exec, list, positions(), terms, forces),
                    ContainsSubstring("atom 321"));
  sample.atoms[321] = place;
  compute_forces(exec, list, positions(), terms, forces);
  const auto expected = reference::forces(sample.expected_pairs(), sample.field(), options);
  CHECK(error_over_ranks(ranks, forces, own, expected.forces) < 1e-9);
}

TEST_CASE(
    "a split list is rebuilt in place, with the terms of excluded pairs and the atoms' sums") {
  const ExecutionSpace exec;
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const Ranks ranks = tercet::test::world(seed % 2 == 1);
    RandomStream random(50 + seed);
    Sample sample = random_sample(random);
    // Only pairs within the cutoff are sure to lie in neighbouring patches.
    const auto excluded = reference::excluded_pairs(sample.box, sample.atoms, sample.exclusions);
    sample.exclusions.clear();
    for (const auto& [i, j, d] : excluded) {
      if (std::hypot(d[0], d[1], d[2]) < sample.patches.cutoff) {
        sample.exclusions.push_back({j, i});
      }
    }
    add_exceptions(sample, random);
    const PatchGrid grid = sample.grid();
    std::vector<int> home(grid.patch_count());
    std::ranges::generate(home, [&] { return random.integer(0, ranks.size() - 1); });
    const auto deal = [&](int ranks_with_atoms) {
      std::vector<int> own = first_atoms(sample.atoms.size());
      std::erase_if(own,
                    [&](int) { return random.integer(0, ranks_with_atoms - 1) != ranks.rank(); });
      return own;
    };
    std::vector<int> own = deal(ranks.size());
    const auto positions = [&] { return upload(picked(sample.atoms, own)); };
    const SplitList list(exec, ranks, grid, {home, own}, positions(),
                         {.cutoff = sample.patches.cutoff,
                          .skin = sample.patches.skin,
                          .exclusions = to_device(exec, "exclusions", sample.exclusions)});
    const NonbondedOptions options{
        .cutoff = sample.patches.cutoff, .ewald_alpha = 0.3, .correct_exclusions = true};
    for (int step = 0; step < 2; ++step) {
      const Nonbonded old_terms = make_terms(exec, list, sample.field(), options);
      deform(sample, scaling(0.9));
      hop_to_other_images(sample, random);
      set_cell(exec, list, sample.box.lattice());
      if (step == 0) {
        build_list(exec, list, positions());
      } else {
        own = deal(seed % 3 == 0 ? 1 : ranks.size());
        sample.exceptions.clear();
        sample.exclusions.resize(sample.exclusions.size() / 2);
        build_list(exec, list, positions(), own, to_device(exec, "fewer", sample.exclusions));
      }
      const View<double* [3]> forces("forces", own.size());
      const View<double*> energies("energies", own.size());
      const View<double* [6]> virials("virials", own.size());
      CHECK_THROWS_WITH(compute_forces(exec, list, positions(), old_terms, forces),
                        ContainsSubstring("call make_terms again"));
      const Nonbonded terms = make_terms(exec, list, sample.field(), options);
      Totals totals;
      compute_forces(exec, list, positions(), terms, forces,
                     {.totals = &totals, .atom_energies = energies, .atom_virials = virials});
      reference::Forces expected = sample.expected_forces(options);
      CHECK(atom_sum_error(energies, virials, expected, own) < 1e-9);
      CHECK(std::abs(totals.total_energy() / expected.totals.total_energy() - 1) < 1e-9);
      compute_forces(exec, list, positions(), terms, forces, {.add = true});
      for (Vector& force : expected.forces) {
        force = {2 * force[0], 2 * force[1], 2 * force[2]};
      }
      CHECK(error_over_ranks(ranks, forces, own, expected.forces) < 1e-9);
    }
  }
}

TEST_CASE("a split list searches once when rebuilt, and refuses terms between distant patches") {
  const ExecutionSpace exec;
  Sample sample = block_of(10, cube(25), {.cutoff = 4, .padding = 0, .min_atoms_per_patch = 0});
  const Partition partition(exec, tercet::test::world(), sample.box, upload(sample.atoms),
                            sample.patches);
  const auto positions = partition.own_positions(exec, upload(sample.atoms));
  const SplitList list(
      exec, partition, positions,
      {.cutoff = 4, .exclusions = to_device(exec, "far", std::vector<AtomPair>{{0, 555}})});
  static int searches = 0;
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](const char* label, std::uint32_t, std::uint64_t*) {
        searches += std::string_view(label).ends_with("list::search") ? 1 : 0;
      });
  build_list(exec, list, positions);
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  CHECK(searches == 1);

  const View<double* [3]> forces("forces", positions.extent(0));
  const Nonbonded terms = make_terms(exec, list, sample.field(),
                                     {.cutoff = 4, .ewald_alpha = 0.7, .correct_exclusions = true});
  CHECK_THROWS_WITH(compute_forces(exec, list, positions, terms, forces),
                    ContainsSubstring("1 are further apart"));
}

TEST_CASE("a position that is not finite on one rank is an error on all") {
  const Ranks ranks = tercet::test::world();
  RandomStream random(1);
  const PatchGrid grid = random_sample(random).grid();
  const std::vector<int> home(grid.patch_count());
  const std::vector<int> own{ranks.rank()};
  const double x = ranks.rank() == ranks.size() - 1 ? std::nan("") : 0;
  CHECK_THROWS_WITH(SplitList({}, ranks, grid, {home, own}, upload({{x, 0, 0}}), {.cutoff = 1}),
                    Catch::Matchers::ContainsSubstring("positions: expected finite"));
}

} // namespace
} // namespace tercet::md_sched::test
