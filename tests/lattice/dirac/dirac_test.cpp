#include "lattice/gauge_fixtures.hpp"

namespace tercet::lattice::test {
namespace {

Numbers applied(const DiracOperator& op, const Numbers& psi, Dagger dagger = Dagger::no) {
  const Field out = op.make_field({}, "out");
  apply({}, op, field_of(op.geometry(), psi, op.precision(), in_dr), out, dagger);
  return numbers_of(out);
}

Numbers times_gamma5(Numbers psi) {
  for (std::size_t k = 0; k < psi.size(); ++k) {
    psi[k] *= k % 12 < 6 ? 1.0 : -1.0;
  }
  return psi;
}

} // namespace

TEST_CASE("the operator equals the serial one in every precision and form of links") {
  // Rows of 32 and 34 sites reach the loads of whole registers on every CPU.
  for (const Geometry& g : {geometries[0], geometries[1], geometries[3], Geometry{68, 2, 2, 2},
                            Geometry{32, 4, 2, 4}}) {
    const GaugeField gauge = random_gauge_field({}, g, 2, 1);
    const Numbers psi = random_numbers(12 * g.volume(), 2);
    for (const bool clover : {false, true}) {
      const DiracParameters parameters = lopsided_parameters(clover);
      const Numbers expected = reference::dirac(g, numbers_of(gauge.links()), parameters, psi);
      for (const Precision precision : operator_precisions) {
        for (const LinkForm form : {LinkForm::full, LinkForm::two_rows}) {
          CAPTURE(g, clover, precision, form);
          const DiracOperator op({}, gauge, parameters, precision, form);
          CHECK(relative_error(applied(op, psi), expected) < 6 * storage_error(precision));
        }
      }
    }
  }
}

TEST_CASE("a lattice of several tiles in each slice gives the serial hop") {
  const Geometry g{16, 24, 24, 2};
  const GaugeField gauge = random_gauge_field({}, g, 2, 1);
  const Numbers psi = random_numbers(12 * g.volume(), 2);
  const DiracParameters parameters = lopsided_parameters(false);
  CHECK(relative_error(applied({{}, gauge, parameters}, psi),
                       reference::dirac(g, numbers_of(gauge.links()), parameters, psi)) < 1e-14);
}

TEST_CASE("the operator is gauge covariant and gamma5-Hermitian") {
  const Geometry g{4, 6, 2, 4};
  const GaugeField gauge = random_gauge_field({}, g, 1, 3);
  const GaugeRotation rotated(g);
  const Numbers x = random_numbers(12 * g.volume(), 4);
  const Numbers y = random_numbers(12 * g.volume(), 5);
  const DiracOperator op({}, gauge, lopsided_parameters(true));
  const DiracOperator other({}, rotated(gauge), lopsided_parameters(true));
  CHECK(relative_error(applied(other, rotated(x)), rotated(applied(op, x))) < 1e-14);
  const Numbers adjoint = applied(op, x, Dagger::yes);
  CHECK(relative_error(adjoint, times_gamma5(applied(op, times_gamma5(x)))) < 1e-14);
  CHECK(relative_error({reference::dot(adjoint, y)}, {reference::dot(x, applied(op, y))}) < 1e-12);
}

TEST_CASE("the even-odd forms make up the whole operator") {
  const Geometry g{4, 2, 6, 4};
  for (const bool clover : {false, true}) {
    for (const Precision precision : operator_precisions) {
      CAPTURE(clover, precision);
      const double tolerance = 12 * storage_error(precision);
      const DiracOperator op({}, random_gauge_field({}, g, 1, 6), lopsided_parameters(clover),
                             precision);
      const Field x = random_field(g, 7, precision, in_dr);
      const Field b = op.make_field({}, "b");
      apply({}, op, x, b);
      const Field left = op.make_field({}, "left", Sites::even);
      const Field right = op.make_field({}, "right", Sites::even);
      apply_even_odd({}, op, x.subset(Sites::even), left);
      even_source({}, op, b, right);
      CHECK(relative_error(numbers_of(left), numbers_of(right)) < tolerance);

      const Field completed = op.make_field({}, "completed");
      convert({}, x.subset(Sites::even), completed.subset(Sites::even));
      const Field whole = op.make_field({}, "whole");
      apply({}, op, completed, whole);
      const Field odd = op.make_field({}, "odd", Sites::odd);
      hop({}, op, x.subset(Sites::even), odd);
      combine({}, {{-1, odd}}, odd);
      CHECK(relative_error(numbers_of(odd), numbers_of(whole.subset(Sites::odd))) < tolerance);
      complete_solution({}, op, b, completed);
      CHECK(relative_error(numbers_of(completed), numbers_of(x)) < tolerance);
    }
  }
}

TEST_CASE("an operator refuses bad parameters, links and fields") {
  const Geometry g{2, 2, 2, 4};
  const GaugeField gauge({}, "unit", g);
  CHECK_THROWS_WITH(DiracOperator({}, gauge, {.diagonal = 0}), ContainsSubstring("diagonal"));
  CHECK_THROWS_WITH(DiracOperator({}, gauge, {.boundary = {1, 2, 1, 1}}),
                    ContainsSubstring("boundary"));
  CHECK_THROWS_WITH(DiracOperator({}, gauge, {}, Precision::quarter),
                    ContainsSubstring("precision"));
  Numbers links = numbers_of(gauge.links());
  links[40] = 1.5;
  CHECK_THROWS_WITH(DiracOperator({}, {g, to_device({}, "links", links)}, {}, Precision::half,
                                  LinkForm::two_rows),
                    ContainsSubstring("of SU(3)"));
  links[40] = std::nan("");
  CHECK_THROWS_WITH(DiracOperator({}, {g, to_device({}, "links", links)}, {}),
                    ContainsSubstring("links: expected numbers that are finite"));

  const DiracOperator op({}, gauge, {});
  const Field x = op.make_field({}, "x");
  CHECK_THROWS_WITH(apply({}, op, x, x), ContainsSubstring("overlaps"));
  CHECK_THROWS_WITH(apply({}, op, random_field(g, 1), x), ContainsSubstring("ukqcd"));
  CHECK_THROWS_WITH(hop({}, op, x, x.subset(Sites::odd)), ContainsSubstring("in: expected even"));
}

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

} // namespace tercet::lattice::test
