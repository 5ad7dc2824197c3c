// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/gauge_fixtures.hpp"

namespace tercet::lattice::test {

TEST_CASE("gamma matrices act on either spin of a propagator, also in place") {
  const Geometry g{2, 6, 2, 2};
  for (int n = 0; n < 16; ++n) {
    const Basis basis = bases[n % 4];
    const Precision precision = precisions[n / 4];
    const Propagator quark =
        propagator_of(g, random_numbers(144 * g.volume(), n), precision, basis);
    const Numbers before = numbers_of(quark);
    const SpinMatrix left = gamma_matrix(basis, (5 * n + 3) % 16);
    const SpinMatrix right = gamma_matrix(basis, n);
    Numbers expected(before.size());
    for (Index i = 0; i < 16 * std::ssize(before); ++i) {
      const Index k = i / 16;
      const Index a = k / 36 % 4;
      const Index b = k / 3 % 4;
      expected[k] +=
          left[a][i % 4] * before[k + 36 * (i % 4 - a) + 3 * (i / 4 % 4 - b)] * right[i / 4 % 4][b];
    }
    apply_gamma({}, (5 * n + 3) % 16, quark, n, quark);
    CAPTURE(n);
    CHECK(relative_error(numbers_of(quark), expected) <= storage_error(precision));
  }
}

TEST_CASE("a matrix in spin acts on a field of any sites") {
  const Geometry g{6, 2, 2, 2};
  const Numbers entries = random_numbers(16, 1);
  SpinMatrix matrix;
  for (int i = 0; i < 16; ++i) {
    matrix[i / 4][i % 4] = entries[i];
  }
  for (const Sites sites : all_subsets) {
    const Field in = random_field(g, 2, Precision::half, {.sites = sites});
    const Field out = random_field(g, 3, Precision::float64, {.sites = sites});
    const Numbers before = numbers_of(in);
    Numbers expected(before.size());
    for (Index i = 0; i < 4 * std::ssize(before); ++i) {
      expected[i / 4] += matrix[i / 12 % 4][i % 4] * before[i / 48 * 12 + 3 * (i % 4) + i / 4 % 3];
    }
    apply_spin_matrix({}, matrix, in, out);
    CHECK(relative_error(numbers_of(out), expected) < 1e-15);
    apply_gamma({}, 15, in, out);
    apply_gamma({}, 15, out, out);
    CHECK(numbers_of(out) == before);
  }
  const Field staggered = random_field(g, 1, Precision::float64, {}, 1);
  CHECK_THROWS_WITH(apply_gamma({}, 1, staggered, staggered), ContainsSubstring("four spins"));
}

TEST_CASE("a slice is cut out, and multiplied by the phase of a plan") {
  const Geometry g{6, 2, 2, 4}; // A slice of one parity is no whole number of packs.
  const Momentum p{1, -3, 1, 2, {Wave::exp, Wave::exp, Wave::cos, Wave::exp}};
  const Coordinates origin{5, 1, 0, 2};
  for (const int spins : {1, 4}) {
    Numbers numbers = random_numbers(3 * spins * g.volume(), 1);
    numbers[3 * spins * g.slice_volume() - 1] = std::nan("");
    const Field cut = field_of(g, numbers);
    keep_slice({}, Partition(g), 1, cut);
    for (Index k = 0; k < std::ssize(numbers); ++k) {
      numbers[k] = k / 3 / spins / g.slice_volume() == 1 ? numbers[k] : 0;
    }
    CHECK(numbers_of(cut) == numbers);

    const Field other = random_field(g, 2, Precision::float32, {}, spins);
    const Plan plan({}, g, {{p}, origin});
    const CorrelatorView expected = correlator_for(plan, spins * spins);
    const CorrelatorView got = correlator_for(plan, spins * spins);
    project({}, plan, other, cut, expected);
    multiply_by_phase({}, Partition(g), p, origin, cut);
    project({}, Plan({}, g), other, cut, got);
    CHECK(relative_error(numbers_of(got), numbers_of(expected)) < 1e-14);
    CHECK_THROWS_WITH(keep_slice({}, Partition(g), 4, cut),
                      ContainsSubstring("from 0 to 3, got 4"));
    CHECK_THROWS_WITH(keep_slice({}, Partition({2, 2, 2, 4}), 0, cut),
                      ContainsSubstring("expected the geometry"));
    CHECK_THROWS_WITH(multiply_by_phase({}, Partition(g), p, {6, 0, 0, 0}, cut),
                      ContainsSubstring("origin: expected x"));
  }
}

} // namespace tercet::lattice::test
