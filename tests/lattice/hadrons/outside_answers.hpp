// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The measurements of lalibe and Chroma, repeated on any number of ranks.

#include "lattice/gauge_fixtures.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

#include <tercet/io/lattice_fields.hpp>
#include <tercet/io/npy.hpp>
#include <tercet/io/npz.hpp>

namespace tercet::lattice::test {

inline std::string lattice_data(const std::string& name) {
  return tercet::test::data_path("lattice/data/" + name);
}

inline Numbers numbers_in(const io::Array& array) {
  const auto values = array.values<std::complex<double>>();
  return {values.begin(), values.end()};
}

/// One channel at one momentum, by slice, of values in the order [momentum][slice][channel].
template <class Values>
Numbers channel_of(const Values& values, const Plan& plan, int channel, int momentum = 0) {
  const Index channels = std::ssize(values) / plan.slice_count() / plan.momentum_count();
  Numbers series(plan.slice_count());
  for (int t = 0; t < plan.slice_count(); ++t) {
    series[t] = values[(momentum * plan.slice_count() + t) * channels + channel];
  }
  return series;
}

/// The largest error of any slice, relative to that slice of `scale`.
inline double slice_error(const Numbers& got, const Numbers& expected, const Numbers& scale) {
  double largest = 0;
  for (std::size_t t = 0; t < expected.size(); ++t) {
    const double error = Kokkos::abs(got.at(t) - expected[t]) / Kokkos::abs(scale.at(t));
    largest = error <= largest ? largest : error; // keeps NaN
    REQUIRE(std::isfinite(largest));
  }
  return largest;
}

inline double slice_error(const Numbers& got, const Numbers& expected) {
  return slice_error(got, expected, expected);
}

inline constexpr Smearing shell{.width = 2, .steps = 5};

inline Propagator lalibe_quark(const GaugeField& gauge, double mass) {
  return solve_propagator({}, gauge, chroma_parameters(mass, 1.17), {.smearing = shell},
                          {.residual = 1e-14});
}

inline void check_lalibe_two_point(const Ranks& ranks) {
  const GaugeField gauge = io::read_gauge_field({}, ranks, lattice_data("weak_field.lime"));
  const io::Npz answers(lattice_data("lalibe_2pt.npz"));
  const Propagator u = lalibe_quark(gauge, 0.1);
  const Propagator d = lalibe_quark(gauge, 0.2);
  const Propagator s = lalibe_quark(gauge, 0.6);
  const Plan plan({}, gauge.partition(), {momenta_up_to(1)});

  const std::pair<const char*, Baryon> hadrons[] = {{"proton", Baryon::proton},
                                                    {"lambda_z", Baryon::lambda},
                                                    {"sigma_p", Baryon::sigma_plus},
                                                    {"xi_z", Baryon::xi_zero},
                                                    {"delta_pp", Baryon::delta_plus_plus},
                                                    {"sigma_star_p", Baryon::sigma_star_plus},
                                                    {"xi_star_z", Baryon::xi_star_zero},
                                                    {"omega_m", Baryon::omega}};
  const std::pair<const char*, int> spins[] = {{"up", 1}, {"dn", -1}, {"upup", 3}, {"dndn", -3}};
  std::vector<BaryonState> states;
  std::vector<std::string> names;
  for (const auto& [name, baryon] : hadrons) {
    for (int k = 0; k < (baryon < Baryon::delta_plus_plus ? 4 : 8); ++k) {
      states.push_back({baryon, spins[k / 2].second, static_cast<Parity>(k % 2)});
      names.push_back(name + std::string(k % 2 == 0 ? "" : "_np") + "/spin_" + spins[k / 2].first);
    }
  }

  int compared = 0;
  for (const std::string sink : {"PS/", "SS/"}) {
    const auto compare = [&](const std::string& name, const Numbers& values, int channel) {
      const Numbers at_rest = numbers_in(answers.array(sink + name + "/px0_py0_pz0"));
      for (int p = 0; p < plan.momentum_count(); ++p, ++compared) {
        const Momentum& n = plan.momenta()[p];
        const std::string key = sink + name + "/px" + std::to_string(n.x) + "_py" +
                                std::to_string(n.y) + "_pz" + std::to_string(n.z);
        CAPTURE(key);
        CHECK(slice_error(channel_of(values, plan, channel, p), numbers_in(answers.array(key)),
                          at_rest) < 1e-9);
      }
    };
    const CorrelatorView out = correlator_for(plan, static_cast<int>(states.size()));
    baryons({}, plan, {u, d, s}, states, out);
    const Numbers values = numbers_of(out);
    for (int k = 0; k < std::ssize(states); ++k) {
      compare(names[k], values, k);
    }
    for (const auto& [name, antiquark] : {std::pair("piplus", d), std::pair("kplus", s)}) {
      const CorrelatorView meson = correlator_for(plan, 1);
      meson_pairs({}, plan, antiquark, u, {{15, 15}}, meson);
      compare(name, numbers_of(meson), 0);
    }
    for (const Propagator& quark : {u, d, s}) {
      smear({}, gauge, shell, quark);
    }
  }
  CHECK(compared == 700);
}

inline void check_lalibe_three_point(const Ranks& ranks) {
  const GaugeField gauge = io::read_gauge_field({}, ranks, lattice_data("weak_field.lime"));
  const io::Npz answers(lattice_data("lalibe_3pt.npz"));
  const Partition& partition = gauge.partition();
  const Propagator u = lalibe_quark(gauge, 0.1);
  const Propagator sequential = lalibe_quark(gauge, 0.2);
  baryon_sequential_source({}, partition, {u, sequential}, {}, Flavour::up, {5}, sequential);

  // lalibe's source has the opposite sign, and so each of its currents has another minus.
  Numbers source(144 * partition.whole().volume());
  std::ranges::transform(numbers_in(answers.array("seqsource_t5")), source.begin() + 5 * 144 * 64,
                         std::negate());
  const Numbers got = numbers_of(sequential);
  const Numbers expected = block_of(partition, source);
  CHECK(relative_error(got, expected) < 1e-10);

  REQUIRE(solve({}, Solver({}, gauge, chroma_parameters(0.5, 1.17)), sequential, sequential)
              .back()
              .converged);
  // All 64 momenta hold as much as the values at the sites.
  PlanOptions options{{}};
  for (int k = 0; k < 64; ++k) {
    options.momenta.push_back({k % 4, k / 4 % 4, k / 16});
  }
  const Plan plan({}, partition, options);
  const CorrelatorView out = correlator_for(plan);
  three_point({}, plan, sequential, u, out);
  const Numbers values = numbers_of(out);
  const std::pair<const char*, int> currents[] = {{"S", 0},   {"P", 15},  {"V1", 1},  {"V2", 2},
                                                  {"V3", 4},  {"V4", 8},  {"A1", 14}, {"A2", -13},
                                                  {"A3", 11}, {"A4", -7}, {"T12", 3}, {"T34", 12}};
  for (const auto& [name, signed_n] : currents) {
    Numbers at_sites(8 * 64);
    for (int k = 0; k < 64 * 8 * 64; ++k) {
      const int n = k / 512;
      const int quarter_turns = n % 4 * (k % 4) + n / 4 % 4 * (k / 4 % 4) + n / 16 * (k / 16 % 4);
      at_sites[k % 512] += Kokkos::polar(signed_n < 0 ? -1.0 / 64 : 1.0 / 64,
                                         -std::numbers::pi / 2 * (quarter_turns % 4)) *
                           values[k / 64 * 16 + std::abs(signed_n)];
    }
    INFO(name);
    CHECK(relative_error(at_sites, numbers_in(answers.array(name))) < 3e-9);
  }
}

inline void check_pion_three_point(const Ranks& ranks) {
  const GaugeField gauge = io::read_gauge_field({}, ranks, lattice_data("lat.sample.l4448"));
  const DiracParameters parameters = chroma_parameters(0.3, 1.2);
  const Plan plan({}, gauge.partition());
  const ThreePointFunctions functions =
      three_point_functions({}, plan, Solver({}, gauge, parameters),
                            solve_propagator({}, gauge, parameters), {Hadron::pion, 4});
  Numbers got;
  for (int n = 0; n < 16; ++n) {
    std::ranges::copy(channel_of(functions.up, plan, n), std::back_inserter(got));
  }
  CHECK(relative_error(got, numbers_in(io::read_npy(lattice_data("pion_three_point.npy")))) <
        1e-10);
}

/// chroma_answers.json.
class ChromaAnswers {
public:
  [[nodiscard]] double operator[](const std::string& pointer) const {
    return file_.number(pointer);
  }

