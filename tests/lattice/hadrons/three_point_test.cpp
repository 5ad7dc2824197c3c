// SPDX-License-Identifier: BSD-3-Clause

#include "lattice/gauge_fixtures.hpp"

namespace tercet::lattice::test {

// The derivative of M^-1 by the mass is -M^-2, so the scalar current, summed over the lattice, is
// minus the derivative of the two-point function.
TEST_CASE("the scalar current is the derivative by the mass, with a smeared sink") {
  const Geometry g{2, 4, 2, 4};
  const GaugeField gauge = random_gauge_field({}, g, 0.3, 1);
  const Plan plan({}, g);
  const Smearing smearing{1, 2};
  constexpr double step = 1e-4;
  const auto smeared_quark = [&](double mass) {
    Propagator quark = solve_propagator({}, gauge, chroma_parameters(mass, 1));
    smear({}, gauge, smearing, quark);
    return quark;
  };
  const std::array quarks{smeared_quark(1 - step), smeared_quark(1), smeared_quark(1 + step)};
  const CorrelatorView out = correlator_for(plan, 1);
  const auto check = [&](const std::vector<std::complex<double>>& currents, const auto& contract) {
    std::complex<double> sum = 0;
    for (int t = 0; t < g.t; ++t) {
      sum += currents.at(16 * t);
    }
    contract(quarks[0]);
    const Complex lighter = numbers_of(out)[3];
    contract(quarks[2]);
    CHECK(relative_error({Complex(sum)}, {(lighter - numbers_of(out)[3]) / (2 * step)}) < 1e-6);
  };

  const Solver solver({}, gauge, chroma_parameters(1, 1));
  const Propagator quark = solve_propagator({}, gauge, chroma_parameters(1, 1));
  const SinkSmearing sink{gauge, smearing.width, smearing.steps};
  const ThreePointFunctions pion =
      three_point_functions({}, plan, solver, quark, {Hadron::pion, 3, sink});
  check(pion.up,
        [&](const Propagator& moved) { meson_pairs({}, plan, quarks[1], moved, {{}}, out); });
  CHECK(pion.down.empty());
  const ThreePointFunctions proton =
      three_point_functions({}, plan, solver, quark, {Hadron::proton, 3, sink});
  check(proton.up, [&](const Propagator& moved) {
    baryons({}, plan, {moved, quarks[1]}, {{}}, out);
  });
  check(proton.down, [&](const Propagator& moved) {
    baryons({}, plan, {quarks[1], moved}, {{}}, out);
  });
  baryons({}, plan, {quarks[1], quarks[1]}, {{}}, out);
  CHECK(relative_error({proton.two_point.begin(), proton.two_point.end()}, numbers_of(out)) <
        1e-13);

  const ThreePointFunctions failed = three_point_functions(
      {}, plan, Solver({}, gauge, chroma_parameters(1, 1), {.max_iterations = 1}), quark,
      {Hadron::proton, 3});
  CHECK_FALSE(failed.solves.back().converged);
  CHECK(failed.up.empty());
}

TEST_CASE("a proton of heavy, free quarks has the charges of the quark model") {
  const Geometry g{2, 2, 2, 8};
  const GaugeField gauge({}, "unit", g);
  DiracParameters parameters = chroma_parameters(0.5);
  parameters.boundary[3] = 0;
  const Propagator quark = solve_propagator({}, gauge, parameters, {{Profile::wall}});
  const ThreePointFunctions proton = three_point_functions(
      {}, Plan({}, g), Solver({}, gauge, parameters), quark, {Hadron::proton, 5});
  const auto charges = [&](const std::vector<std::complex<double>>& currents) {
    const ChargeRatios ratios =
        charge_ratios(std::span(currents).subspan<32, 16>(), proton.two_point[5]);
    return Numbers{ratios.scalar, ratios.vector, ratios.axial, ratios.tensor};
  };
  // A local current between quarks at rest has the factor 1 / (1 + mass).
  constexpr double z = 1 / 1.5;
  CHECK(relative_error(charges(proton.up), {2 * z, 2 * z, 4 * z / 3, 4 * z / 3}) < 1e-9);
  CHECK(relative_error(charges(proton.down), {z, z, -z / 3, -z / 3}) < 1e-9);
}

TEST_CASE("the jackknife gives the standard error of a mean, and that of a function") {
  const Estimate means = jackknife({{1, 1e-200}, {2, 2e-200}, {6, 6e-200}});
  CHECK(means.values[0] == 3);
  CHECK(std::abs(means.errors[0] - std::sqrt(7.0 / 3)) < 1e-15);
  CHECK(std::abs(means.errors[1] * 1e200 - std::sqrt(7.0 / 3)) < 1e-14);

  // Without each sample the means are 4, 3.5 and 1.5, whose squares lie around 61 / 6.
  const Estimate square = jackknife({{1}, {2}, {6}}, [](const std::vector<double>& mean) {
    return std::vector{mean[0] * mean[0], std::log(mean[0] - 2)};
  });
  CHECK(square.values == std::vector{9.0, 0.0});
  CHECK(std::abs(square.errors[0] -
                 std::sqrt(2.0 / 3 * (256 + 150.0625 + 5.0625 - 61.0 * 61 / 12))) < 1e-13);
  CHECK(std::isnan(square.errors[1]));
  CHECK(std::isnan(jackknife({{1}}).errors[0]));
  CHECK_THROWS_WITH(jackknife({{1}, {1, 2}}),
                    ContainsSubstring("expected 1 numbers in each, got 2"));
}

} // namespace tercet::lattice::test
