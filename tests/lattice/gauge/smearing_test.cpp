// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/gauge_fixtures.hpp"

namespace tercet::lattice::test {

TEST_CASE("smeared links and fields are gauge covariant") {
  const Geometry g{4, 2, 6, 4};
  const GaugeField gauge = random_gauge_field({}, g, 0.4, 8);
  const GaugeRotation rotated(g);
  const GaugeField smooth = ape_smear({}, gauge, 2.5, 2);
  CHECK(distance_from_su3({}, smooth) < 1e-13);
  CHECK(relative_error(numbers_of(smooth.links()), numbers_of(gauge.links())) > 0.1);
  CHECK(relative_error(numbers_of(ape_smear({}, rotated(gauge), 2.5, 2).links()),
                       numbers_of(rotated(smooth).links())) < 1e-12);

  const Numbers psi = random_numbers(12 * g.volume(), 9);
  const auto smeared = [&](const GaugeField& links, const Numbers& start, std::optional<int> t) {
    const Field field = field_of(g, start);
    smear({}, links, {1.5, 3, t}, field);
    return numbers_of(field);
  };
  const Numbers all = smeared(gauge, psi, std::nullopt);
  CHECK(relative_error(smeared(rotated(gauge), rotated(psi), std::nullopt), rotated(all)) < 1e-14);
  Numbers one_slice = psi;
  std::copy_n(all.begin() + 24 * g.slice_volume(), 12 * g.slice_volume(),
              one_slice.begin() + 24 * g.slice_volume());
  CHECK(relative_error(smeared(gauge, psi, 2), one_slice) < 1e-15);
}

TEST_CASE("sources have their profiles") {
  const Geometry g{4, 6, 2, 4};
  const Field field = random_field(g, 1);
  const auto at = [&](int x, int y, int t) {
    return numbers_of(field)[12 * (x + g.x * y + t * g.slice_volume()) + 7];
  };
  make_source({}, {.at = {3, 1, 0, 2}}, 2, 1, field);
  CHECK(at(3, 1, 2) == 1.0);
  CHECK(norm_squared({}, field) == 1);
  make_source({}, {Profile::gaussian, {3, 1, 0, 2}, 2}, 2, 1, field);
  CHECK(std::abs(at(0, 5, 2).real() - std::exp(-5.0 / 4)) < 1e-15);
  CHECK(at(3, 1, 1) == 0.0);
  make_source({}, {Profile::noise, {0, 0, 0, 3}, 0, 5}, 2, 1, field);
  CHECK(std::abs(norm_squared({}, field) - 48) < 1e-12);
  CHECK(std::abs(Kokkos::abs(at(1, 1, 3)) - 1) < 1e-15);

  const Field other = random_field(g, 2);
  fill_with_noise({}, 1, field);
  fill_with_noise({}, 2, other);
  CHECK(Kokkos::abs(dot({}, field, other)) < 4 * std::sqrt(12 * g.volume()));
  fill_with_noise({}, 1, other);
  CHECK(numbers_of(field) == numbers_of(other));
  CHECK_THROWS_WITH(make_source({}, {.at = {0, 6, 0, 0}}, 0, 0, field),
                    ContainsSubstring("expected y from 0 to 5, got 6"));
}

TEST_CASE("walls carry a momentum, and the parts of diluted noise add up to the whole") {
  const Geometry g{4, 6, 2, 4};
  const Field field = random_field(g, 1);
  make_source({}, {.profile = Profile::wall, .at = {1, 2, 0, 3}, .momentum = {1, -2}}, 3, 0, field);
  Numbers expected(12 * g.volume());
  for (Index lex = 3 * g.slice_volume(); lex < g.volume(); ++lex) {
    const auto r = coordinates_of(g, lex);
    expected[12 * lex + 9] =
        Kokkos::polar(1.0, 2 * std::numbers::pi * ((r[0] - 1) / 4.0 - 2 * (r[1] - 2) / 6.0));
  }
  CHECK(relative_error(numbers_of(field), expected) < 1e-14);

  const Field rest = random_field(g, 2);
  fill_with_noise({}, 7, rest);
  for (int k = 0; k < 24; ++k) {
    fill_with_noise({}, 7, field, {k % 4, k / 4 % 3, 1 + k / 12, 2});
    CHECK(std::abs(norm_squared({}, field) - 2 * 48) < 1e-12);
    axpy({}, -1, field, rest);
  }
  CHECK(norm_squared({}, rest) == 0);
  fill_with_noise({}, 7, field, {.t = 3});
  CHECK(slice_sizes({}, field)[1] == 0);
  CHECK(std::abs(norm_squared({}, field) - 12 * 48) < 1e-11);
  CHECK_THROWS_WITH(fill_with_noise({}, 7, field, {.t = 0, .t_period = 3}),
                    ContainsSubstring("a divisor of 4"));
  CHECK_THROWS_WITH(fill_with_noise({}, 7, field, {.spin = -1}),
                    ContainsSubstring("a spin below 4"));
}

TEST_CASE("shifts and gamma matrices add up to the reference's Wilson operator") {
  const Geometry g{4, 2, 6, 4};
  const GaugeField gauge = random_gauge_field({}, g, 0.4, 8);
  DiracParameters parameters = chroma_parameters(-3);
  parameters.boundary = {-1, 1, 0, -1};
  const Field psi = random_field(g, 1, Precision::float32, in_dr);
  const Field sum = field_of(g, numbers_of(psi), Precision::float64, in_dr);
  const Field moved = random_field(g, 2, Precision::float64, in_dr);
  for (int side = 0; side < 8; ++side) {
    const int mu = side / 2;
    const int sign = side % 2 == 0 ? 1 : -1;
    shift({}, gauge, {mu, sign, parameters.boundary[mu]}, psi, moved);
    axpy({}, -0.5, moved, sum);
    apply_gamma({}, 1 << mu, moved, moved);
    axpy({}, 0.5 * sign, moved, sum);
  }
  CHECK(relative_error(numbers_of(sum), reference::dirac(g, numbers_of(gauge.links()), parameters,
                                                         numbers_of(psi))) < 1e-14);
  CHECK_THROWS_WITH(shift({}, gauge, {4}, psi, moved), ContainsSubstring("mu: expected 0 to 3"));
  CHECK_THROWS_WITH(shift({}, gauge, {0, 2}, psi, moved),
                    ContainsSubstring("sign: expected 1 or -1"));
}

TEST_CASE("a step of smearing is six shifts, for a colour vector and for a propagator") {
  const Geometry g{4, 2, 6, 2};
  const GaugeField gauge = random_gauge_field({}, g, 0.4, 8);
  const auto stepped = [&](const Field& field) {
    const Field sum = field_of(g, numbers_of(field), Precision::float64, in_dr);
    const Field moved = field_of(g, numbers_of(field), Precision::float64, in_dr);
    for (int side = 0; side < 6; ++side) {
      shift({}, gauge, {side / 2, side % 2 == 0 ? 1 : -1}, field, moved);
      combine({}, {{1, sum}, {1.0 / 16, moved}, {-1.0 / 16, field}}, sum);
    }
    return numbers_of(sum);
  };
  const Field vector = random_field(g, 1, Precision::float64, in_dr, 1);
  const Propagator quark = propagator_of(g, random_numbers(144 * g.volume(), 2), Precision::half);
  const std::array expected{stepped(vector), stepped(quark.column(3, 1))};
  smear({}, gauge, {0.5, 1}, vector);
  smear({}, gauge, {0.5, 1}, quark);
  CHECK(relative_error(numbers_of(vector), expected[0]) < 1e-14);
  CHECK(relative_error(numbers_of(quark.column(3, 1)), expected[1]) <
        storage_error(Precision::half));
}

TEST_CASE("stout links are gauge covariant, and stay in SU(3) on the roughest field") {
  const Geometry g{4, 2, 6, 4};
  const GaugeField gauge = random_gauge_field({}, g, 0.4, 8);
  const GaugeRotation rotated(g);
  for (const bool spatial : {false, true}) {
    const GaugeField smooth = stout_smear({}, gauge, {0.1, 3, spatial});
    CHECK(plaquette({}, smooth) > plaquette({}, gauge) + 0.1);
    CHECK(relative_error(numbers_of(stout_smear({}, rotated(gauge), {0.1, 3, spatial}).links()),
                         numbers_of(rotated(smooth).links())) < 1e-13);
    CHECK((numbers_of(smooth.links())[27] == numbers_of(gauge.links())[27]) == spatial);
    CHECK(distance_from_su3({}, stout_smear({}, random_gauge_field({}, g, 5, 1), {1, 1, spatial})) <
          1e-12);
    CHECK(fingerprint({}, smooth) != fingerprint({}, gauge));
  }
  CHECK_THROWS_WITH(stout_smear({}, gauge, {-0.1}), ContainsSubstring("rho: expected 0 to 1"));
  CHECK_THROWS_WITH(stout_smear({}, gauge, {0.1, 0}),
                    ContainsSubstring("steps: expected 1 to 1000"));
}

// One link diag(exp(i a), exp(-i a), 1) among unit links has n unit staples, so its angle becomes
// a - n rho sin a.
TEST_CASE("a stout step turns a lone link by the angle of its staples") {
  const Geometry g{4, 4, 4, 4};
  Numbers links = numbers_of(GaugeField({}, "unit", g).links());
  links[0] = Kokkos::polar(1.0, 1.2);
  links[4] = Kokkos::conj(links[0]);
  for (const int staples : {4, 6}) {
    const GaugeField smooth =
        stout_smear({}, GaugeField(g, to_device({}, "links", links)), {0.9, 1, staples == 4});
    CHECK(relative_error({numbers_of(smooth.links())[0]},
                         {Kokkos::polar(1.0, 1.2 - staples * 0.9 * std::sin(1.2))}) < 1e-13);
  }
}

} // namespace tercet::lattice::test
