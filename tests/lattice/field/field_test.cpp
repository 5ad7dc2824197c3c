// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/fixtures.hpp"

namespace tercet::lattice::test {
namespace {

// A user's kernel: multiplies the last spin of the odd sites by i.
template <class Storage, int Width, int Spins>
void turn_odd_sites(const SpinorField<Storage, Spins>& from,
                    const SpinorField<Storage, Spins>& to) {
  const SpinorAccessor<const Storage, double, Width, Spins> reader(from);
  const SpinorAccessor<Storage, double, Width, Spins> writer(to);
  Kokkos::parallel_for(
      "test::turn", from.geometry().half_volume(), KOKKOS_LAMBDA(Index cb) {
        Spinor<double, Spins> spinor = reader.load({1, cb});
        for (int colour = 0; colour < 3; ++colour) {
          spinor.set(Spins - 1, colour, Complex(0, 1) * spinor(Spins - 1, colour));
        }
        writer.store({1, cb}, spinor);
      });
}

template <class Storage, int Width, int Spins>
void check_accessor(Layout layout) {
  const Geometry geometry{4, 2, 2, 4};
  const FieldOptions options{.layout = layout, .vector_width = Width};
  const Field from = random_field(geometry, 7, precision_of<Storage>, options, Spins);
  const SpinorField<Storage, Spins> to({}, "to", geometry, options);
  Numbers expected = numbers_of(from.subset(Sites::odd));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] *= i / 3 % Spins == Spins - 1 ? Complex(0, 1) : Complex(1, 0);
  }
  turn_odd_sites<Storage, Width>(SpinorField<Storage, Spins>(from), to);
  CHECK(relative_error(numbers_of(to), expected) <= arithmetic_error(precision_of<Storage>));
}

// Integers that quarter storage holds exactly, and that differ from site to site.
KOKKOS_FUNCTION float site_pattern(Index lex, int k) {
  return k == 0 ? 127.0F : static_cast<float>(detail::random_bits(k, lex) % 255) - 127;
}

// Converts and contracts a field, and counts the sites at which the last channel is wrong.
Index wrong_sites(const Geometry& geometry) {
  const detail::RangePolicy<> sites({}, 0, geometry.volume());
  const SpinorField<Quarter> narrow({}, "narrow", geometry);
  const SpinorAccessor<Quarter> writer(narrow);
  Kokkos::parallel_for(
      "test::fill", sites, KOKKOS_LAMBDA(Index lex) {
        Spinor<float> spinor;
        for (int k = 0; k < 24; ++k) {
          spinor.reals[k] = site_pattern(lex, k);
        }
        writer.store(geometry.site(lex), spinor);
      });
  const SpinorField<float> wide({}, "wide", geometry);
  convert({}, narrow, wide);
  const ContractionView<float> out("out", geometry.volume());
  contract({}, narrow, wide, out);
  Index wrong = 0;
  Kokkos::parallel_reduce(
      "test::compare", sites,
      KOKKOS_LAMBDA(Index lex, Index & count) {
        float expected = 0;
        for (int k = 18; k < 24; ++k) {
          expected += site_pattern(lex, k) * site_pattern(lex, k);
        }
        count += Kokkos::abs(out(lex, 15).real() - expected) < 0.5F ? 0 : 1;
      },
      wrong);
  return wrong;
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
  CHECK(SpinorField<TestType>({}, "psi", geometry).vector_width() == 16 / sizeof(TestType));
  for (const int n : {2, 4, 8}) {
    const SpinorField<TestType> field(
        field_of(geometry, own_index, precision_of<TestType>, {.vector_width = n, .pad = 3}));
    const Index stride = geometry.half_volume() + 3;
    std::vector<TestType> expected(48 * stride);
    for (Index i = 0; i < 24 * geometry.volume(); ++i) {
      const Index block = 24 * stride * parity_by_coordinates(geometry, i / 24);
      expected[block + (i % 24 / n * stride + i / 48) * n + i % n] = static_cast<TestType>(i);
    }
    CHECK(to_host({}, field.values()) == expected);
  }
}

