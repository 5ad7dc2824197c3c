// SPDX-License-Identifier: BSD-3-Clause

// What an MD code needs around the pair forces: the terms of excluded pairs, sums for each atom,
// adding to its own forces, and ghosts.

#include "md_sched/forces/samples.hpp"

#include "support/listener.hpp"

#include <tercet/md_sched/detail/list_state.hpp>

namespace tercet::md_sched::test {
namespace {

NonbondedOptions corrected_ewald(double cutoff) {
  return {.cutoff = cutoff,
          .lj = LennardJones::force_switch,
          .switch_distance = 0.7 * cutoff,
          .ewald_alpha = 3.5 / cutoff,
          .correct_exclusions = true};
}

/// The liquid, with a chain of exclusions and exceptions.
Sample bonded_liquid() {
  RandomStream random(2);
  Sample sample = liquid();
  for (int atom = 0; atom + 11 < 1000; atom += 2) {
    sample.exclusions.insert(sample.exclusions.end(), {{atom, atom + 1}, {atom + 11, atom}});
  }
  add_exceptions(sample, random);
  return sample;
}

void check_excluded_energies(const Totals& found, const Totals& expected, double tolerance) {
  const auto is_near = [&](double a, double b) {
    return std::abs(a - b) <= tolerance * (std::abs(b) + 100);
  };
  CHECK(is_near(found.exception_energy[0], expected.exception_energy[0]));
  CHECK(is_near(found.exception_energy[1], expected.exception_energy[1]));
  CHECK(is_near(found.exclusion_energy, expected.exclusion_energy));
}

template <class Real>
void check_all_outputs(const PairList& list, const Sample& sample, const NonbondedOptions& options,
                       const reference::Forces& expected, double tolerance) {
  const ExecutionSpace exec;
  const std::size_t count = sample.atoms.size();
  const View<Real* [3]> forces("forces", count);
  const View<Real*> energies("energies", count);
  const View<Real* [6]> virials("virials", count);
  const Nonbonded terms(exec, sample.field(), options);
  for (const bool by_atom : {true, false}) {
    Totals totals;
    Extras<Real> extras{.totals = &totals};
    if (by_atom) {
      extras.atom_energies = energies;
      extras.atom_virials = virials;
    }
    compute_forces(exec, list, upload(sample.atoms), terms, forces, extras);
    CHECK(relative_error(download(forces), expected.forces) < tolerance);
    CHECK(relative_error(rows_of(totals), rows_of(expected.totals)) < tolerance);
    check_excluded_energies(totals, expected.totals, tolerance);
  }
  CHECK(atom_sum_error(energies, virials, expected, first_atoms(count)) < tolerance);
}

/// The periodic sample as an open one, with the images that are in range of its cell as ghosts.
Sample with_images_as_ghosts(const Sample& periodic) {
  Sample open = periodic;
  open.box = Box();
  std::vector<std::vector<int>> copies(periodic.atoms.size());
  for (int atom = 0; atom < std::ssize(periodic.atoms); ++atom) {
    copies[atom] = {atom};
    for (int image = 0; image < 27; ++image) {
      const Indices cells{image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1};
      const Vector by =
          periodic.box.lattice().cartesian({1.0 * cells[0], 1.0 * cells[1], 1.0 * cells[2]});
      const Vector& from = periodic.atoms[atom];
      const Vector at{from[0] + by[0], from[1] + by[1], from[2] + by[2]};
      const Vector inside = periodic.box.fractional(at);
      if (image != 13 && std::max({std::abs(inside[0] - 0.45), std::abs(inside[1] - 0.45),
                                   std::abs(inside[2] - 0.45)}) < 0.75) {
        copies[atom].push_back(static_cast<int>(open.atoms.size()));
        open.atoms.push_back(at);
        open.charges.push_back(periodic.charges[atom]);
        open.types.push_back(periodic.types[atom]);
      }
    }
  }
  // Each pair of copies that are neighbours inherits the exclusion and the exception.
  const auto inherit = [&](const auto& from, auto& to) {
    to.clear();
    for (auto pair : from) {
      const int j = pair.j;
      for (const int copy_of_i : copies[pair.i]) {
        for (const int copy_of_j : copies[j]) {
          const Vector& u = open.atoms[pair.i = copy_of_i];
          const Vector& v = open.atoms[pair.j = copy_of_j];
          if (std::hypot(u[0] - v[0], u[1] - v[1], u[2] - v[2]) < 6) {
            to.push_back(pair);
          }
        }
      }
    }
  };
  inherit(periodic.exclusions, open.exclusions);
  inherit(periodic.exceptions, open.exceptions);
  return open;
}

} // namespace

TEST_CASE("the terms of excluded pairs and each atom's sums equal the reference in random cells") {
  for (int seed = 0; seed < 16; ++seed) {
    CAPTURE(seed);
    RandomStream random(700 + seed);
    Sample sample = random_sample(random);
    add_exceptions(sample, random);
    const PairList list = sample.list({.repeatable = seed % 4 == 0});
    jiggle(sample, random);
    hop_to_other_images(sample, random);
    NonbondedOptions options = corrected_ewald(sample.patches.cutoff);
    options.correct_exclusions = seed % 3 != 0;
    const reference::Forces expected = sample.expected_forces(options);
    check_all_outputs<double>(list, sample, options, expected, 1e-9);
    check_all_outputs<float>(list, sample, options, expected, 1e-4);
  }
}

TEST_CASE("Ewald's correction is finite for atoms that coincide, and an exception is not") {
  Sample sample{
      Box(), {{1, 2, 3}, {1, 2, 3}}, {.cutoff = 7}, {{0, 1}, {1, 0}}, {1, -2}, {0, 0}, {0}, {0}};
  sample.exceptions = {{0, 1, 0, 3, 0}};
  PairList list = sample.list();
  const reference::Forces found = forces_of<double>(list, sample, corrected_ewald(7));
  const double expected = 332.06371 * 2 * 2 * 0.5 * std::numbers::inv_sqrtpi;
  CHECK(std::abs(found.totals.total_energy() / expected - 1) < 1e-12);
  CHECK(found.forces == std::vector<Vector>(2));
  sample.exceptions[0].charge_product = 1;
  CHECK_THROWS_WITH(forces_of<double>(list, sample, corrected_ewald(7)),
                    ContainsSubstring("overlap"));
}

TEST_CASE("bad exceptions are refused") {
  Sample sample = block_of(3, cube(10), {.cutoff = 4});
  sample.exclusions = {{0, 1}};
  PairList list = sample.list();
  const auto refuses = [&](const std::vector<Exception>& exceptions, const char* message) {
    sample.exceptions = exceptions;
    CHECK_THROWS_WITH(forces_of<float>(list, sample, {.cutoff = 4, .ewald_alpha = 1}),
                      ContainsSubstring(message));
  };
  refuses({{0, 1, 1}, {2, 1}}, "does not exclude atoms 1 and 2");
  refuses({{0, 1, 1}, {1, 0, 2}}, "got two for atoms 1 and 0");
  refuses({{0, 27}}, "exception 0: expected two different atoms below 27");
  refuses({{0, 1, 0, std::nan(""), 1}}, "exception 0: expected a finite");
  CHECK_THROWS_WITH(Nonbonded({}, sample.field(),
                              {.cutoff = 4, .coulomb = Coulomb::plain, .correct_exclusions = true}),
                    ContainsSubstring("correct_exclusions"));
}

TEST_CASE("streamed shares hold the terms of excluded pairs once") {
  const ExecutionSpace exec;
  Sample sample = bonded_liquid();
  sample.exclusions.push_back({0, 555});
  const NonbondedOptions options = corrected_ewald(5);
  const Nonbonded terms(exec, sample.field(), options);
  const View<double* [3]> forces("forces", 1000);
  std::vector<Vector> streamed(1000);
  const auto on_ready = [&](int /*pid*/, std::span<const AtomForce<double>> patch) {
    for (const auto& [force, atom] : patch) {
      streamed[atom] = {streamed[atom][0] + force[0], streamed[atom][1] + force[1],
                        streamed[atom][2] + force[2]};
    }
  };
  double energy = 0;
  for (int share = 0; share < 3; ++share) {
    std::vector<Compute> computes = computes_of(sample.grid());
    std::erase_if(computes, [&](const Compute& compute) { return compute.patch1 / 9 != share; });
    const PairList list =
        sample.list({.computes = to_device(exec, "share", computes), .streaming = true});
    Totals totals;
    compute_forces(exec, list, upload(sample.atoms), terms, forces,
                   {.totals = &totals, .on_ready = on_ready, .add = true});
    energy += totals.total_energy();
  }
  const reference::Forces expected = sample.expected_forces(options);
  CHECK(relative_error(download(forces), expected.forces) < 1e-11);
  CHECK(relative_error(streamed, expected.forces) < 1e-11);
  CHECK(std::abs(energy / expected.totals.total_energy() - 1) < 1e-11);
}

TEST_CASE("outputs are added to, and an error leaves them as they were") {
  const ExecutionSpace exec;
  const Sample sample = bonded_liquid();
  const PairList list = sample.list();
  const Nonbonded terms(exec, sample.field(), corrected_ewald(5));
  const View<double* [3]> forces("forces", 1000);
  const View<double*> energies("energies", 1000);
  const auto add = [&](const Sample& now, bool checked) {
    compute_forces(exec, list, upload(now.atoms), terms, forces,
                   {.checked = checked, .add = true, .atom_energies = energies});
  };
  add(sample, false);
  const auto once = std::pair(download(forces), to_host(exec, energies));
  Sample stale = sample;
  stale.atoms[3][0] += 1;
  CHECK_THROWS_WITH(add(stale, true), ContainsSubstring("needs rebuilding"));
  CHECK(once == std::pair(download(forces), to_host(exec, energies)));
  add(sample, true);
  add(sample, false);
  CHECK(std::abs(download(forces)[77][1] / once.first[77][1] - 3) < 1e-11);
  CHECK(std::abs(to_host(exec, energies)[77] / once.second[77] - 3) < 1e-11);

  CHECK_THROWS_WITH(compute_forces(exec, list, upload(sample.atoms), terms, forces,
                                   {.atom_energies = View<double*>("short", 999)}),
                    ContainsSubstring("atom_energies: expected 1000"));
  CHECK_THROWS_WITH(compute_forces(exec, list, upload(sample.atoms), terms, forces,
                                   {.atom_energies = View<double*>(forces.data(), 1000)}),
                    ContainsSubstring("overlaps forces"));
}

TEST_CASE("images that the caller keeps as ghosts give the periodic system") {
  const ExecutionSpace exec;
  const Sample periodic = bonded_liquid();
  const NonbondedOptions options = corrected_ewald(5);
  const Sample open = with_images_as_ghosts(periodic);
  reference::Forces expected = periodic.expected_forces(options);
  const Index count = std::ssize(open.atoms);
  expected.forces.resize(count); // Ghosts get nothing.
  expected.atom_energies.resize(count);
  expected.atom_virials.resize(count);
  PairList list = open.list({.ghost_count = count - 1000});
  check_all_outputs<double>(list, open, options, expected, 1e-9);
  check_all_outputs<float>(list, open, options, expected, 1e-4);
  const Totals totals = forces_of<double>(list, open, options).totals;
  CHECK(std::abs(totals.total_energy() / expected.totals.total_energy() - 1) < 1e-11);
  for (const auto [i, j] : to_host(exec, export_pairs(exec, list, upload(open.atoms)).atoms)) {
    REQUIRE(std::min(i, j) < 1000);
  }
}

TEST_CASE("a list that started nearly empty gets patches that suit its new atoms") {
  const ExecutionSpace exec;
  const Sample sample = bonded_liquid();
  PairList list = Sample{sample.box, {{0, 0, 0}}, {.cutoff = 5}}.list();
  CHECK(tercet::detail::state_of(list).patch_count == 1);
  set_atoms(exec, list,
            {.count = 1000, .exclusions = to_device(exec, "exclusions", sample.exclusions)});
  build_list(exec, list, upload(sample.atoms));
  CHECK(tercet::detail::state_of(list).patch_count > 1);
  CHECK(force_error<double>(list, sample, corrected_ewald(5)) < 1e-9);
}

TEST_CASE("a list takes other atoms, and allocates only to grow") {
  const ExecutionSpace exec;
  const Sample all = bonded_liquid();
  const auto first_of = [&](int count) {
    Sample part = all;
    part.atoms.resize(count);
    part.charges.resize(count);
    part.types.resize(count);
    std::erase_if(part.exclusions, [&](auto pair) { return std::max(pair.i, pair.j) >= count; });
    std::erase_if(part.exceptions, [&](auto pair) { return std::max(pair.i, pair.j) >= count; });
    return part;
  };
  PairList list = first_of(300).list({.streaming = true});
  for (const auto& [count, grows] :
       {std::pair{950, true}, {0, false}, {1000, false}, {41, false}}) {
    CAPTURE(count);
    const Sample sample = first_of(count);
    const auto exclusions = to_device(exec, "exclusions", sample.exclusions);
    const auto positions = upload(sample.atoms);
    {
      const tercet::test::Listener listener;
      set_atoms(exec, list, {.count = count, .exclusions = exclusions});
      CHECK(needs_rebuild(exec, list, positions));
      build_list(exec, list, positions);
      CHECK((tercet::test::Listener::allocations > 0) == grows);
    }
    check_pairs(list, sample);
    CHECK(force_error<double>(list, sample, corrected_ewald(5)) < 1e-9);
  }
  CHECK_THROWS_WITH(set_atoms(exec, list, {.count = 5, .ghost_count = 6}),
                    ContainsSubstring("ghost_count"));
  check_pairs(list, first_of(41));
}

} // namespace tercet::md_sched::test
