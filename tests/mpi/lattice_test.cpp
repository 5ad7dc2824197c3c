// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/hadrons/outside_answers.hpp"
#include "support/listener.hpp"
#include "world.hpp"

namespace tercet::lattice::test {
namespace {

using tercet::test::world;

/// Every way to cut a lattice for these ranks.
std::vector<Partition> partitions_of(const Geometry& whole, bool staged = false) {
  const Ranks ranks = world(staged);
  const int n = ranks.size();
  std::vector<Partition> all;
  for (int k = 0; k < n * n * n * n; ++k) {
    const Coordinates grid{1 + k % n, 1 + k / n % n, 1 + k / n / n % n, 1 + k / n / n / n};
    const Coordinates extents{whole.x, whole.y, whole.z, whole.t};
    if (grid[0] * grid[1] * grid[2] * grid[3] == n &&
        std::ranges::equal(extents, grid, [](int e, int g) { return e % (2 * g) == 0; })) {
      all.emplace_back(ranks, whole, grid);
    }
  }
  return all;
}

TEST_CASE("the process grid is chosen by surface, and a wrong one is refused") {
  const Ranks ranks = world();
  const int n = ranks.size();
  CHECK(Partition(ranks, {24, 24, 24, 96}).grid() == Coordinates{1, 1, 1, n});
  CHECK(Partition(ranks, {24, 2, 2, 2}).grid() == Coordinates{n, 1, 1, 1});
  CHECK_THROWS_WITH(Partition(ranks, {8, 8, 8, 24}, Coordinates{1, 1, 2, n}),
                    ContainsSubstring("expected one of " + std::to_string(n) + " ranks"));
  CHECK_THROWS_WITH(Partition(ranks, {8, 8, 8, 8}, Coordinates{1, 1, 1, 8}),
                    ContainsSubstring("even extents, got 1x1x1x8"));
  if (n > 1) {
    CHECK_THROWS_WITH(Partition(ranks, {2, 2, 2, 2}), ContainsSubstring("ranks: expected"));
  }
}

TEST_CASE("the operator across ranks is that of one process, for every cut") {
  // Rows that are shorter than a SIMD register, and rows that fill one.
  for (const Geometry whole : {Geometry{12, 4, 6, 12}, Geometry{32, 4, 4, 6}}) {
    const GaugeField gauge = random_gauge_field({}, whole, 0.4, 3);
    const Numbers psi = random_numbers(12 * whole.volume(), 4);
    const auto partitions = partitions_of(whole, whole.x == 32);
    for (int form = 0; form < 3; ++form) {
      const Precision precision = operator_precisions[form];
      const LinkForm links = (form + whole.x / 4) % 2 == 0 ? LinkForm::full : LinkForm::two_rows;
      const Dagger dagger = form == 1 ? Dagger::yes : Dagger::no;
      DiracParameters parameters = lopsided_parameters(form != 1);
      parameters.boundary[2] = form == 0 ? -1 : 0;
      const auto results = [&](const GaugeField& its_gauge, const Numbers& numbers) {
        const DiracOperator op({}, its_gauge, parameters, precision, links);
        const Field in = field_of(op.geometry(), numbers, precision, in_dr);
        const Field out = op.make_field({}, "out");
        apply({}, op, in, out, dagger);
        const Numbers whole_operator = numbers_of(out);
        apply_even_odd({}, op, in.subset(Sites::even), out.subset(Sites::even), dagger);
        return std::array{whole_operator, numbers_of(out)};
      };
      const auto expected = results(gauge, psi);
      for (const Partition& partition : partitions) {
        CAPTURE(whole, partition.grid(), precision);
        const auto got =
            results(random_gauge_field({}, partition, 0.4, 3), block_of(partition, psi));
        for (int k = 0; k < 2; ++k) {
          CHECK(relative_error(got[k], block_of(partition, expected[k])) <
                4 * storage_error(precision));
        }
      }
    }
  }
}

TEST_CASE("smeared sources, solutions and plaquettes across ranks are those of one process") {
  const Geometry whole{4, 4, 6, 8};
  const auto results = [&](const Partition& partition) {
    const GaugeField gauge = random_gauge_field({}, partition, 0.3, 5);
    const Field b({}, "b", partition.local(), Precision::float64, 4, in_dr);
    const Field x({}, "x", partition.local(), Precision::float64, 4, in_dr);
    fill_with_noise({}, partition, 9, x);
    smear({}, gauge, {1, 2}, x);
    make_source({}, partition, {Profile::gaussian, {3, 1, 4, 5}, 2}, 1, 2, b);
    smear({}, ape_smear({}, gauge, 2.5, 2), {1.5, 3, 5}, b);
    axpy({}, 0.01, x, b);
    CHECK(solve({}, Solver({}, gauge, chroma_parameters(0.3, 1)), b, x).converged);
    const Numbers sums{plaquette({}, gauge), partition.sum(dot({}, b, x))};
    return std::array{numbers_of(b), numbers_of(x), sums};
  };
  const auto expected = results(Partition(whole));
  for (const Partition& partition : partitions_of(whole)) {
    CAPTURE(partition.grid());
    const auto got = results(partition);
    CHECK(relative_error(got[0], block_of(partition, expected[0])) < 1e-13);
    CHECK(relative_error(got[1], block_of(partition, expected[1])) < 1e-10);
    CHECK(relative_error(got[2], expected[2]) < 1e-10);
  }
}

TEST_CASE("stout links, shifts, plane waves and sequential sources across ranks are those of one "
          "process") {
  const Geometry whole{4, 4, 6, 4};
  const auto results = [&](const Partition& partition) {
    const GaugeField gauge = stout_smear({}, random_gauge_field({}, partition, 0.3, 5), {0.1, 2});
    const Propagator quark = propagator_of(
        partition.local(), block_of(partition, random_numbers(144 * whole.volume(), 6)));
    make_source({}, partition,
                {.profile = Profile::wall, .at = {1, 3, 4, 2}, .momentum = {1, -1, 2}}, 1, 2,
                quark.column(0, 0));
    fill_with_noise({}, partition, 9, quark.column(0, 1), {.colour = 1, .t = 3, .t_period = 2});
    keep_slice({}, partition, 3, quark.column(0, 2));
    multiply_by_phase({}, partition, {1, 2, -1, 1}, {3, 2, 5, 1}, quark);
    for (int mu = 0; mu < 4; ++mu) {
      shift({}, gauge, {mu, mu % 2 == 0 ? 1 : -1, -1}, quark, quark);
    }
    const Numbers shifted = numbers_of(quark);
    baryon_sequential_source({}, partition, {quark, quark}, {}, Flavour::up,
                             {2, {1, 1, 1}, {3, 0, 4, 0}}, quark);
    return std::array{numbers_of(gauge.links()), shifted, numbers_of(quark)};
  };
  const auto expected = results(Partition(whole));
  for (const Partition& partition : partitions_of(whole)) {
    CAPTURE(partition.grid());
    const auto got = results(partition);
    for (int k = 0; k < 3; ++k) {
      CHECK(relative_error(got[k], block_of(partition, expected[k])) < 1e-13);
    }
    CHECK(fingerprint({}, random_gauge_field({}, partition, 0.3, 5)) ==
          fingerprint({}, random_gauge_field({}, whole, 0.3, 5)));
  }
}

TEST_CASE("across ranks, a batch gives each source the bits that it gets alone") {
  const Geometry whole{4, 4, 6, 4};
  for (const bool staged : {false, true}) {
    const auto partitions = partitions_of(whole, staged);
    const Partition& partition = staged ? partitions.front() : partitions.back();
    const Solver solver(
        {}, random_gauge_field({}, partition, 0.3, 5), chroma_parameters(0.5, 1),
        {.precision = staged ? Precision::half : Precision::float32, .residual = 1e-6});
    const FieldBatch b = solver.dirac_operator().make_batch({}, "b", 3);
    const FieldBatch x = solver.dirac_operator().make_batch({}, "x", 3);
    for (int j = 0; j < 3; ++j) {
      fill_with_noise({}, partition, j, b[j], {.t = j == 1 ? std::optional(0) : std::nullopt});
    }
    const std::vector<SolveResult> results = solve({}, solver, b, x);
    for (int j = 0; j < 3; ++j) {
      CHECK(results.at(j).converged);
      CHECK(solve({}, solver, b[j], b[j]).iterations == results[j].iterations);
      CHECK(numbers_of(x[j]) == numbers_of(b[j]));
    }
  }
}

TEST_CASE("two ranks give the measurements of lalibe and Chroma", "[data]") {
  if (world().size() != 2) {
    SKIP("it needs two ranks");
  }
  check_lalibe_two_point(world());
  check_lalibe_three_point(world());
  check_pion_three_point(world());
  check_chroma_two_point(world());
  check_chroma_sequential(world());
  check_chroma_links(world());
}

TEST_CASE("sums over slices carry the phases of the whole lattice") {
  const Geometry whole{4, 6, 4, 4};
  const Numbers numbers = random_numbers(144 * whole.volume(), 6);
  for (const Along along : {Along::t, Along::z}) {
    const auto results = [&](const Partition& partition) {
      const Plan plan({}, partition, {{{}, {1, -2, 1, 1}, {-1, 1, 0, 2}}, {1, 3, 2, 1}, along});
      const Propagator quark = propagator_of(partition.local(), block_of(partition, numbers));
      const CorrelatorView out = correlator_for(plan);
      mesons({}, plan, quark, quark, out);
      project({}, plan, quark.column(0, 0), quark.column(1, 1), out, {.update = Update::subtract});
      const CorrelatorView baryon = correlator_for(plan, 1);
      nucleon({}, plan, quark, baryon);
      const std::vector<Field> vectors{quark.column(0, 1), quark.column(2, 0)};
      const MesonFieldView fields("fields", 2, 2, plan.slice_count(), plan.momentum_count());
      meson_fields({}, MesonFieldPlan({}, plan, {2, 2}), vectors, vectors, fields, 7);
      return std::array{numbers_of(out), numbers_of(baryon), numbers_of(fields)};
    };
    const auto expected = results(Partition(whole));
    for (const Partition& partition : partitions_of(whole, along == Along::z)) {
      CAPTURE(partition.grid());
      const auto got = results(partition);
      for (int k = 0; k < 3; ++k) {
        CHECK(relative_error(got[k], expected[k]) < 1e-13);
      }
    }
  }
}

TEST_CASE("a rank's memory is its share of the lattice's, plus halos") {
  const Geometry whole{8, 8, 8, 48};
  const auto bytes_held = [](const Partition& partition) {
    const tercet::test::Listener listener;
    const GaugeField gauge = random_gauge_field({}, partition, 0.3, 5);
    const Propagator quark({}, "quark", partition.local(), Precision::float64, Basis::ukqcd);
    const Solver solver({}, gauge, chroma_parameters(0.3, 1));
    return static_cast<double>(tercet::test::Listener::live_bytes);
  };
  const Partition partition(world(), whole);
  const double share = bytes_held(Partition(whole)) / partition.ranks().size();
  // Half of two faces, in and out and perhaps pinned too, for the operators in double and float.
  const double halos = 4.0 * whole.slice_volume() * 12 * (8 + 4);
  const double held = bytes_held(partition);
  CHECK(held >= 0.99 * share);
  CHECK(held <= 1.01 * share + halos);
}

TEST_CASE("bad input on one rank ends a solve on all") {
  const Partition partition(world(), {4, 4, 4, 24});
  const Solver solver({}, random_gauge_field({}, partition, 0.3, 5), chroma_parameters(0.3));
  const bool last = partition.ranks().rank() == partition.ranks().size() - 1;
  const Field good = random_field(partition.local(), 1);
  const Field bad = last ? random_field({2, 2, 2, 2}, 1) : good;
  CHECK_THROWS_WITH(solve({}, solver, bad, good), ContainsSubstring("b: expected the geometry"));
  CHECK(solve({}, solver, good, good).converged);
}

} // namespace
} // namespace tercet::lattice::test
