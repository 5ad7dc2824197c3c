// SPDX-License-Identifier: BSD-3-Clause

// Mesons of any gamma matrices, the octet and the decuplet, and their sequential sources.

#include "lattice/gauge_fixtures.hpp"

namespace tercet::lattice::test {
namespace {

Propagator random_propagator(const Geometry& g, std::uint64_t seed,
                             Precision precision = Precision::float64,
                             Basis basis = Basis::degrand_rossi) {
  return propagator_of(g, random_numbers(144 * g.volume(), seed), precision, basis);
}

std::vector<BaryonState> all_states() {
  std::vector<BaryonState> states;
  for (int baryon = 0; baryon <= static_cast<int>(Baryon::omega); ++baryon) {
    const int most = baryon < static_cast<int>(Baryon::delta_plus_plus) ? 1 : 3;
    for (int twice_spin = -most; twice_spin <= most; twice_spin += 2) {
      states.push_back({static_cast<Baryon>(baryon), twice_spin, Parity::positive});
      states.push_back({static_cast<Baryon>(baryon), twice_spin, Parity::negative});
    }
  }
  return states;
}

Numbers baryons_of(const Plan& plan, const Flavours& quarks,
                   const std::vector<BaryonState>& states) {
  const CorrelatorView out = correlator_for(plan, static_cast<int>(states.size()));
  baryons({}, plan, quarks, states, out);
  return numbers_of(out);
}

Numbers pairs_of(const Plan& plan, const Propagator& antiquark, const Propagator& quark,
                 const std::vector<GammaPair>& pairs) {
  const CorrelatorView out = correlator_for(plan, static_cast<int>(pairs.size()));
  meson_pairs({}, plan, antiquark, quark, pairs, out);
  return numbers_of(out);
}

/// The sum of tr[g5 B^+ g5 X] over the lattice.
Complex change_along(const Propagator& source, const Propagator& direction) {
  Complex sum = 0;
  for (const Complex& value : pairs_of(Plan({}, source.geometry()), source, direction, {{0, 0}})) {
    sum += value;
  }
  return sum;
}

const PlanOptions moving{{{}, {1, -1, 0, 1}, {0, 1, 2}}, {1, 0, 1, 1}};

} // namespace

TEST_CASE("mesons of any pairs of gamma matrices are those of the reference") {
  for (int k = 0; k < 4; ++k) {
    const Geometry g = geometries[k];
    // All pairs on the small lattices, and repeated ones in no order on the others.
    std::vector<GammaPair> pairs(k % 2 == 0 ? 256 : 3);
    for (int n = 0; n < std::ssize(pairs); ++n) {
      pairs[n] = k % 2 == 0 ? GammaPair{n / 16, n % 16} : GammaPair{7 - n % 2, 13 - 4 * (n % 2)};
    }
    PlanOptions options = moving;
    options.along = k < 2 ? Along::t : Along::z;
    const Plan plan({}, g, options);
    const Propagator antiquark = random_propagator(g, 1, precisions[k], bases[k]);
    const Propagator quark = random_propagator(g, 2, precisions[3 - k], bases[k]);
    CAPTURE(g, bases[k]);
    const Numbers got = pairs_of(plan, antiquark, quark, pairs);
    CHECK(relative_error(got, reference::project(g, options,
                                                 reference::meson_pairs(numbers_of(antiquark),
                                                                        numbers_of(quark), pairs,
                                                                        bases[k]))) < 1e-13);
    CHECK(got == pairs_of(plan, antiquark, quark, pairs));
  }
}

TEST_CASE("every baryon is that of the reference, in each basis and storage") {
  const std::vector<BaryonState> states = all_states();
  for (int k = 0; k < 4; ++k) {
    const Geometry g = k == 0 ? Geometry{6, 2, 2, 4} : geometries[0];
    const Plan plan({}, g, moving);
    const Propagator u = random_propagator(g, 1, precisions[k], bases[k]);
    const Propagator d = k == 1 ? u : random_propagator(g, 2, precisions[(k + 1) % 4], bases[k]);
    const Propagator s = random_propagator(g, 3, precisions[k], bases[k]);
    const std::array numbers{numbers_of(u), numbers_of(d), numbers_of(s)};
    Numbers sites;
    for (const BaryonState& state : states) {
      std::ranges::copy(reference::baryon({numbers[0], numbers[1], numbers[2]}, state, bases[k]),
                        std::back_inserter(sites));
    }
    CAPTURE(bases[k]);
    const Numbers got = baryons_of(plan, {u, d, s}, states);
    CHECK(relative_error(got, reference::project(g, moving, sites)) < 1e-13);

    // A state's bits do not depend on which others are asked for.
    const Numbers alone = baryons_of(plan, {.strange = s}, {states.back()});
    for (std::size_t i = 0; i < alone.size(); ++i) {
      CHECK(alone[i] == got[(i + 1) * states.size() - 1]);
    }
  }
}

TEST_CASE("mesons, baryons and currents are gauge invariant") {
  const Geometry g{2, 4, 2, 2};
  const Plan plan({}, g, moving);
  const auto results = [&](const Propagator& u, const Propagator& d, const Propagator& s) {
    const Propagator source = random_propagator(g, 4);
    baryon_sequential_source({}, Partition(g), {u, d, s}, {Baryon::lambda}, Flavour::down, {1},
                             source);
    const CorrelatorView currents = correlator_for(plan);
    three_point({}, plan, source, u, currents);
    return std::array{baryons_of(plan, {u, d, s}, all_states()),
                      pairs_of(plan, d, u, {{7, 15}, {9, 1}}), numbers_of(currents)};
  };
  const GaugeRotation rotated(g);
  const std::array quarks{random_propagator(g, 1), random_propagator(g, 2),
                          random_propagator(g, 3)};
  const auto expected = results(quarks[0], quarks[1], quarks[2]);
  const auto got = results(rotated(quarks[0]), rotated(quarks[1]), rotated(quarks[2]));
  for (int k = 0; k < 3; ++k) {
    CHECK(relative_error(got[k], expected[k]) < 1e-13);
  }
}

TEST_CASE("a sequential source is the derivative of its two-point function") {
  const Geometry g{6, 2, 2, 4};
  const Sink sink{2, {1, 0, -1}, {4, 1, 1, 0}};
  const Plan plan({}, g, {{sink.momentum}, sink.origin});
  const Numbers step = random_numbers(144 * g.volume(), 9);
  const std::tuple<BaryonState, Flavour> cases[] = {
      {{Baryon::proton}, Flavour::up},
      {{Baryon::proton, -1}, Flavour::down},
      {{Baryon::lambda, 1, Parity::negative}, Flavour::down},
      {{Baryon::sigma_zero}, Flavour::strange},
      {{Baryon::omega, -3}, Flavour::strange},
      {{Baryon::delta_plus, 1, Parity::negative}, Flavour::up}};
  int k = 0;
  for (const auto& [state, flavour] : cases) {
    const Basis basis = bases[k++ % 4];
    CAPTURE(k, basis);
    const auto flavours_at = [&, moved = static_cast<int>(flavour)](double distance) {
      const auto quark = [&](int q) {
        Numbers numbers = random_numbers(144 * g.volume(), q);
        for (std::size_t i = 0; i < numbers.size() && q == moved; ++i) {
          numbers[i] += distance * step[i];
        }
        return propagator_of(g, numbers, Precision::float64, basis);
      };
      return Flavours{quark(0), quark(1), quark(2)};
    };
    const auto two_point = [&, wanted = state](double distance) {
      return baryons_of(plan, flavours_at(distance), {wanted})[sink.t];
    };
    // This difference is exact for a cubic.
    const Complex derivative =
        (8.0 * (two_point(1) - two_point(-1)) - (two_point(2) - two_point(-2))) / 12.0;
    const Propagator direction = propagator_of(g, step, Precision::float64, basis);
    const Propagator source = random_propagator(g, 5, Precision::float64, basis);
    baryon_sequential_source({}, Partition(g), flavours_at(0), state, flavour, sink, source);
    CHECK(relative_error({change_along(source, direction)}, {derivative}) < 1e-12);

    // A meson is linear in its quark. The source replaces its own input.
    const GammaPair meson{(5 * k + 2) % 16, (3 * k + 9) % 16};
    const Complex expected = pairs_of(plan, source, direction, {meson})[sink.t];
    meson_sequential_source({}, Partition(g), source, meson, sink, source);
    CHECK(relative_error({change_along(source, direction)}, {expected}) < 1e-12);
  }
}

TEST_CASE("a sequential source may have any storage, and replace an input") {
  const Geometry g{6, 2, 2, 4};
  for (const Precision precision : precisions) {
    const Propagator quark = random_propagator(g, 1, precision);
    const Propagator exact = random_propagator(g, 2);
    baryon_sequential_source({}, Partition(g), {quark, quark}, {}, Flavour::up, {1}, exact);
    baryon_sequential_source({}, Partition(g), {quark, quark}, {}, Flavour::up, {1}, quark);
    CHECK(relative_error(numbers_of(quark), numbers_of(exact)) <= storage_error(precision));
  }
}

TEST_CASE("hadrons that do not exist are refused") {
  const Geometry g{2, 2, 2, 2};
  const Partition alone(g);
  const Plan plan({}, g);
  const Propagator u = random_propagator(g, 1);
  const Propagator other = random_propagator(g, 2, Precision::float64, Basis::ukqcd);
  CHECK_THROWS_WITH(baryons_of(plan, {u, u}, {{Baryon::lambda}}),
                    ContainsSubstring("strange: expected a propagator"));
  CHECK_THROWS_WITH(baryons_of(plan, {u, u}, {{Baryon::proton, 3}}),
                    ContainsSubstring("1 or -1 in the octet, got 3"));
  CHECK_THROWS_WITH(baryons_of(plan, {u}, {{Baryon::delta_plus_plus, 2}}),
                    ContainsSubstring("twice_spin"));
  CHECK_THROWS_WITH(baryons_of(plan, {u, other}, {{}}),
                    ContainsSubstring("down: expected the basis of up"));
  CHECK_THROWS_WITH(baryons({}, plan, {u, u}, {}, correlator_for(plan)),
                    ContainsSubstring("states: expected at least one"));
  CHECK_THROWS_WITH(pairs_of(plan, u, u, {{16, 0}}), ContainsSubstring("from 0 to 15, got 16"));
  CHECK_THROWS_WITH(meson_pairs({}, plan, u, u, {{}}, correlator_for(plan)),
                    ContainsSubstring("expected the extents (1, 2, 1)"));
  CHECK_THROWS_WITH(baryon_sequential_source({}, alone, {u, u, u}, {}, Flavour::strange, {}, u),
                    ContainsSubstring("one that the baryon has"));
  CHECK_THROWS_WITH(meson_sequential_source({}, alone, u, {}, {2}, u),
                    ContainsSubstring("from 0 to 1, got 2"));
  CHECK_THROWS_WITH(meson_sequential_source(
                        {}, alone, u, {}, {},
                        Propagator(std::vector(12, random_field(g, 1, Precision::float64, in_dr)))),
                    ContainsSubstring("another of its columns"));
}

} // namespace tercet::lattice::test
