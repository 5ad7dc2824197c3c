// SPDX-License-Identifier: BSD-3-Clause

#include "md_sched/forces/samples.hpp"

#include "support/listener.hpp"

#include <tercet/md_sched/placement.hpp>
#include <tercet/md_sched/traverse.hpp>

#include <limits>
#include <numeric>

namespace tercet::md_sched::test {
namespace {

/// The root of the summed squares of k qi qj / r. Screening is subtracted from those terms, so
/// their rounding remains even where it leaves almost no energy.
double unscreened_size(const Sample& sample, const auto& pairs, const NonbondedOptions& options) {
  double size = 0;
  for (const auto& [i, j, d] : pairs) {
    size = std::hypot(size, sample.charges[i] * sample.charges[j] / std::hypot(d[0], d[1], d[2]));
  }
  return options.coulomb_constant * size;
}

/// U = (i + j) r² / 2, and a count of the calls.
struct Springs {
  KOKKOS_FUNCTION PairTerm<double> operator()(int i, int j, double r2) const {
    return {-1.0 * (i + j), (i + j) * r2 / 2, 1};
  }
};

} // namespace

TEST_CASE("forces, energies and virial equal the reference in random cells") {
  for (int seed = 0; seed < 45; ++seed) {
    CAPTURE(seed);
    RandomStream random(100 + seed);
    Sample sample = random_sample(random);
    PairList list = sample.list(
        {.urgency = random_urgency(sample.grid(), random), .repeatable = seed % 4 == 0});
    jiggle(sample, random);
    const NonbondedOptions options = terms_for(seed, sample.patches.cutoff);
    const auto pairs = sample.expected_pairs();
    const auto expected = reference::forces(pairs, sample.field(), options);
    // Charges of both signs cancel, so the size of their energy is that of like charges.
    Sample alike = sample;
    std::ranges::transform(sample.charges, alike.charges.begin(), [](double q) { return fabs(q); });
    std::ranges::transform(sample.c6, alike.c6.begin(), std::negate());
    const Totals size = reference::forces(pairs, alike.field(), options).totals;
    const auto check = [&](const reference::Forces& found, double tolerance, double rounding) {
      CHECK(relative_error(found.forces, expected.forces) < tolerance);
      CHECK(relative_error(rows_of(found.totals), rows_of(expected.totals)) < tolerance);
      for (int k = 0; k < 2; ++k) {
        CHECK(std::abs(found.totals.energy[k] - expected.totals.energy[k]) <=
              tolerance * size.energy[k] + (k == 1 ? rounding : 0));
      }
    };
    check(forces_of<double>(list, sample, options), 1e-9, 0);
    check(forces_of<float>(list, sample, options), 1e-4,
          4 * std::numeric_limits<float>::epsilon() * unscreened_size(sample, pairs, options));
  }
}

TEST_CASE("shifted and force-switched Lennard-Jones equal the reference, and end at 0") {
  for (const LennardJones form :
       {LennardJones::shifted, LennardJones::force_switch, LennardJones::gromacs_switch}) {
    CAPTURE(form);
    const NonbondedOptions options{
        .cutoff = 5, .lj = form, .coulomb = Coulomb::none, .switch_distance = 3.5};
    const Sample sample = liquid();
    PairList list = sample.list();
    CHECK(force_error<double>(list, sample, options) < 1e-12);
    CHECK(force_error<float>(list, sample, options) < 1e-4);
    const double energy =
        reference::forces(sample.expected_pairs(), sample.field(), options).totals.energy[0];
    CHECK(std::abs(forces_of<double>(list, sample, options).totals.energy[0] / energy - 1) < 1e-12);

    // The energy and the force of two atoms.
    const auto at = [&](double r) {
      const Sample two{Box(), {{r, 0, 0}, {0, 0, 0}}, {.cutoff = 5}, {}, {0, 0}, {0, 0}, {900},
                       {30}};
      PairList pair = two.list();
      const reference::Forces found = forces_of<double>(pair, two, options);
      return std::pair(found.totals.energy[0], found.forces[0][0]);
    };
    for (const double r : {2.0, 3.5, 4.2}) {
      CHECK(std::abs((at(r - 1e-6).first - at(r + 1e-6).first) / 2e-6 / at(r).second - 1) < 1e-6);
    }
    CHECK(std::abs(at(5 - 1e-7).first) < 1e-9);
    CHECK((std::abs(at(5 - 1e-7).second) < 1e-9) == (form != LennardJones::shifted));
  }
}

TEST_CASE("a caller's functor meets each pair once") {
  for (int seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    RandomStream random(200 + seed);
    const Sample sample = random_sample(random);
    PairList list = sample.list();
    const View<double* [3]> forces("forces", sample.atoms.size());
    Totals totals;
    traverse(ExecutionSpace(), list, upload(sample.atoms), Springs{}, forces, {.totals = &totals});
    std::vector<Vector> expected(sample.atoms.size());
    double energy = 0;
    const auto pairs = sample.expected_pairs();
    for (const auto& [i, j, d] : pairs) {
      for (int k = 0; k < 3; ++k) {
        expected[i][k] -= (i + j) * d[k];
        expected[j][k] += (i + j) * d[k];
        energy += (i + j) * d[k] * d[k] / 2;
      }
    }
    CHECK(totals.energy[1] == static_cast<double>(pairs.size()));
    CHECK(std::abs(totals.energy[0] - energy) <= 1e-12 * energy);
    CHECK(relative_error(download(forces), expected) < 1e-9);
  }
}

TEST_CASE("a traversal takes a pair only if it is more than 1e-9 inside the cutoff") {
  for (const double distance : {4 - 2e-9, 4 - 0.5e-9, 4.0}) {
    CAPTURE(distance);
    const Sample sample{Box(), {{0, 0, 0}, {distance, 0, 0}}, {.cutoff = 4, .skin = 1}};
    PairList list = sample.list();
    Totals totals;
    traverse(ExecutionSpace(), list, upload(sample.atoms), Springs{},
             View<double* [3]>("forces", 2), { .totals = &totals });
    CHECK(totals.energy[1] == (distance < 4 - 1e-9 ? 1 : 0));
  }
}

TEST_CASE("repeatable sums do not depend on the order of the work") {
  const Sample sample = liquid();
  const NonbondedOptions options = terms_for(0, 5);
  // With one compute for each patch, urgency changes the order of the pages but not their content.
  std::vector<Compute> computes = computes_of(sample.grid());
  computes.resize(27);
  RandomStream random(1);
  const auto run = [&](ListOptions list_options) {
    list_options.repeatable = true;
    PairList list = sample.list(list_options);
    const auto result = forces_of<float>(list, sample, options);
    return std::tuple(result.forces, forces_of<double>(list, sample, options).forces,
                      result.totals.energy, result.totals.virial);
  };
  const auto share = to_device(ExecutionSpace(), "computes", computes);
  CHECK(run({.computes = share}) ==
        run({.urgency = random_urgency(sample.grid(), random), .computes = share}));
  const auto first = run({});
  for (int repeat = 0; repeat < 5; ++repeat) {
    CHECK(run({}) == first);
  }
  PairList list = sample.list({.repeatable = true});
  for (const Vector& force : forces_of<double>(list, sample, options).forces) {
    REQUIRE(std::fmod(force[0], 0x1p-32) == 0);
  }
}

TEST_CASE("a traversal neither allocates nor fences globally") {
  const ExecutionSpace exec;
  const Sample sample = liquid();
  PairList list = sample.list({.streaming = true});
  const auto positions = upload(sample.atoms);
  const Nonbonded terms(exec, sample.field(), terms_for(0, 5));
  const View<float* [3]> forces("forces", 1000);
  Totals totals;
  const tercet::test::Listener listener;
  compute_forces(exec, list, positions, terms, forces);
  compute_forces(exec, list, positions, terms, forces, {&totals, [](int, auto) {}});
  CHECK(tercet::test::Listener::allocations == 0);
  CHECK(tercet::test::Listener::global_fences == 0);
}

TEST_CASE("a stale list is an error if the call waits and NaN if not, and works again afterwards") {
  const ExecutionSpace exec;
  const Sample sample = liquid();
  PairList list = sample.list({.streaming = true});
  const Nonbonded terms(exec, sample.field(), terms_for(0, 5));
  const View<double* [3]> forces("forces", 1000);
  const auto good = forces_of<double>(list, sample, terms_for(0, 5));
  for (const double move : {0.26, std::nan("")}) {
    Sample moved = sample;
    moved.atoms[7][0] += move;
    const auto positions = upload(moved.atoms);
    compute_forces(exec, list, positions, terms, forces);
    CHECK(std::isnan(download(forces)[500][1]));
    Totals totals;
    for (const Extras<double>& extras :
         {Extras<double>{.totals = &totals}, Extras<double>{.on_ready = [](int, auto) {}},
          Extras<double>{.checked = true}}) {
      CHECK_THROWS_WITH(compute_forces(exec, list, positions, terms, forces, extras),
                        ContainsSubstring("atom 7 is not; the list needs rebuilding"));
    }
    CHECK(totals.energy[0] == 0);
    CHECK(relative_error(forces_of<double>(list, sample, terms_for(0, 5)).forces, good.forces) <
          1e-14);
  }
}

TEST_CASE("a position that is not finite leaves nothing behind in the slots of the padding") {
  Sample sample = liquid();
  PairList list = sample.list();
  Sample broken = sample;
  std::ranges::fill(broken.atoms, Vector{std::nan(""), 0, 0});
  CHECK_THROWS_WITH(forces_of<double>(list, broken, terms_for(0, 5)),
                    ContainsSubstring("rebuilding"));
  for (Vector& atom : sample.atoms) {
    atom[0] += 1.3; // Now the patches hold other numbers of atoms.
  }
  build_list(ExecutionSpace(), list, upload(sample.atoms));
  CHECK(force_error<double>(list, sample, terms_for(0, 5)) < 1e-9);
}

TEST_CASE("atoms with no term between them may overlap, and others are an error") {
  // Atoms 0 and 1 coincide. Type 1 has no Lennard-Jones term.
  Sample sample = block_of(4, cube(12), {.cutoff = 5});
  sample.atoms[1] = sample.atoms[0];
  sample.c12 = {900, 0, 0, 0};
  sample.c6 = {30, 0, 0, 0};
  PairList list = sample.list();
  const auto with = [&](double charge0, int type0, double charge1, int type1) {
    Sample changed = sample;
    changed.charges[0] = charge0;
    changed.charges[1] = charge1;
    changed.types[0] = type0;
    changed.types[1] = type1;
    return changed;
  };
  for (const int seed : {0, 1, 2, 6}) {
    CAPTURE(seed);
    const NonbondedOptions options = terms_for(seed, 5);
    for (const Sample& harmless : {with(0.5, 0, 0, 1), with(0, 0, 0.5, 1), with(0, 1, 0, 1)}) {
      CHECK(force_error<double>(list, harmless, options) < 1e-9);
      CHECK(force_error<float>(list, harmless, options) < 1e-4);
      const auto expected = reference::forces(sample.expected_pairs(), harmless.field(), options);
      const Totals found = forces_of<double>(list, harmless, options).totals;
      CHECK(std::abs(found.energy[0] / expected.totals.energy[0] - 1) < 1e-9);
      CHECK(std::abs(found.energy[1] / expected.totals.energy[1] - 1) < 1e-9);
    }
    for (const bool with_dummy : {false, true}) {
      for (Sample clash : {with(0.5, 1, 0.5, 1), with(0, 0, 0, 0)}) {
        clash.charges[9] = with_dummy ? 0 : 1;
        clash.types[9] = with_dummy ? 1 : 0;
        const auto names_both = ContainsSubstring("on atom 0, atom 1");
        CHECK_THROWS_WITH(forces_of<double>(list, clash, options), names_both);
        CHECK_THROWS_WITH(forces_of<float>(list, clash, options), names_both);
      }
    }
  }
}

TEST_CASE("a forgotten parameter is named, and other physics is asked for by name") {
  const ExecutionSpace exec;
  Sample sample = block_of(4, cube(10), {.cutoff = 4});
  const auto refuses = [&](const NonbondedOptions& options, const char* field) {
    CHECK_THROWS_WITH(Nonbonded(exec, sample.field(), options), ContainsSubstring(field));
  };
  refuses({.cutoff = 4}, "ewald_alpha");
  refuses({.cutoff = 4, .lj = LennardJones::namd_switch, .ewald_alpha = 1}, "switch_distance");
  refuses({.cutoff = 4, .lj = LennardJones::openmm_switch, .ewald_alpha = 1}, "switch_distance");
  refuses({.cutoff = 4, .ewald_alpha = 1, .coulomb_constant = 0}, "coulomb_constant");

  PairList list = sample.list();
  for (const Coulomb coulomb : {Coulomb::plain, Coulomb::none}) {
    const NonbondedOptions options{.cutoff = 4, .coulomb = coulomb, .ewald_alpha = 1};
    CHECK(force_error<double>(list, sample, options) < 1e-9);
    CHECK(force_error<float>(list, sample, options) < 1e-4);
  }
  // Without charges, the Coulomb term needs no parameter.
  std::ranges::fill(sample.charges, 0);
  CHECK(force_error<double>(list, sample, {.cutoff = 4, .coulomb_constant = 0}) < 1e-9);
}

TEST_CASE("bad terms and arguments are refused, and a callback may throw") {
  const ExecutionSpace exec;
  Sample sample = liquid();
  PairList list = sample.list({.streaming = true});
  const auto refuses = [&](const NonbondedOptions& options, const char* message) {
    CHECK_THROWS_WITH(forces_of<float>(list, sample, options), ContainsSubstring(message));
  };
  refuses(terms_for(0, 6), "the list's cutoff");
  refuses({.cutoff = 5, .lj = LennardJones::namd_switch, .switch_distance = 5}, "switch_distance");
  refuses({.cutoff = 5, .lj = LennardJones{6}}, "lj: expected plain");
  refuses({.cutoff = 5, .coulomb = Coulomb{-1}}, "coulomb: expected ewald");
  refuses({.cutoff = 5, .ewald_alpha = 2}, "ewald_alpha");
  refuses({.cutoff = 5, .coulomb = Coulomb::reaction_field, .dielectric = 0}, "dielectric");

  const Nonbonded terms(exec, sample.field(), terms_for(0, 5));
  const auto positions = upload(sample.atoms);
  const View<double* [3]> forces("forces", 1000);
  CHECK_THROWS_WITH(compute_forces(exec, list, positions, terms, positions),
                    ContainsSubstring("overlaps"));
  const Extras<double> failing{.on_ready = [](int, auto) { throw Error("no network"); }};
  CHECK_THROWS_WITH(compute_forces(exec, list, positions, terms, forces, failing), "no network");
  CHECK(relative_error(stream(list, sample).forces, download(forces)) < 1e-14);
  PairList silent = sample.list();
  CHECK_THROWS_WITH(compute_forces(exec, silent, positions, terms, forces, failing),
                    ContainsSubstring("streaming"));
  sample.types[3] = 1;
  refuses(terms_for(0, 5), "for atom 3");
}

} // namespace tercet::md_sched::test
