// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/fixtures.hpp"

namespace tercet::lattice::test {
namespace {

// Where the order puts the real part of a component, counted in reals, and its imaginary part.
std::pair<Index, Index> place_in(Order order, const Geometry& g, int spins, Index lex, int spin,
                                 int colour) {
  const Index parity = parity_by_coordinates(g, lex);
  const Index site = lex / 2 + g.half_volume() * parity;
  const Index odd_first = lex / 2 + g.half_volume() * (1 - parity);
  const Index components = 3 * spins;
  Index number = components * lex + 3 * spin + colour;
  if (order == Order::qdp_jit) {
    const Index real = (colour * spins + spin) * g.volume() + odd_first;
    return {real, real + components * g.volume()};
  }
  if (order == Order::qla) {
    number = components * site + spins * colour + spin;
  } else if (order == Order::tifr_padded) {
    const Index plane = Index{g.x} * g.y;
    const Index padded_lex = lex + (4 * (lex / g.slice_volume()) + 2) * plane;
    number =
        components * (padded_lex / 2 + parity * plane * (g.z + 4) * g.t / 2) + 3 * spin + colour;
  } else if (order != Order::lexicographic) {
    number = components * (order == Order::cps ? odd_first : site) + 3 * spin + colour;
  }
  return {2 * number, 2 * number + 1};
}

template <class Storage>
void check_encoding(Rounding rounding) {
  const Geometry geometry{4, 4, 4, 6};
  Numbers numbers;
  for (int lex = 0; lex < geometry.volume(); ++lex) {
    const Numbers site = random_numbers(12, lex, std::ldexp(1.0, lex % 280 - 152));
    numbers.insert(numbers.end(), site.begin(), site.end());
  }
  numbers[0] = Complex(std::numeric_limits<Storage>::max(), 0.5); // ties
  numbers[1] = Complex(1.5, -2.5);
  const SpinorField<Storage> field({}, "field", geometry);
  convert({}, field_of(geometry, numbers), field, rounding);
  const auto integers = to_host({}, field.values());
  const auto norms = to_host({}, field.norms());
  CHECK(std::vector<int>(integers.begin() + 1, integers.begin() + 4) ==
        std::vector{0, rounding == Rounding::nearest ? 2 : 1, -2});

  for (Index lex = 0; lex < geometry.volume(); ++lex) {
    std::vector<float> reals;
    std::vector<int> stored;
    const Index first = parity_by_coordinates(geometry, lex) * field.stride();
    for (Index k = 0; k < 24; ++k) {
      const Complex number = numbers[12 * lex + k / 2];
      reals.push_back(static_cast<float>(k % 2 == 0 ? number.real() : number.imag()));
      stored.push_back(integers[24 * first + (k / 8 * field.stride() + lex / 2) * 8 + k % 8]);
    }
    const auto expected = reference::encode(reals, precision_of<Storage>, rounding);
    REQUIRE(norms[first + lex / 2] == expected.norm);
    REQUIRE(stored == expected.values);
  }
  CHECK(relative_error(numbers_of(field), numbers) <= 2 * storage_error(precision_of<Storage>));
}

} // namespace

TEST_CASE("export returns what was imported, at any scale") {
  for (const Precision precision : precisions) {
    for (const Geometry& geometry : geometries) {
      for (const double scale : {0.0, 1e-20, 1.0, 1e30}) {
        CAPTURE(precision, geometry, scale);
        const Numbers numbers = random_numbers(12 * geometry.volume(), 2, scale);
        const Field field = field_of(geometry, numbers, precision);
        CHECK(relative_error(numbers_of(field), numbers) <=
              (precision >= Precision::half ? storage_error(precision) : 0.0));

        const View<Kokkos::complex<float>*> singles("singles", numbers.size());
        const Field again({}, "again", geometry, precision, 4);
        export_field({}, field, singles);
        import_field({}, singles, again);
        CHECK(relative_error(numbers_of(again), numbers) <= storage_error(precision));
      }
    }
  }
}

TEST_CASE("each host order has every number in its place") {
  const Geometry geometry{6, 2, 2, 4};
  for (const Order order : {Order::lexicographic, Order::chroma, Order::cps, Order::qla,
                            Order::qdp_jit, Order::tifr_padded}) {
    for (const int spins : {4, 1}) {
      for (const Sites sites : all_subsets) {
        CAPTURE(order, spins, sites);
        const Index size = 3 * spins * geometry.volume();
        const Field field = random_field(geometry, 1, Precision::float32, {sites}, spins);
        const Numbers numbers = numbers_of(field);
        const Numbers start(order == Order::tifr_padded ? 3 * size : size, Complex(7, 7));
        Numbers expected = start;
        const auto real_at = [&](Index at) -> double& {
          return at % 2 == 0 ? expected[at / 2].real() : expected[at / 2].imag();
        };
        for (Index i = 0; i < size; ++i) {
          if (numbers[i] != 0.0) {
            const auto [re, im] =
                place_in(order, geometry, spins, i / 3 / spins, i / 3 % spins, i % 3);
            real_at(re) = numbers[i].real();
            real_at(im) = numbers[i].imag();
          }
        }
        const auto array = to_device({}, "array", start);
        export_field({}, field, array, {order});
        CHECK(numbers_of(array) == expected);

        const Field again({}, "again", geometry, Precision::float64, spins, {sites});
        import_field({}, array, again, {order});
        CHECK(numbers_of(again) == numbers);
      }
    }
  }
}

TEST_CASE("an array may hold one parity alone") {
  const Field field = random_field({6, 2, 2, 4}, 1);
  const Numbers both = numbers_of(field, {Order::chroma});
  const View<Complex*> half("half", both.size() / 2);
  export_field({}, field.subset(Sites::odd), half, {Order::chroma});
  CHECK(numbers_of(half) == Numbers(both.begin() + half.size(), both.end()));
}

TEST_CASE("a parity is the same alone and as part of a field") {
  const Geometry geometry{6, 2, 4, 2};
  const Numbers numbers = random_numbers(12 * geometry.volume(), 3);
  for (const Precision precision : precisions) {
    const Field whole = field_of(geometry, numbers, precision, {.layout = Layout::quda_0_9});
    for (const Sites sites : {Sites::even, Sites::odd}) {
      Numbers expected = numbers_of(whole);
      for (Index i = 0; i < std::ssize(expected); ++i) {
        if (parity_by_coordinates(geometry, i / 12) != (sites == Sites::odd ? 1 : 0)) {
          expected[i] = 0;
        }
      }
      const Field alone = field_of(geometry, numbers, precision, {sites});
      CHECK(numbers_of(alone) == expected);
      CHECK(numbers_of(whole.subset(sites)) == expected);

      const SpinorField<double> target({}, "target", geometry);
      convert({}, alone, target.subset(sites));
      CHECK(numbers_of(target) == expected);
      CHECK_THROWS_WITH(alone.subset(Sites::all), ContainsSubstring("got all"));
    }
  }
}

TEST_CASE("conversion between any two formats rounds as import does") {
  const Geometry geometry{6, 2, 2, 2};
  const FieldOptions formats[] = {{.vector_width = 2},
                                  {.layout = Layout::quda_2024, .vector_width = 2},
                                  {.layout = Layout::quda_0_9, .vector_width = 2, .pad = 1},
                                  {.vector_width = 4, .pad = 7},
                                  {.layout = Layout::quda_2024, .vector_width = 8}};
  for (const int spins : {4, 1}) {
    const int count = 4 * (spins == 4 ? 5 : 3);
    for (int from = 0; from < count; ++from) {
      const Field source =
          random_field(geometry, 4, precisions[from % 4], formats[from / 4], spins);
      const Numbers numbers = numbers_of(source);
      for (int to = 0; to < count; ++to) {
        CAPTURE(spins, from, to);
        const Precision precision = precisions[to % 4];
        const Field destination = random_field(geometry, 5, precision, formats[to / 4], spins);
        convert({}, source, destination);
        const Numbers expected =
            from == to ? numbers : numbers_of(field_of(geometry, numbers, precision));
        REQUIRE(numbers_of(destination) == expected);
      }
    }
  }
}

TEST_CASE("a change of basis applies the rotation matrix") {
  const Geometry geometry{2, 2, 2, 4};
  const Numbers numbers = random_numbers(12 * geometry.volume(), 6);
  for (const Basis from : bases) {
    for (const Basis to : bases) {
      CAPTURE(from, to);
      const SpinMatrix matrix = rotation_matrix(from, to);
      Numbers expected(numbers.size());
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        for (std::size_t spin = 0; spin < 4; ++spin) {
          expected[i] += matrix[i / 3 % 4][spin] * numbers[i / 12 * 12 + 3 * spin + i % 3];
        }
      }
      const Field source = field_of(geometry, numbers, Precision::float32, {.basis = from});
      const SpinorField<double> converted({}, "converted", geometry, {.basis = to});
      const SpinorField<double> imported({}, "imported", geometry, {.basis = to});
      convert({}, source, converted);
      import_field({}, to_device({}, "numbers", numbers), imported, {.basis = from});
      CHECK(relative_error(numbers_of(converted), expected) <= 1e-15);
      CHECK(relative_error(numbers_of(imported), expected) <= 1e-15);
      CHECK(relative_error(numbers_of(source, {.basis = to}), expected) <= 1e-15);
    }
  }
}

