// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/fixtures.hpp"

namespace tercet::lattice::test {
namespace {

Numbers sum_of(std::initializer_list<Term> terms) {
  Numbers sum;
  for (const Term& term : terms) {
    const Numbers numbers = numbers_of(term.field);
    sum.resize(numbers.size());
    for (std::size_t i = 0; i < sum.size(); ++i) {
      sum[i] += term.factor * numbers[i];
    }
  }
  return sum;
}

void check_sums(const Field& x, const Field& y) {
  // Products or sums in float would miss this bound, and underflow at the smallest scale.
  const double norm = reference::dot(numbers_of(y), numbers_of(y)).real();
  const Complex product = reference::dot(numbers_of(x), numbers_of(y));
  CHECK(std::abs(norm_squared({}, y) - norm) <= 1e-13 * norm);
  CHECK(Kokkos::abs(dot({}, x, y) - product) <= 1e-13 * norm);
  CHECK(dot({}, x, y) == dot({}, x, y));
  const DotAndNorm both = dot_and_norm({}, x, y);
  CHECK(Kokkos::abs(both.dot - product) <= 1e-13 * norm);
  CHECK(std::abs(both.norm_squared - norm) <= 1e-13 * norm);
}

void check_updates(const Field& x, const Field& y, const Field& z) {
  const Complex a(0.5, -1.25);
  const auto error_of = [](const Field& field, const Numbers& expected) {
    return relative_error(numbers_of(field), expected) / storage_error(field.precision());
  };
  Numbers expected = sum_of({{-0.75, x}, {1, y}});
  axpy({}, -0.75, x, y);
  CHECK(error_of(y, expected) <= 1);

  expected = sum_of({{2, x}, {-0.5, y}});
  axpby({}, 2, x, -0.5, y);
  CHECK(error_of(y, expected) <= 1);

  expected = sum_of({{a, x}, {1, y}});
  caxpy({}, a, x, y);
  CHECK(error_of(y, expected) <= 1);

  expected = sum_of({{a, x}, {0.25, y}, {-a, z}, {1, x}});
  combine({}, {{a, x}, {0.25, y}, {-a, z}, {1, x}}, y);
  CHECK(error_of(y, expected) <= 1);

  expected = sum_of({{1, x}, {a, z}});
  const double norm = reference::dot(expected, expected).real();
  const double tolerance = 64 * arithmetic_error(std::min(x.precision(), y.precision())) * norm;
  CHECK(std::abs(combine_and_norm({}, {{1, x}, {a, z}}, y) - norm) <= tolerance);
  CHECK(error_of(y, expected) <= 1);
  const DotAndNorm sums = combine_and_dot({}, {{1, x}, {a, z}}, y, z);
  CHECK(Kokkos::abs(sums.dot - reference::dot(numbers_of(z), expected)) <= tolerance);

  expected = sum_of({{1, y}, {0.5, x}});
  const Numbers direction = sum_of({{1, z}, {0.25, x}});
  axpy_xpay({}, 0.5, x, y, z, 0.25);
  CHECK(error_of(y, expected) <= 1);
  CHECK(error_of(x, direction) <= 1);

  expected = numbers_of(x);
  copy({}, x, y);
  CHECK(error_of(y, expected) <= 1);

  axpy({}, -1, x, x);
  CHECK(norm_squared({}, x) <= 1e-13 * norm);
}

} // namespace

TEST_CASE("BLAS equals the reference for each pair of precisions") {
  int turn = 0;
  for (const Precision first : precisions) {
    for (const Precision second : precisions) {
      for (const Sites sites : all_subsets) {
        for (const double scale : {1.0, 0.0, 1e-25}) {
          const Geometry geometry = geometries[++turn % 4];
          const int spins = turn % 5 == 0 ? 1 : 4;
          const FieldOptions options{.pad = turn % 7 == 0 ? 3 : 0};
          CAPTURE(first, second, sites, scale, geometry, spins, options.pad);
          const Field x = random_field(geometry, 1, first, {}, spins, scale).subset(sites);
          const Field y = random_field(geometry, 2, second, options, spins, scale);
          const Field z = random_field(geometry, 3, first, {sites}, spins, scale);
          const Field other = y.subset(sites == Sites::even ? Sites::odd : Sites::even);
          const Numbers untouched = numbers_of(other);
          check_sums(x, y.subset(sites));
          check_updates(x, y.subset(sites), z);
          CHECK((sites == Sites::all || numbers_of(other) == untouched));
        }
      }
    }
  }
}

TEST_CASE("sums cover a field with more sites than a GPU has threads") {
  const Geometry geometry{18, 16, 16, 18};
  check_sums(random_field(geometry, 1, Precision::quarter, {}, 1),
             random_field(geometry, 2, Precision::half, {}, 1));
  const Geometry larger{20, 20, 20, 18};
  check_sums(random_field(larger, 1, Precision::quarter),
             random_field(larger, 2, Precision::quarter));
}

TEST_CASE("sums in each default format equal the reference, and may stay in a View") {
  const View<DotAndNorm> sums("sums");
  const auto holds = [&](const DotAndNorm& expected) {
    const DotAndNorm got = to_host({}, sums).at(0);
    return got.dot == expected.dot && got.norm_squared == expected.norm_squared;
  };
  for (const Precision precision : precisions) {
    for (const Sites sites : all_subsets) {
      CAPTURE(precision, sites);
      const Geometry geometry{4, 4, 2, 6};
      const Field x = random_field(geometry, 1, precision).subset(sites);
      const Field y =
          random_field(geometry, 2, precision, {.pad = sites == Sites::odd ? 5 : 0}).subset(sites);
      const Field z = random_field(geometry, 3, precision).subset(sites);
      check_sums(x, y);
      dot_and_norm({}, x, y, sums);
      CHECK(holds(dot_and_norm({}, x, y)));
      norm_squared({}, y, sums);
      CHECK(holds({0, norm_squared({}, y)}));
      combine_and_dot({}, {{2, y}}, z, x, sums);
      CHECK(holds(combine_and_dot({}, {{2, y}}, z, x)));
      combine_and_norm({}, {{2, y}}, z, sums);
      CHECK(holds({0, combine_and_norm({}, {{2, y}}, z)}));
      CHECK_THROWS_WITH(norm_squared({}, y, {}), ContainsSubstring("sums: expected"));
    }
  }
}

TEST_CASE("a term with the factor zero is not read") {
  const Geometry geometry{2, 2, 2, 2};
  const Field x = random_field(geometry, 1);
  const Field y = field_of(geometry, Numbers(12 * geometry.volume(), std::nan("")));
  axpby({}, 1, x, 0, y);
  CHECK(numbers_of(y) == numbers_of(x));
  CHECK(combine_and_norm({}, {}, y) == 0);
  CHECK(norm_squared({}, y) == 0);
}

TEST_CASE("BLAS refuses bad arguments") {
  const SpinorField<float> x({}, "x", {2, 2, 2, 4});
  const SpinorField<float> other({}, "other", {2, 2, 4, 2});
  const SpinorField<Half> chiral({}, "chiral", x.geometry(), {.basis = Basis::chiral});
  CHECK_THROWS_WITH(dot({}, other, x), ContainsSubstring("got 2x2x4x2"));
  CHECK_THROWS_WITH(axpy({}, 1, x, x.subset(Sites::even)), ContainsSubstring("got all"));
  CHECK_THROWS_WITH(caxpy({}, 1, chiral, x), ContainsSubstring("got chiral"));
  CHECK_THROWS_WITH(axpy({}, std::nan(""), x, x), ContainsSubstring("factor: expected"));
  CHECK_THROWS_WITH(caxpy({}, {0, 1e300}, x, x), ContainsSubstring("got 1e+300"));
  CHECK_THROWS_WITH(combine({}, {{1, x}, {1, x}, {1, x}, {1, x}, {1, x}}, x),
                    "terms: expected at most 4, got 5");
}

} // namespace tercet::lattice::test
