// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/fixtures.hpp"

#include <numeric>

namespace tercet::lattice::test {
namespace {

constexpr double sum_error = 1e-13;

PlanOptions some_momenta(Along along) {
  return {.momenta = {{0, 0, 0, 0},
                      {1, 0, -1, 0},
                      {-3, 1, 2, 1},
                      {1, 1, 0, -1, {Wave::cos, Wave::exp, Wave::exp, Wave::i_sin}},
                      {1, 2, 1, 0}},
          .origin = {1, 0, 1, 1},
          .along = along};
}

// Rotates both spin indices.
Numbers rotated(const Numbers& propagator, Basis from, Basis to) {
  const SpinMatrix t = rotation_matrix(from, to);
  Numbers result(propagator.size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    const std::size_t sink = i / 36 % 4;
    const std::size_t source = i / 3 % 4;
    for (std::size_t j = 0; j < 16; ++j) {
      result[i] += t[sink][j / 4] * t[source][j % 4] *
                   propagator[i - 36 * sink - 3 * source + 36 * (j / 4) + 3 * (j % 4)];
    }
  }
  return result;
}

} // namespace

TEST_CASE("momenta come in shells") {
  const std::vector<Momentum> momenta = momenta_up_to(4);
  REQUIRE(momenta.size() == 33);
  CHECK(momenta[0] == Momentum{});
  CHECK(momenta[1] == Momentum{0, 0, -1});
  CHECK(momenta[32] == Momentum{0, 0, 2});
  CHECK_THROWS_WITH(momenta_up_to(-1), ContainsSubstring("got -1"));
}

TEST_CASE("projections along t and z equal the reference") {
  // Rows that fill part of a tile, all of it, and several.
  const Geometry shapes[] = {{2, 2, 2, 2}, {10, 6, 6, 4}, {32, 2, 2, 6}, {132, 2, 4, 2}};
  int turn = 0;
  for (const Geometry& geometry : shapes) {
    for (const Along along : {Along::t, Along::z}) {
      const PlanOptions options = some_momenta(along);
      const Plan plan({}, geometry, options);
      for (const auto kind : {Contraction::plain, Contraction::gamma5, Contraction::bilinears}) {
        const Basis basis = bases[++turn % 4];
        CAPTURE(geometry, along, kind, basis);
        const Field x = random_field(geometry, 1, precisions[turn / 2 % 4], {.basis = basis});
        const Field y = random_field(geometry, 2, precisions[turn / 3 % 4], {.basis = basis});
        Numbers sites(16 * geometry.volume());
        reference::contract(geometry, numbers_of(x), numbers_of(y), sites, {kind}, Sites::all,
                            basis);
        const auto out = correlator_for(plan);
        project({}, plan, x, y, out, {kind});
        CHECK(relative_error(numbers_of(out), reference::project(geometry, options, sites)) <=
              sum_error);
      }
      const Field one = random_field(geometry, 3, Precision::half, {}, 1);
      const Numbers colours = numbers_of(one);
      Numbers sites(geometry.volume());
      for (std::size_t i = 0; i < colours.size(); ++i) {
        sites[i / 3] += Kokkos::conj(colours[i]) * colours[i];
      }
      const auto out = correlator_for(plan, 1);
      project({}, plan, one, one, out);
      CHECK(relative_error(numbers_of(out), reference::project(geometry, options, sites)) <=
            sum_error);
    }
  }
}

TEST_CASE("a loop accumulated over a complete set of sources is the exact trace") {
  // The sources are unit in one spin and colour, and the solutions are columns of S.
  const Geometry geometry{4, 2, 2, 4};
  const Numbers numbers = random_numbers(144 * geometry.volume(), 4);
  const Propagator solutions = propagator_of(geometry, numbers);
  const PlanOptions options = some_momenta(Along::t);
  const Plan plan({}, geometry, options);
  const CorrelatorView loops("loops", 16, geometry.t, plan.momentum_count());
  Numbers traces(16 * geometry.volume());
  for (int j = 0; j < 12; ++j) {
    Numbers source(12 * geometry.volume());
    for (Index lex = 0; lex < geometry.volume(); ++lex) {
      source[12 * lex + j] = 1;
    }
    for (int n = 0; n < 64; ++n) {
      const Complex weight = bilinear_matrix(Basis::degrand_rossi, n / 4)[j / 3][n % 4];
      for (Index lex = 0; lex < geometry.volume(); ++lex) {
        traces[n / 4 * geometry.volume() + lex] -=
            weight * numbers[144 * lex + 12 * (3 * (n % 4) + j % 3) + j];
      }
    }
    project({}, plan, field_of(geometry, source, Precision::float32, {.basis = solutions.basis()}),
            solutions.column(j / 3, j % 3), loops, {Contraction::bilinears, Update::subtract});
  }
  CHECK(relative_error(numbers_of(loops), reference::project(geometry, options, traces)) <=
        sum_error);
}

TEST_CASE("mesons and the nucleon equal the reference in each precision and basis") {
  const Geometry geometry{6, 2, 4, 4};
  const PlanOptions options = some_momenta(Along::t);
  const Plan plan({}, geometry, options);
  for (int turn = 0; turn < 8; ++turn) {
    const Precision precision = precisions[turn % 4];
    const Basis basis = bases[turn / 2];
    // Products of the smaller numbers would underflow in float.
    const double scale = turn % 3 == 0 ? 1e-25 : 1;
    CAPTURE(precision, basis, scale);
    const auto draw = [&](int seed) {
      return propagator_of(geometry, random_numbers(144 * geometry.volume(), seed, scale),
                           precision, basis);
    };
    const Propagator quark = draw(1);
    for (const Propagator& antiquark : {draw(2), quark}) {
      const auto out = correlator_for(plan);
      mesons({}, plan, antiquark, quark, out);
      const Numbers sites = reference::mesons(numbers_of(antiquark), numbers_of(quark), basis);
      CHECK(relative_error(numbers_of(out), reference::project(geometry, options, sites)) <=
            sum_error);
    }
    const auto out = correlator_for(plan, 1);
    nucleon({}, plan, quark, out);
    const Numbers sites = reference::nucleon(numbers_of(quark), basis);
    CHECK(relative_error(numbers_of(out), reference::project(geometry, options, sites)) <=
          sum_error);
  }
}

TEST_CASE("hadrons do not depend on the basis or the layout, and repeat bit for bit") {
  const Geometry geometry{8, 4, 4, 4};
  const Plan plan({}, geometry, {momenta_up_to(4)});
  const Numbers numbers = random_numbers(144 * geometry.volume(), 5);
  const auto hadrons = [&](const Propagator& quark) {
    Numbers all;
    for (const auto channels : {MesonChannels::chroma, MesonChannels::quda}) {
      const auto out = correlator_for(plan);
      mesons({}, plan, quark, quark, out, {channels});
      std::ranges::copy(numbers_of(out), std::back_inserter(all));
    }
    const auto out = correlator_for(plan, 1);
    nucleon({}, plan, quark, out);
    std::ranges::copy(numbers_of(out), std::back_inserter(all));
    return all;
  };
  const Propagator first = propagator_of(geometry, numbers);
  const Numbers expected = hadrons(first);
  for (const Basis basis : bases) {
    const Numbers turned = rotated(numbers, first.basis(), basis);
    CHECK(relative_error(hadrons(propagator_of(geometry, turned, Precision::float64, basis)),
                         expected) <= sum_error);
  }
  for (const int width : {2, 4, 8}) {
    std::vector<Field> columns;
    columns.reserve(12);
    for (int j = 0; j < 12; ++j) {
      columns.push_back(field_of(geometry, numbers_of(first.column(j / 3, j % 3)),
                                 Precision::float64,
                                 {.basis = first.basis(), .vector_width = width, .pad = 1}));
    }
    CHECK(hadrons(Propagator(columns)) == expected);
  }
}

TEST_CASE("the nucleon of a unit propagator is that worked out by hand") {
  // A = 1 and D^kn = 2 delta_kn, so each site gives 3 * (8 * 2 + 2 * 2).
  const Geometry geometry{2, 2, 2, 2};
  Numbers unit(144 * geometry.volume());
  for (std::size_t i = 0; i < unit.size(); ++i) {
    unit[i] = i % 144 % 13 == 0 ? 1 : 0;
  }
  const Plan plan({}, geometry);
  const auto out = correlator_for(plan, 1);
  nucleon({}, plan, propagator_of(geometry, unit), out);
  CHECK(numbers_of(out) == Numbers(2, 8 * 60.0));
}

TEST_CASE("meson fields equal the projection of each pair") {
  const Geometry geometry{4, 2, 6, 2};
  std::vector<Field> vectors;
  vectors.reserve(5);
  for (int i = 0; i < 5; ++i) {
    vectors.push_back(random_field(geometry, i, precisions[i % 4]));
  }
  const auto left = std::span(vectors).first(2);
  const auto right = std::span(vectors).last(3);
  for (const Along along : {Along::t, Along::z}) {
    const Plan plan({}, geometry, some_momenta(along));
    const MesonFieldPlan products({}, plan, {.left = 2, .right = 3});
    // G(2) = g2 is bilinear 2, and G(15) = g5 is bilinear 5.
    for (const auto& [gamma, bilinear] : {std::pair(0, 0), std::pair(2, 2), std::pair(15, 5)}) {
      const MesonFieldView out("out", 3, 2, plan.slice_count(), plan.momentum_count());
      meson_fields({}, products, left, right, out, gamma);
      Numbers expected(out.size());
      for (std::size_t pair = 0; pair < 6; ++pair) {
        const auto one = correlator_for(plan);
        project({}, plan, left[pair / 3], right[pair % 3], one, {Contraction::bilinears});
        const Numbers sums = numbers_of(one);
        for (std::size_t k = 0; k < sums.size() / 16; ++k) {
          expected[6 * k + pair] = sums[16 * k + bilinear];
        }
      }
      CHECK(relative_error(numbers_of(out), expected) <= sum_error);
      CHECK_THROWS_WITH(meson_fields({}, products, right, right, out),
                        "left: expected 2 elements, got 3");
    }
  }
}

TEST_CASE("meson fields of several groups and pieces are the plain sums, by either product") {
  // One case has more vectors than a group, and the other a plane of several pieces.
  for (const auto& [shape, count] :
       {std::pair(Geometry{6, 2, 2, 4}, 26), std::pair(Geometry{18, 60, 2, 2}, 3)}) {
    const Geometry geometry = shape;
    const int spins = count == 26 ? 4 : 1;
    std::vector<Field> vectors;
    std::vector<Numbers> numbers;
    for (int i = 0; i < count; ++i) {
      numbers.push_back(random_numbers(3 * spins * geometry.volume(), i));
      vectors.push_back(field_of(geometry, numbers.back(),
                                 i == count - 1 ? Precision::float32 : Precision::float64));
    }
    const int right = count - 1;
    const Index length = 3 * spins * geometry.slice_volume();
    Numbers expected;
    for (int k = 0; k < count * right * geometry.t; ++k) {
      const Index first = k / right / count * length;
      expected.push_back(
          reference::dot(std::span(numbers[k / right % count]).subspan(first, length),
                         std::span(numbers[1 + k % right]).subspan(first, length)));
    }
    for (const bool by_blas : {false, true}) {
      CAPTURE(geometry, by_blas);
      const MesonFieldPlan products({}, Plan({}, geometry), {count, right, spins, by_blas});
      const MesonFieldView out("out", right, count, geometry.t, 1);
      meson_fields({}, products, vectors, std::span(vectors).last(right), out);
      Numbers all = numbers_of(out);
      CHECK(relative_error(all, expected) <= sum_error);

      std::fill_n(all.begin(), count * right, 0);
      std::vector<int> slices(geometry.t - 1);
      std::iota(slices.rbegin(), slices.rend(), 1);
      meson_fields({}, products, vectors, std::span(vectors).last(right), out, 0, slices);
      CHECK(numbers_of(out) == all);
      CHECK_THROWS_WITH(
          meson_fields({}, products, vectors, std::span(vectors).last(right), out, 0, {geometry.t}),
          ContainsSubstring("slices: expected 0 to"));
    }
  }
}

TEST_CASE("sums without a phase in x or y are those of the reference") {
  const PlanOptions options{{{}, {0, 0, 1, -1}}, {1, 0, 1, 1}, Along::z};
  for (int k = 0; k < 4; ++k) {
    const Geometry geometry = k == 0 ? Geometry{18, 60, 2, 2} : geometries[k];
    const Field x = random_field(geometry, 1, precisions[k]);
    const Field y = random_field(geometry, 2, precisions[k == 3 ? 0 : k]);
    Numbers sites(16 * geometry.volume());
    reference::contract(geometry, numbers_of(x), numbers_of(y), sites);
    const Plan plan({}, geometry, options);
    const CorrelatorView out = correlator_for(plan);
    project({}, plan, x, y, out);
    CHECK(relative_error(numbers_of(out), reference::project(geometry, options, sites)) <=
          sum_error);
  }
}

TEST_CASE("sums over slices refuse bad arguments") {
  const Geometry geometry{2, 2, 2, 4};
  CHECK_THROWS_WITH(Plan({}, geometry, {.momenta = {}}), ContainsSubstring("momenta: expected"));
  CHECK_THROWS_WITH(Plan({}, geometry, {.origin = {0, 0, 2, 0}}),
                    "origin: expected z from 0 to 1, got 2");
  const Plan plan({}, geometry);
  const auto out = correlator_for(plan);
  const Field x = random_field(geometry, 1);
  const Field odd = x.subset(Sites::odd);
  CHECK_THROWS_WITH(project({}, plan, odd, odd, out), "x: expected all sites, got odd");
  CHECK_THROWS_WITH(project({}, plan, x, x, out, {Contraction::time_slice}),
                    ContainsSubstring("got time_slice"));
  const Propagator quark({}, "quark", geometry, Precision::half, Basis::ukqcd);
  const Propagator exact({}, "exact", geometry, Precision::float64, Basis::ukqcd);
  CHECK_THROWS_WITH(nucleon({}, plan, quark, out), ContainsSubstring("extents (1, 4, 1)"));
  CHECK_THROWS_WITH(mesons({}, plan, exact, quark, out), ContainsSubstring("double, got half"));
  CHECK_THROWS_WITH(mesons({}, Plan({}, {2, 2, 4, 4}), quark, quark, out),
                    ContainsSubstring("geometry of the plan"));
  const auto inside = [](const Field& field) {
    return CorrelatorView(reinterpret_cast<Complex*>(field.bytes().data()), 16, 4, 1);
  };
  CHECK_THROWS_WITH(project({}, plan, x, x, inside(x)), ContainsSubstring("overlaps x"));
  CHECK_THROWS_WITH(mesons({}, plan, exact, exact, inside(exact.column(3, 2))),
                    ContainsSubstring("overlaps antiquark"));
}

TEST_CASE("handles stay valid after a move") {
  Plan plan({}, Geometry{2, 2, 2, 4});
  Propagator quark({}, "quark", plan.geometry(), Precision::float32, Basis::ukqcd);
  // NOLINTBEGIN(bugprone-use-after-move, performance-move-const-arg)
  mesons({}, Plan(std::move(plan)), Propagator(std::move(quark)), quark, correlator_for(plan));
  CHECK(plan.slice_count() == 4);
  CHECK(norm_squared({}, quark.column(3, 2)) == 0);
  // NOLINTEND(bugprone-use-after-move, performance-move-const-arg)
}

} // namespace tercet::lattice::test