  /// A list of eight slices.
  [[nodiscard]] Numbers series(const std::string& pointer) const {
    Numbers values(8);
    for (int t = 0; t < 8; ++t) {
      const std::string entry = pointer + "/" + std::to_string(t);
      values[t] = file_.text(entry).starts_with('[')
                      ? Complex((*this)[entry + "/0"], (*this)[entry + "/1"])
                      : Complex((*this)[entry]);
    }
    return values;
  }

private:
  tercet::test::ProgramResult file_{
      0, tercet::test::read_bytes(lattice_data("chroma_answers.json")), {}};
};

inline Numbers pion_of(const Plan& plan, const Propagator& quark) {
  const CorrelatorView out = correlator_for(plan, 1);
  meson_pairs({}, plan, quark, quark, {{15, 15}}, out);
  return numbers_of(out);
}

inline void check_chroma_two_point(const Ranks& ranks) {
  const GaugeField gauge = io::read_gauge_field({}, ranks, lattice_data("weak_field.lime"));
  const ChromaAnswers answers;
  const Plan plan({}, gauge.partition());
  const Propagator quark = solve_propagator({}, gauge, chroma_parameters(1 / 0.22 - 4),
                                            {.smearing = shell, .ape = ApeLinks{2.5}});
  const CorrelatorView mixed = correlator_for(plan, 2);
  meson_pairs({}, plan, quark, quark, {{7, 15}, {9, 1}}, mixed);
  Numbers negated = numbers_of(mixed);
  std::ranges::transform(negated, negated.begin(), std::negate());
  CHECK(relative_error(channel_of(negated, plan, 0), answers.series("/axial_current/1")) < 7e-6);
  CHECK(relative_error(channel_of(negated, plan, 1), answers.series("/vector_current/6")) < 7e-6);
  CHECK(slice_error(
            channel_of(two_point_functions({}, plan, quark, quark).values, plan, nucleon_channel),
            answers.series("/shell_point_baryons/9")) < 2e-5);

  smear({}, ape_smear({}, gauge, 2.5), shell, quark);
  const TwoPointFunctions smeared = two_point_functions({}, plan, quark, quark);
  // Chroma computed in single precision. On the far slices, that leaves up to 3e-5 of their size.
  for (int n = 0; n <= nucleon_channel; ++n) {
    CAPTURE(n);
    const bool meson = n < nucleon_channel;
    const Numbers got = channel_of(smeared.values, plan, n);
    const Numbers expected = answers.series(meson ? "/shell_shell_mesons/" + std::to_string(n)
                                                  : "/shell_shell_baryons/9");
    CHECK(relative_error(got, expected) < (meson ? 1.1e-5 : 2e-5));
    CHECK(slice_error(got, expected, meson ? answers.series("/shell_shell_mesons/15") : expected) <
          3e-5);
  }
}

inline void check_chroma_sequential(const Ranks& ranks) {
  const GaugeField gauge = io::read_gauge_field({}, ranks, lattice_data("weak_field.lime"));
  const ChromaAnswers answers;
  const Plan plan({}, gauge.partition());
  DiracParameters parameters = chroma_parameters(1 / 0.22 - 4);
  parameters.boundary[3] = 0;
  const Solver solver({}, gauge, parameters);
  const Propagator quark = solve_propagator({}, gauge, parameters, {.smearing = shell});
  CHECK(slice_error(pion_of(plan, quark), answers.series("/bar3ptfn/forward")) < 3e-6);

  smear({}, gauge, shell, quark);
  const Propagator source({}, "source", gauge.geometry(), Precision::float64, quark.basis());
  for (int k = 0; k < 3; ++k) {
    CAPTURE(k);
    if (k == 0) {
      meson_sequential_source({}, gauge.partition(), quark, {}, {7}, source);
    } else {
      baryon_sequential_source({}, gauge.partition(), {quark, quark}, {},
                               k == 1 ? Flavour::up : Flavour::down, {7}, source);
    }
    smear({}, gauge, shell, source);
    const auto norms = [&] {
      Numbers values = pion_of(plan, source);
      for (Complex& value : values) {
        value *= k == 0 ? 1 : 16; // Chroma's nucleon is four times lalibe's.
      }
      return values;
    };
    CHECK(relative_error(norms(), answers.series("/bar3ptfn/seqsource_norms/" +
                                                 std::to_string(k))) < (k == 0 ? 3e-6 : 6e-6));
    REQUIRE(solve({}, solver, source, source).back().converged);
    CHECK(relative_error(norms(), answers.series("/bar3ptfn/seqprop_norms/" + std::to_string(k))) <
          (k == 0 ? 3e-6 : 6e-6));
  }
}

/// The mean plaquette: of all planes, of the spatial ones and of the temporal ones.
inline Numbers plaquettes_of(const GaugeField& gauge) {
  // Without temporal links, only the spatial half of the plaquettes is left.
  Numbers links = numbers_of(gauge.links());
  for (auto link = links.begin(); link != links.end(); link += 36) {
    std::fill_n(link + 27, 9, 0.0);
  }
  const double all = plaquette({}, gauge);
  const double spatial =
      2 * plaquette({}, GaugeField(gauge.partition(), to_device({}, "links", links)));
  return {all, spatial, 2 * all - spatial};
}

inline void check_chroma_links(const Ranks& ranks) {
  const ChromaAnswers answers;
  const auto expected = [&](const std::string& name) {
    const std::string list = "/link_smear_plaquettes/" + name;
    return Numbers{answers[list + "/0"], answers[list + "/1"], answers[list + "/2"]};
  };
  const GaugeField rough = io::read_gauge_field({}, ranks, lattice_data("link_smear_input.lime"));
  CHECK(slice_error(plaquettes_of(stout_smear({}, rough, {0.15625, 16, true})), expected("stout")) <
        3e-7);
  CHECK(slice_error(plaquettes_of(ape_smear({}, rough, 2.5)), expected("ape")) < 5e-6);

  const GaugeField gauge = io::read_gauge_field({}, ranks, lattice_data("weak_field.lime"));
  const Propagator quark({}, "quark", gauge.geometry(), Precision::float64, Basis::degrand_rossi);
  make_sources({}, gauge, {.smearing = shell}, quark);
  const Solver solver({}, stout_smear({}, gauge, {0.22, 2, true}),
                      chroma_parameters(1 / 0.23 - 4, 0.91, {2.464, 0.95, 1.07}));
  REQUIRE(solve({}, solver, quark, quark).back().converged);
  CHECK(slice_error(pion_of(Plan({}, gauge.partition()), quark), answers.series("/stout3d_pion")) <
        6e-7);
}

} // namespace tercet::lattice::test
