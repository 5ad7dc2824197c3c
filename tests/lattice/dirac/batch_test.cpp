// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/gauge_fixtures.hpp"

namespace tercet::lattice::test {

TEST_CASE("a tiled field holds what any other holds, for every call") {
  for (int k = 0; k < 8; ++k) {
    const Geometry g = geometries[k % 4];
    const Precision precision = precisions[(k + k / 4) % 4];
    const int spins = k < 4 ? 4 : 1;
    CAPTURE(g, precision, spins);
    const Field plain = random_field(g, 1, precision, {}, spins);
    const Field tiled = random_field(g, 1, precision, {.layout = Layout::tiled, .pad = k}, spins);
    CHECK(numbers_of(tiled) == numbers_of(plain));
    CHECK(numbers_of(tiled.subset(Sites::odd)) == numbers_of(plain.subset(Sites::odd)));
    CHECK(relative_error({dot({}, tiled, plain)}, {norm_squared({}, plain)}) < 1e-14);
    CHECK(contracted_by_parity(tiled, plain) == contracted_by_parity(plain, plain));
    CHECK(slice_sizes({}, tiled) == slice_sizes({}, plain));

    const Plan plan({}, g, {{{1, 0, -1}}});
    const std::array outs{correlator_for(plan, spins * spins), correlator_for(plan, spins * spins)};
    project({}, plan, plain, plain, outs[0]);
    project({}, plan, tiled, tiled, outs[1]);
    CHECK(relative_error(numbers_of(outs[1]), numbers_of(outs[0])) < 1e-14);
    axpy({}, 2, plain, tiled);
    axpby({}, 0, plain, 3, plain);
    CHECK(relative_error(numbers_of(tiled), numbers_of(plain)) < 3 * storage_error(precision));
  }
  const Field tiled({}, "tiled", geometries[0], Precision::float64, 4, {.layout = Layout::tiled});
  CHECK_THROWS_WITH(SpinorAccessor<double>(tiled), ContainsSubstring("got tiled"));
  CHECK_THROWS_WITH(Field({}, "tiled", geometries[0], Precision::float64, 4,
                          {.layout = Layout::tiled, .vector_width = 2}),
                    ContainsSubstring("vector_width: expected none"));
}

TEST_CASE("the operator gives each field of a batch the reference's answer, and the bits of a "
          "single call") {
  // Rows that are shorter than a SIMD register, that straddle two, and that fill several.
  const Geometry shapes[] = {{2, 2, 2, 2},  {10, 6, 2, 2}, {16, 4, 2, 2},
                             {24, 4, 2, 2}, {64, 2, 2, 2}, {6, 2, 4, 2}};
  for (int k = 0; k < 6; ++k) {
    const Geometry g = shapes[k];
    const Precision precision = operator_precisions[(k + 1) % 3];
    const int count = k == 0 ? 13 : 3;
    CAPTURE(g, precision);
    const GaugeField gauge = random_gauge_field({}, g, 0.4, k);
    const DiracParameters parameters = lopsided_parameters(k % 2 == 0);
    const DiracOperator op({}, gauge, parameters, precision,
                           k < 3 ? LinkForm::two_rows : LinkForm::full);
    const FieldBatch in = op.make_batch({}, "in", count);
    const FieldBatch out = op.make_batch({}, "out", count);
    const Field alone = op.make_batch({}, "alone", 1)[0];
    for (int j = 0; j < count; ++j) {
      convert({}, random_field(g, j, Precision::float64, in_dr), in[j]);
    }
    apply({}, op, in, out);
    for (int j = 0; j < count; ++j) {
      CHECK(relative_error(numbers_of(out[j]), reference::dirac(g, numbers_of(gauge.links()),
                                                                parameters, numbers_of(in[j]))) <
            4 * storage_error(precision));
    }
    const int last = count - 1;
    hop({}, op, in.subset(Sites::even), out.subset(Sites::odd), Dagger::yes);
    hop({}, op, in[last].subset(Sites::even), alone.subset(Sites::odd), Dagger::yes);
    apply_even_odd({}, op, in.subset(Sites::even), out.subset(Sites::even), in.subset(Sites::odd));
    apply_even_odd({}, op, in[last].subset(Sites::even), alone.subset(Sites::even));
    CHECK(numbers_of(out[last]) == numbers_of(alone));
  }
}

TEST_CASE("BLAS on a batch is that of each field") {
  const Geometry g = geometries[1];
  const FieldBatch x({random_field(g, 1, Precision::half), random_field(g, 2, Precision::half)});
  const FieldBatch y({random_field(g, 3), random_field(g, 4)});
  const Field expected = random_field(g, 4);
  combine({}, {{{1, {2, 3}}, x}, {{0.5, -1}, y}}, y);
  combine({}, {{{2, 3}, x[1]}, {-1, expected}}, expected);
  CHECK(numbers_of(y[1]) == numbers_of(expected));
  const View<DotAndNorm*> sums("sums", 2);
  dot_and_norm({}, x, y, sums);
  CHECK(to_host({}, sums)[0].norm_squared == dot_and_norm({}, x[0], y[0]).norm_squared);
  CHECK(to_host({}, sums)[1].dot == dot_and_norm({}, x[1], expected).dot);
}

TEST_CASE("batches that do not suit each other are refused") {
  const Geometry g = geometries[0];
  const DiracOperator op({}, random_gauge_field({}, g, 0.4, 1), {});
  const FieldBatch two = op.make_batch({}, "two", 2);
  const FieldBatch swapped({two[1], two[0]});
  CHECK_THROWS_WITH(FieldBatch({two[0], two[0]}), ContainsSubstring("1 overlaps 0"));
  CHECK_THROWS_WITH(FieldBatch({two[0], random_field(g, 1, Precision::half, in_dr)}),
                    ContainsSubstring("of the first"));
  CHECK_THROWS_WITH(FieldBatch(std::vector<Field>()), ContainsSubstring("at least one"));
  CHECK_THROWS_WITH(two[2], ContainsSubstring("from 0 to 1, got 2"));
  CHECK_THROWS_WITH(apply({}, op, two, swapped), ContainsSubstring("overlaps in"));
  CHECK_THROWS_WITH(apply({}, op, two, op.make_batch({}, "three", 3)),
                    ContainsSubstring("as many fields as in"));
  CHECK_THROWS_WITH(combine({}, {{{1, 1}, swapped}}, two), ContainsSubstring("overlaps x"));
  CHECK_THROWS_WITH(combine({}, {{{1}, two}}, two), ContainsSubstring("factors: expected 2"));
}

} // namespace tercet::lattice::test
