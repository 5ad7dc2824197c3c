// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/fixtures.hpp"

namespace tercet::lattice::test {
namespace {

std::vector<ContractOptions> all_contractions(int t) {
  std::vector<ContractOptions> all;
  for (const Update update : {Update::add, Update::subtract, Update::write}) {
    all.push_back({Contraction::plain, update});
    all.push_back({Contraction::gamma5, update});
    all.push_back({Contraction::time_slice, update, t});
    all.push_back({Contraction::bilinears, update});
  }
  return all;
}

// From [channel][row] to [parity][cb][channel], for the first channels and the chosen sites.
Numbers by_parity(const Numbers& columns, const Geometry& geometry, Index first_lex, Sites sites,
                  int channels) {
  const Index rows = std::ssize(columns) / 16;
  Numbers result;
  for (const Sites parity : {Sites::even, Sites::odd}) {
    for (Index row = 0; row < rows && (sites == Sites::all || sites == parity); ++row) {
      const bool odd = parity_by_coordinates(geometry, first_lex + row) == 1;
      for (int n = 0; n < channels && odd == (parity == Sites::odd); ++n) {
        result.push_back(columns[n * rows + row]);
      }
    }
  }
  return result;
}

} // namespace

TEST_CASE("the reference gives a contraction that was worked out by hand") {
  Numbers x(12 * 16);
  Numbers y(12 * 16);
  x[12 * 9 + 3 * 0 + 1] = Complex(1, 2); // site 9, spin 0, the middle colour
  y[12 * 9 + 3 * 3 + 1] = Complex(3, 5);
  const auto check = [&](const ContractOptions& options, Index rows, Index row, Index column) {
    Numbers expected(16 * rows);
    expected[column * rows + row] = Complex(13, -1);
    Numbers out(16 * rows);
    reference::contract({2, 2, 2, 2}, x, y, out, options);
    CHECK(out == expected);
  };
  check({}, 16, 9, 3);
  check({.kind = Contraction::gamma5}, 16, 9, 11);
  check({.kind = Contraction::time_slice, .t = 1}, 8, 1, 3);
}

TEST_CASE("each contraction equals the reference on each parity and on both") {
  for (const Precision precision : precisions) {
    for (const Geometry& geometry : geometries) {
      const Field x = random_field(geometry, 1, precision);
      const Field y = random_field(geometry, 2, precision);
      const Numbers x_numbers = numbers_of(x);
      const Numbers y_numbers = numbers_of(y);
      for (const ContractOptions& options : all_contractions(geometry.t - 1)) {
        for (const Sites sites : all_subsets) {
          CAPTURE(precision, geometry, options.kind, options.update, sites);
          const Numbers start =
              random_numbers(16 * (options.t ? geometry.slice_volume() : geometry.volume()), 3);
          Numbers expected = start;
          reference::contract(geometry, x_numbers, y_numbers, expected, options, sites);
          CHECK(relative_error(contracted(x.subset(sites), y.subset(sites), start, options),
                               expected) <= arithmetic_error(precision));
        }
      }
    }
  }
}

TEST_CASE("all 16 channels are right in each basis, as the basis changes between calls") {
  const Geometry geometry{4, 2, 2, 4};
  const Numbers zeros(16 * geometry.volume());
  const Field first_x = random_field(geometry, 1);
  const Field first_y = random_field(geometry, 2);
  const Numbers invariant = contracted(first_x, first_y, zeros, {Contraction::bilinears});
  for (const Basis basis : bases) {
    const SpinorField<double> x({}, "x", geometry, {.basis = basis});
    const SpinorField<double> y({}, "y", geometry, {.basis = basis});
    convert({}, first_x, x);
    convert({}, first_y, y);
    for (const Contraction kind : {Contraction::gamma5, Contraction::bilinears}) {
      CAPTURE(basis, kind);
      Numbers expected = zeros;
      reference::contract(geometry, numbers_of(x), numbers_of(y), expected, {kind}, Sites::all,
                          basis);
      CHECK(relative_error(contracted(x, y, zeros, {kind}), expected) <= 1e-15);
    }
    CHECK(relative_error(contracted(x, y, zeros, {Contraction::bilinears}), invariant) <= 1e-15);
  }
}

TEST_CASE("the contractions by parity equal the reference, for any mixture of storage") {
  for (const Geometry& geometry : geometries) {
    const Field x = random_field(geometry, 1, Precision::half, {.vector_width = 4, .pad = 5});
    const Field y = random_field(geometry, 2, Precision::float32, {.layout = Layout::quda_2024});
    for (const ContractOptions& options : all_contractions(1)) {
      for (const Sites sites : all_subsets) {
        CAPTURE(geometry, options.kind, options.update, sites);
        Numbers expected(16 * (options.t ? geometry.slice_volume() : geometry.volume()));
        reference::contract(geometry, numbers_of(x), numbers_of(y), expected, options);
        const Index first_lex = options.t.value_or(0) * geometry.slice_volume();
        CHECK(relative_error(contracted_by_parity(x.subset(sites), y.subset(sites), options),
                             by_parity(expected, geometry, first_lex, sites, 16)) <= 1e-15);
      }
    }
  }
}

TEST_CASE("the staggered contraction is the colour sum of one spin") {
  for (const Precision precision : precisions) {
    for (const Geometry& geometry : geometries) {
      const Field x = random_field(geometry, 1, precision, {}, 1);
      const Field y = random_field(geometry, 2, precision, {}, 1);
      const Numbers a = numbers_of(x);
      const Numbers b = numbers_of(y);
      Numbers expected(16 * geometry.volume());
      for (std::size_t i = 0; i < a.size(); ++i) {
        expected[i / 3] += Kokkos::conj(a[i]) * b[i];
      }
      CHECK(relative_error(contracted_by_parity(x, y),
                           by_parity(expected, geometry, 0, Sites::all, 1)) <= 1e-15);
    }
  }
}

TEST_CASE("the time slices make up the plain contraction and stay in their rows") {
  const Geometry geometry{6, 2, 2, 6};
  const Index rows = geometry.slice_volume();
  const Field x = random_field(geometry, 4);
  const Numbers poison(16 * geometry.volume(), Complex(std::nan(""), 0));
  const auto flat = to_device({}, "sliced", poison);
  const ContractionView<double> sliced(flat.data(), geometry.volume());
  for (const int t : {3, 0, 5, 1, 4, 2}) {
    contract({}, x, x, Kokkos::subview(sliced, std::pair(t * rows, (t + 1) * rows), Kokkos::ALL),
             {.kind = Contraction::time_slice, .t = t});
  }
  CHECK(numbers_of(flat) == contracted(x, x, poison));
}

TEST_CASE("zero, one-parity and tiny sources contract correctly") {
  const Geometry geometry{4, 2, 2, 4};
  for (const Precision precision : precisions) {
    const Field y = random_field(geometry, 5, precision);
    const Field zero({}, "zero", geometry, precision, 4);
    const Field odd({}, "odd", geometry, precision, 4);
    convert({}, y.subset(Sites::odd), odd.subset(Sites::odd));
    for (const Field& x : {zero, odd, random_field(geometry, 6, precision, {}, 4, 1e-20)}) {
      Numbers expected = random_numbers(16 * geometry.volume(), 7);
      const Numbers out = contracted(x, y, expected);
      reference::contract(geometry, numbers_of(x), numbers_of(y), expected);
      CHECK(relative_error(out, expected) <= arithmetic_error(precision));
    }
  }
}

TEST_CASE("a contraction refuses bad arguments and leaves its output alone") {
  const Geometry geometry{2, 2, 2, 4};
  const Field x = random_field(geometry, 8);
  const Numbers start = random_numbers(16 * geometry.volume(), 9);
  const auto flat = to_device({}, "out", start);
  const ContractionView<double> out(flat.data(), geometry.volume());
  const auto slice = [&](std::optional<int> t) {
    contract({}, x, x, out, {.kind = Contraction::time_slice, .t = t});
  };
  CHECK_THROWS_WITH(slice(4), "t: expected a time slice from 0 to 3, got 4");
  CHECK_THROWS_WITH(slice(-1), ContainsSubstring("got -1"));
  CHECK_THROWS_WITH(slice(std::nullopt), ContainsSubstring("got none"));
  CHECK_THROWS_WITH(slice(0), "out: expected 8 rows, one per site, got 32");
  CHECK_THROWS_WITH(contract({}, x, x, out, {.t = 0}), ContainsSubstring("t: expected none"));
  CHECK_THROWS_WITH(contract({}, x, x.subset(Sites::odd), out), ContainsSubstring("y: expected"));
  CHECK_THROWS_WITH(contract({}, x, random_field({4, 2, 2, 2}, 1), out),
                    ContainsSubstring("got 4x2x2x2"));
  const SpinorField<double> chiral({}, "chiral", geometry, {.basis = Basis::chiral});
  CHECK_THROWS_WITH(contract({}, x, chiral, out), "y: expected the basis of x, ukqcd, got chiral");
  const StaggeredField<double> one({}, "one", geometry);
  CHECK_THROWS_WITH(contract({}, one, one, out), ContainsSubstring("four spins"));
  CHECK_THROWS_WITH(contract_by_parity({}, one, one, flat), "out: expected 32 elements, got 512");
  CHECK_THROWS_WITH(contract_by_parity({}, one, one, flat, {Contraction::gamma5}),
                    ContainsSubstring("one spin"));
  const ContractionView<double> alias(reinterpret_cast<Complex*>(x.bytes().data()), 8);
  CHECK_THROWS_WITH(contract({}, x, x, alias, {.kind = Contraction::time_slice, .t = 0}),
                    ContainsSubstring("overlaps x"));
  CHECK(numbers_of(flat) == start);
}

} // namespace tercet::lattice::test