TEST_CASE("QUDA's buffers are wrapped without a copy") {
  const Geometry geometry{2, 2, 2, 6}; // 24 sites of each parity
  const Index odd_site = 12 * geometry.lex({1, 5});
  Numbers expected(12 * geometry.volume());
  expected[odd_site + 5] = Complex(0, 3); // real 11

  // 26 * 48 bytes round up to 2048, and 26 norms to 256.
  std::vector<Half> old_values(2048);
  std::vector<float> old_norms(512);
  old_values[1024 + (2 * 26 + 5) * 4 + 3] = 32767;
  old_norms[256 + 5] = 3;
  const auto values = to_device({}, "values", old_values);
  const auto old_field = SpinorField<Half>::wrap(geometry, {.layout = Layout::quda_0_9, .pad = 2},
                                                 values, to_device({}, "norms", old_norms));
  CHECK(old_field.values().data() == values.data());
  CHECK(relative_error(numbers_of(old_field), expected) <= arithmetic_error(Precision::half));

  // 24 * 52 bytes round up to 1280. The last two shorts are the float 0.25.
  std::vector<Half> new_values(1280);
  new_values[640 + (24 + 5) * 8 + 3] = 12;
  new_values[640 + 24 * 24 + 2 * 5 + 1] = 0x3e80;
  const auto new_field = SpinorField<Half>::wrap(geometry, {.layout = Layout::quda_2024},
                                                 to_device({}, "values", new_values));
  CHECK(numbers_of(new_field) == expected);
  CHECK(numbers_of(new_field.subset(Sites::odd)) == expected);
}

TEST_CASE("options and buffers that make no sense are refused") {
  const Geometry geometry{2, 2, 2, 2};
  const auto create = [&](int spins, const FieldOptions& options) {
    Field({}, "psi", geometry, Precision::half, spins, options);
  };
  CHECK_THROWS_WITH(create(2, {}), "spins: expected 4 or 1, got 2");
  CHECK_THROWS_WITH(create(4, {.vector_width = 3}), "vector_width: expected 2, 4 or 8, got 3");
  CHECK_THROWS_WITH(create(1, {.vector_width = 4}), ContainsSubstring("2 for one spin"));
  CHECK_THROWS_WITH(create(4, {.pad = -1}), ContainsSubstring("pad: expected"));
  CHECK_THROWS_WITH(create(4, {.layout = Layout::quda_2024, .pad = 8}), ContainsSubstring("pad"));

  const View<Half*> values("values", 392);
  const auto wrap = [&](Index first, Index count, const View<float*>& norms) {
    SpinorField<Half>::wrap(geometry, {}, View<Half*>(values.data() + first, count), norms);
  };
  const View<float*> norms("norms", 16);
  CHECK_THROWS_WITH(wrap(0, 383, norms), "values: expected at least 384 elements, got 383");
  CHECK_THROWS_WITH(wrap(1, 384, norms), ContainsSubstring("multiple of 16"));
  CHECK_THROWS_WITH(wrap(0, 384, {}), "norms: expected at least 16 elements, got 0");

  const SpinorField<float> field({}, "field", geometry, {.vector_width = 2});
  CHECK_THROWS_WITH(SpinorAccessor<float>(field), ContainsSubstring("vector width, 4, got 2"));
  CHECK_THROWS_WITH(SpinorField<Half>(field), "field: expected 4 spins in half, got 4 in float");
}

TEST_CASE("a user's kernel works through the accessor") {
  check_accessor<double, 2, 4>(Layout::packed);
  check_accessor<float, 8, 4>(Layout::quda_0_9);
  check_accessor<Half, 4, 4>(Layout::quda_0_9);
  check_accessor<Quarter, 8, 4>(Layout::quda_2024);
  check_accessor<Half, 2, 1>(Layout::quda_2024);
}

TEST_CASE("a field too large for the caches is converted and contracted") {
  CHECK(wrong_sites({26, 24, 24, 16}) == 0);
}

TEST_CASE("a field of more than 2^31 reals is converted and contracted", "[.large]") {
  const Geometry geometry{96, 96, 96, 104}; // needs 24 GB
  REQUIRE(24 * geometry.volume() > Index{1} << 31);
  CHECK(wrong_sites(geometry) == 0);
}

} // namespace tercet::lattice::test
