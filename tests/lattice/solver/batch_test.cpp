// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/gauge_fixtures.hpp"

namespace tercet::lattice::test {
namespace {

/// Sources that need different numbers of iterations and of rounds, and one that needs none.
FieldBatch unlike_sources(const Geometry& g) {
  std::vector<Field> sources{random_field(g, 1, Precision::float64, in_dr),
                             random_field(g, 2, Precision::float64, in_dr, 4, 1e-40),
                             random_field(g, 3, Precision::float64, in_dr, 4, 0),
                             random_field(g, 4, Precision::float64, in_dr),
                             random_field(g, 5, Precision::float64, in_dr)};
  make_source({}, {}, 1, 2, sources[3]);
  make_source({}, {Profile::wall, {0, 0, 0, 3}}, 0, 0, sources[4]);
  return FieldBatch(sources);
}

} // namespace

TEST_CASE("a source has the same bits and iterations in any batch as alone") {
  const Geometry g{4, 2, 2, 12};
  const GaugeField gauge = random_gauge_field({}, g, 0.5, 1);
  // The lightest quark makes CG race BiCGStab, and the heaviest needs several rounds.
  const std::tuple<Method, Precision, double> cases[] = {
      {Method::automatic, Precision::float32, -1.3},
      {Method::bicgstab, Precision::half, 0.1},
      {Method::cg, Precision::half, 0.5},
      {Method::automatic, Precision::float64, 30}};
  int unequal_cases = 0;
  for (const auto& [method, precision, mass] : cases) {
    const double bare_mass = mass;
    CAPTURE(bare_mass);
    const DiracParameters parameters = chroma_parameters(mass, 1);
    SolverOptions options{method, precision};
    const FieldBatch alone = unlike_sources(g);
    std::vector<int> iterations;
    const Solver single({}, gauge, parameters, options);
    for (int j = 0; j < alone.size(); ++j) {
      const SolveResult result = solve({}, single, alone[j], alone[j]);
      CHECK(result.converged);
      iterations.push_back(result.iterations);
    }
    unequal_cases += iterations[0] != iterations[3] ? 1 : 0;
    CHECK(relative_error(
              reference::dirac(g, numbers_of(gauge.links()), parameters, numbers_of(alone[0])),
              numbers_of(unlike_sources(g)[0])) < 1e-10);
    for (const int size : {2, 12}) {
      options.batch_size = size;
      const FieldBatch x = unlike_sources(g);
      const std::vector<SolveResult> results =
          solve({}, Solver({}, gauge, parameters, options), x, x);
      for (int j = 0; j < x.size(); ++j) {
        CAPTURE(size, j);
        CHECK(results.at(j).iterations == iterations[j]);
        CHECK(numbers_of(x[j]) == numbers_of(alone[j]));
      }
    }
  }
  CHECK(unequal_cases > 0);
}

TEST_CASE("a source that does not converge holds back no other, but ends a propagator") {
  const Geometry g{4, 2, 2, 12};
  const GaugeField gauge = random_gauge_field({}, g, 0.5, 1);
  const Solver solver({}, gauge, chroma_parameters(0.1), {.max_iterations = 3});
  const FieldBatch x = unlike_sources(g);
  const std::vector<SolveResult> results = solve({}, solver, x, x);
  REQUIRE(results.size() == 5);
  CHECK_FALSE(results[0].converged);
  CHECK(results[2].converged);
  CHECK(results[4].iterations == 3);

  const Propagator quark({}, "quark", g, Precision::float64, Basis::degrand_rossi);
  make_source({}, {}, 0, 1, quark.column(0, 1));
  make_source({}, {}, 0, 2, quark.column(0, 2));
  CHECK(solve({}, solver, quark, quark).size() == 2);
  CHECK(norm_squared({}, quark.column(0, 2)) == 1);
  CHECK_THROWS_WITH(Solver({}, gauge, {}, {.batch_size = 13}),
                    ContainsSubstring("batch_size: expected 1 to 12"));
  CHECK_THROWS_WITH(solve({}, solver, x, FieldBatch({x[1], x[0], x[2], x[3], x[4]})),
                    ContainsSubstring("overlaps b"));
}

} // namespace tercet::lattice::test
