#include "fixtures.hpp"

namespace tercet::lattice::test {
namespace {

// A user's kernel: multiplies spin 1 of the odd sites by i.
template <class Storage>
void turn_odd_sites(const SpinorField<Storage>& field) {
  const SpinorAccessor<Storage, double> accessor(field);
  Kokkos::parallel_for(
      "test::turn", field.geometry().half_volume(), KOKKOS_LAMBDA(Index cb) {
        Spinor<double> spinor = accessor.load({1, cb});
        for (int colour = 0; colour < 3; ++colour) {
          spinor.set(1, colour, Complex(0, 1) * spinor(1, colour));
        }
        accessor.store({1, cb}, spinor);
      });
}

int parity_by_coordinates(const Geometry& g, Index lex) {
  return static_cast<int>(
      (lex % g.x + lex / g.x % g.y + lex / g.x / g.y % g.z + lex / g.slice_volume()) % 2);
}

} // namespace

TEST_CASE("sites and lexicographic indices map to each other") {
  for (const Geometry& geometry : geometries) {
    for (Index lex = 0; lex < geometry.volume(); ++lex) {
      const Site site = geometry.site(lex);
      REQUIRE(site.parity == parity_by_coordinates(geometry, lex));
      REQUIRE(site.cb == lex / 2);
      REQUIRE(geometry.lex(site) == lex);
    }
  }
}

TEST_CASE("indices do not overflow on 192^3 x 384 and beyond") {
  CHECK(Geometry{192, 192, 192, 384}.volume() == 2717908992);
  CHECK(Geometry{2048, 2048, 2048, 2}.slice_volume() == 8589934592);
  for (const Geometry geometry : {Geometry{192, 192, 192, 384}, Geometry{2050, 2046, 2054, 998}}) {
    validate(geometry);
    for (std::uint64_t i = 0; i < 200; ++i) {
      const auto lex = static_cast<Index>(detail::random_bits(1, i) % geometry.volume());
      REQUIRE(geometry.site(lex).parity == parity_by_coordinates(geometry, lex));
      REQUIRE(geometry.lex(geometry.site(lex)) == lex);
    }
  }
}

TEST_CASE("odd, empty and absurd geometries are refused") {
  const auto create = [](Geometry geometry) { SpinorField<float>({}, "psi", geometry); };
  CHECK_THROWS_WITH(create({3, 4, 4, 4}),
                    "geometry: expected even, positive extents (x, y, z, t), got 3x4x4x4");
  CHECK_THROWS_WITH(create({4, 4, 4, 5}), ContainsSubstring("got 4x4x4x5"));
  CHECK_THROWS_AS(create({4, 0, 4, 4}), Error);
  CHECK_THROWS_AS(create({-2, 4, -2, 4}), Error);
  CHECK_THROWS_WITH(create({65536, 65536, 65536, 65536}), ContainsSubstring("at most 2^48"));
}

TEMPLATE_TEST_CASE("a field is stored in native order, even block first", "", double, float) {
  const Geometry geometry{4, 2, 6, 2};
  Numbers own_index(12 * geometry.volume());
  for (std::size_t i = 0; i < own_index.size(); ++i) {
    own_index[i] = Complex(2.0 * static_cast<double>(i), 2.0 * static_cast<double>(i) + 1);
  }
  const auto field = field_of<TestType>(geometry, own_index);
  const auto buffer = to_host({}, field.values());
  const Index n = field.vector_width();
  CHECK(n == (std::is_same_v<TestType, double> ? 2 : 4));
  for (Index lex = 0; lex < geometry.volume(); ++lex) {
    const Index block = 24 * field.stride() * parity_by_coordinates(geometry, lex);
    for (Index k = 0; k < 24; ++k) {
      REQUIRE(buffer[block + (k / n * field.stride() + lex / 2) * n + k % n] ==
              static_cast<TestType>(24 * lex + k));
    }
  }
}

TEMPLATE_TEST_CASE("export returns what was imported, at any scale", "", double, float, Half) {
  for (const Geometry& geometry : geometries) {
    for (const double scale : {0.0, 1e-20, 1.0, 1e30}) {
      CAPTURE(geometry, scale);
      const Numbers numbers = random_numbers(12 * geometry.volume(), 2, scale);
      const auto field = field_of<TestType>(geometry, numbers);
      CHECK(relative_error(numbers_of(field), numbers) <=
            (std::is_same_v<TestType, Half> ? storage_error<Half> : 0.0));

      const View<Kokkos::complex<float>*> singles("singles", numbers.size());
      const SpinorField<TestType> again({}, "again", geometry);
      export_field({}, field, singles);
      import_field({}, singles, again);
      CHECK(relative_error(numbers_of(again), numbers) <= storage_error<TestType>);
    }
  }
}

TEMPLATE_TEST_CASE("a parity is the same alone and as part of a field", "", double, float, Half) {
  const Geometry geometry{6, 2, 4, 2};
  const Numbers numbers = random_numbers(12 * geometry.volume(), 3);
  const auto whole = field_of<TestType>(geometry, numbers);
  for (const Sites sites : {Sites::even, Sites::odd}) {
    Numbers expected = numbers_of(whole);
    for (Index i = 0; i < std::ssize(expected); ++i) {
      if (parity_by_coordinates(geometry, i / 12) != (sites == Sites::odd ? 1 : 0)) {
        expected[i] = 0;
      }
    }
    const auto alone = field_of<TestType>(geometry, numbers, sites);
    CHECK(numbers_of(alone) == expected);
    CHECK(numbers_of(whole.subset(sites)) == expected);

    const SpinorField<double> target({}, "target", geometry);
    convert({}, alone, target.subset(sites));
    CHECK(numbers_of(target) == expected);
    CHECK_THROWS_WITH(alone.subset(Sites::all), ContainsSubstring("got all"));
  }
}

TEMPLATE_TEST_CASE("conversion rounds as import does", "", double, float, Half) {
  const Geometry geometry{4, 2, 6, 2};
  const auto source = random_field<TestType>(geometry, 4);
  const auto check = [&]<class To>(To /*storage*/) {
    const auto destination = random_field<To>(geometry, 5);
    convert({}, source, destination);
    CHECK(numbers_of(destination) ==
          (std::is_same_v<To, TestType> ? numbers_of(source)
                                        : numbers_of(field_of<To>(geometry, numbers_of(source)))));
  };
  check(double{});
  check(float{});
  check(Half{});
}

TEST_CASE("half storage equals the reference bit for bit over the range of float") {
  const Geometry geometry{4, 4, 4, 6};
  Numbers numbers;
  for (int lex = 0; lex < geometry.volume(); ++lex) {
    const Numbers site = random_numbers(12, lex, std::ldexp(1.0, lex % 280 - 152));
    numbers.insert(numbers.end(), site.begin(), site.end());
  }
  numbers[0] = Complex(32767, 0.5); // ties go to even
  numbers[1] = Complex(1.5, -2.5);
  const auto field = field_of<Half>(geometry, numbers);
  const auto integers = to_host({}, field.values());
  const auto norms = to_host({}, field.norms());
  CHECK(std::vector(integers.begin(), integers.begin() + 4) == std::vector<Half>{32767, 0, 2, -2});

  for (Index lex = 0; lex < geometry.volume(); ++lex) {
    std::array<float, 24> reals{};
    for (Index i = 0; i < 12; ++i) {
      reals[2 * i] = static_cast<float>(numbers[12 * lex + i].real());
      reals[2 * i + 1] = static_cast<float>(numbers[12 * lex + i].imag());
    }
    const auto expected = reference::encode_half(reals);
    const Index first = parity_by_coordinates(geometry, lex) * field.stride();
    REQUIRE(norms[first + lex / 2] == expected.norm);
    for (Index k = 0; k < 24; ++k) {
      REQUIRE(integers[24 * first + (k / 8 * field.stride() + lex / 2) * 8 + k % 8] ==
              expected.values[k]);
    }
  }
  CHECK(relative_error(numbers_of(field), numbers) <= storage_error<Half>);
}

TEST_CASE("half storage does not hide a number that it cannot hold") {
  for (const double bad : {std::nan(""), -std::numeric_limits<double>::infinity(), 1e300}) {
    Numbers numbers = random_numbers(Index{12} * 16, 6);
    numbers[5].imag() = bad;
    const Numbers decoded = numbers_of(field_of<Half>({2, 2, 2, 2}, numbers));
    CHECK(std::isnan(decoded[0].real()));
    CHECK(std::isfinite(decoded[12].real()));
  }
}

TEMPLATE_TEST_CASE("a user's kernel works through the accessor", "", double, float, Half) {
  const Geometry geometry{4, 2, 2, 4};
  const auto field = random_field<TestType>(geometry, 7);
  Numbers expected = numbers_of(field);
  for (Index i = 0; i < std::ssize(expected); ++i) {
    if (parity_by_coordinates(geometry, i / 12) == 1 && i % 12 / 3 == 1) {
      expected[i] *= Complex(0, 1);
    }
  }
  turn_odd_sites(field);
  CHECK(relative_error(numbers_of(field), expected) <= storage_error<TestType>);
}

TEST_CASE("copies between things that do not match are refused") {
  const SpinorField<double> field({}, "field", {2, 2, 2, 4});
  const View<Complex*> short_array("short", 383);
  CHECK_THROWS_WITH(import_field({}, short_array, field), "source: expected 384 elements, got 383");
  CHECK_THROWS_WITH(export_field({}, field, short_array), ContainsSubstring("destination"));
  const View<Complex*> alias(reinterpret_cast<Complex*>(field.values().data()), 384);
  CHECK_THROWS_WITH(export_field({}, field, alias), ContainsSubstring("overlaps field"));
  CHECK_THROWS_WITH(convert({}, field, SpinorField<Half>({}, "other", {4, 2, 2, 2})),
                    "destination: expected the geometry of source, 2x2x2x4, got 4x2x2x2");
  CHECK_THROWS_WITH(convert({}, field.subset(Sites::even), field.subset(Sites::odd)),
                    "destination: expected the sites of source, even, got odd");
}

} // namespace tercet::lattice::test
