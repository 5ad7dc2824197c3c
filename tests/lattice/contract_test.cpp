#include "fixtures.hpp"

namespace tercet::lattice::test {
namespace {

std::vector<ContractOptions> nine_contractions(int t) {
  std::vector<ContractOptions> nine;
  for (const Update update : {Update::add, Update::subtract, Update::write}) {
    nine.push_back({Contraction::plain, update});
    nine.push_back({Contraction::gamma5, update});
    nine.push_back({Contraction::time_slice, update, t});
  }
  return nine;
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

TEMPLATE_TEST_CASE("the nine contractions equal the reference on each parity and on both", "",
                   double, float, Half) {
  for (const Geometry& geometry : geometries) {
    const auto x = random_field<TestType>(geometry, 1);
    const auto y = random_field<TestType>(geometry, 2);
    const Numbers x_numbers = numbers_of(x);
    const Numbers y_numbers = numbers_of(y);
    for (const ContractOptions& options : nine_contractions(geometry.t - 1)) {
      for (const Sites sites : all_subsets) {
        CAPTURE(geometry, options.kind, options.update, sites);
        const Index rows = options.t ? geometry.slice_volume() : geometry.volume();
        const Numbers start = random_numbers(16 * rows, 3);
        Numbers expected = start;
        reference::contract(geometry, x_numbers, y_numbers, expected, options, sites);

        const auto out = output_of<TestType>(start);
        contract({}, x.subset(sites), y.subset(sites), out, options);
        CHECK(relative_error(numbers_of(out), expected) <= arithmetic_error<TestType>);

        const auto by_site = output_of<TestType>(start);
        detail::contract_by_site({}, x.subset(sites), y.subset(sites), by_site, options);
        CHECK(relative_error(numbers_of(by_site), expected) <= arithmetic_error<TestType>);
      }
    }
  }
}

TEMPLATE_TEST_CASE("the time slices make up the plain contraction and stay in their rows", "",
                   double, float, Half) {
  const Geometry geometry{6, 2, 2, 6};
  const Index rows = geometry.slice_volume();
  const auto x = random_field<TestType>(geometry, 4);
  const Numbers poison(16 * geometry.volume(), Complex(std::nan(""), 0));
  const auto whole = output_of<TestType>(poison);
  contract({}, x, x, whole);

  const auto sliced = output_of<TestType>(poison);
  for (const int t : {3, 0, 5, 1, 4, 2}) {
    contract({}, x, x, Kokkos::subview(sliced, std::pair(t * rows, (t + 1) * rows), Kokkos::ALL),
             {.kind = Contraction::time_slice, .t = t});
  }
  CHECK(relative_error(numbers_of(sliced), numbers_of(whole)) <= arithmetic_error<TestType>);
}

TEMPLATE_TEST_CASE("zero, one-parity and tiny sources contract correctly", "", double, float,
                   Half) {
  const Geometry geometry{4, 2, 2, 4};
  const auto y = random_field<TestType>(geometry, 5);
  const SpinorField<TestType> zero({}, "zero", geometry);
  const SpinorField<TestType> odd({}, "odd", geometry);
  convert({}, y.subset(Sites::odd), odd.subset(Sites::odd));
  for (const auto& x : {zero, odd, random_field<TestType>(geometry, 6, 1e-20)}) {
    Numbers expected = random_numbers(16 * geometry.volume(), 7);
    const auto out = output_of<TestType>(expected);
    contract({}, x, y, out);
    reference::contract(geometry, numbers_of(x), numbers_of(y), expected);
    CHECK(relative_error(numbers_of(out), expected) <= arithmetic_error<TestType>);
  }
}

TEST_CASE("a contraction refuses bad arguments and leaves its output alone") {
  const Geometry geometry{2, 2, 2, 4};
  const auto x = random_field<double>(geometry, 8);
  const Numbers start = random_numbers(16 * geometry.volume(), 9);
  const auto out = output_of<double>(start);
  const auto slice = [&](std::optional<int> t) {
    contract({}, x, x, out, {.kind = Contraction::time_slice, .t = t});
  };
  CHECK_THROWS_WITH(slice(4), "t: expected a time slice from 0 to 3, got 4");
  CHECK_THROWS_WITH(slice(-1), ContainsSubstring("got -1"));
  CHECK_THROWS_WITH(slice(std::nullopt), ContainsSubstring("got none"));
  CHECK_THROWS_WITH(slice(0), "out: expected 8 rows, one per site, got 32");
  CHECK_THROWS_WITH(contract({}, x, x, out, {.t = 0}), ContainsSubstring("t: expected none"));
  CHECK_THROWS_WITH(contract({}, x, x.subset(Sites::odd), out), ContainsSubstring("y: expected"));
  CHECK_THROWS_WITH(contract({}, x, random_field<double>({4, 2, 2, 2}, 1), out),
                    ContainsSubstring("got 4x2x2x2"));
  const ContractionView<double> alias(reinterpret_cast<Complex*>(x.values().data()), 8);
  CHECK_THROWS_WITH(contract({}, x, x, alias, {.kind = Contraction::time_slice, .t = 0}),
                    ContainsSubstring("overlaps x"));
  CHECK(numbers_of(out) == start);
}

} // namespace tercet::lattice::test
