// SPDX-License-Identifier: BSD-3-Clause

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

} // namespace tercet::lattice::test