TEST_CASE("fixed point equals the reference bit for bit over the range of float") {
  for (const Rounding rounding : {Rounding::nearest, Rounding::truncate}) {
    check_encoding<Half>(rounding);
    check_encoding<Quarter>(rounding);
  }
}

TEST_CASE("the reference encodes a site as worked out by hand") {
  const std::array<float, 24> reals{-65534, 1, 3, 5, 100};
  const reference::HalfSite site = reference::encode_half(reals);
  CHECK(site.norm == 65534);
  CHECK(site.values == std::array<Half, 24>{-32767, 0, 2, 2, 50});
}

TEST_CASE("fixed point does not hide a number that it cannot hold") {
  for (const double bad : {std::nan(""), -std::numeric_limits<double>::infinity(), 1e300}) {
    Numbers numbers = random_numbers(Index{12} * 16, 6);
    numbers[5].imag() = bad;
    for (const Precision precision : {Precision::half, Precision::quarter}) {
      const Numbers decoded = numbers_of(field_of({2, 2, 2, 2}, numbers, precision));
      CHECK(std::isnan(decoded[0].real()));
      CHECK(std::isnan(decoded[5].imag()));
      CHECK(std::isfinite(decoded[12].real()));
    }
  }
}

TEST_CASE("a propagator's columns are its sources") {
  const Geometry geometry{2, 4, 2, 2};
  const Numbers numbers = random_numbers(144 * geometry.volume(), 7);
  const Propagator propagator = propagator_of(geometry, numbers);
  CHECK(numbers_of(propagator) == numbers);
  CHECK(numbers_of(propagator.column(2, 1))[12 * 9 + 4] == numbers[144 * 9 + 12 * 4 + 7]);
  CHECK_THROWS_WITH(propagator.column(4, 0), ContainsSubstring("got 4 and 0"));

  std::vector<Field> columns(11, random_field(geometry, 1));
  CHECK_THROWS_WITH(Propagator(columns), "columns: expected 12 fields, got 11");
  columns.push_back(random_field(geometry, 1, Precision::float32));
  CHECK_THROWS_WITH(Propagator(columns), ContainsSubstring("precision"));
}

TEST_CASE("a propagator may arrive in pieces, in any order") {
  const Geometry geometry{6, 2, 4, 4};
  const Numbers numbers = random_numbers(144 * geometry.volume(), 9);
  const auto all = to_device({}, "numbers", numbers);
  const Propagator propagator({}, "propagator", geometry, Precision::float32, Basis::chiral);
  const auto import_sites = [&](Index first, Index count) {
    import_propagator_sites({}, View<Complex*>(all.data() + 144 * first, 144 * count), first,
                            propagator);
  };
  import_sites(70, 122);
  import_sites(0, 68);
  import_sites(68, 2);
  CHECK(numbers_of(propagator) == numbers);
  CHECK_THROWS_WITH(import_sites(1, 2), ContainsSubstring("got 2 from 1 on"));
  CHECK_THROWS_WITH(import_sites(0, 3), ContainsSubstring("whole pairs"));
  CHECK_THROWS_WITH(import_sites(190, 4), ContainsSubstring("of the 192 sites"));
}

TEST_CASE("outputs too large for the caches equal those made in small parts") {
  const Geometry geometry{18, 18, 16, 36};
  const Numbers numbers = random_numbers(12 * geometry.volume(), 10);
  const Field x = field_of(geometry, numbers);
  REQUIRE((numbers_of(x) == numbers));
  const Field doubled({}, "doubled", geometry, Precision::float64, 4);
  combine({}, {{2, x}}, doubled);
  axpby({}, -1, x, 1, doubled);
  REQUIRE((numbers_of(doubled) == numbers));

  const View<Kokkos::complex<float>*> whole("whole", 16 * geometry.volume());
  const View<Kokkos::complex<float>*> part("part", 16 * geometry.slice_volume());
  contract_by_parity({}, x, x, whole);
  contract_by_parity({}, x, x, part, {.kind = Contraction::time_slice, .t = geometry.t - 1});
  const auto all = to_host({}, whole);
  const auto last = to_host({}, part);
  CHECK(std::equal(last.rbegin(), last.rbegin() + std::ssize(last) / 2, all.rbegin()));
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
  CHECK_THROWS_WITH(convert({}, field, StaggeredField<double>({}, "one", field.geometry())),
                    "destination: expected the spins of source, 4, got 1");
  const auto overlapping =
      SpinorField<double>::wrap(field.geometry(), {.vector_width = 4}, field.values());
  CHECK_THROWS_WITH(convert({}, field, overlapping), ContainsSubstring("overlaps source"));
}

} // namespace tercet::lattice::test
