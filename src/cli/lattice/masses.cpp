// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/masses.hpp"

#include <algorithm>
#include <limits>

namespace tercet::cli {

std::vector<Series> mass_series(const std::vector<Correlators>& samples,
                                const lattice::SourceTime& time, Sink sink) {
  const int channels = std::min(samples.front().channels, lattice::nucleon_channel + 1);
  std::vector<Correlators> at_rest;
  at_rest.reserve(samples.size());
  for (const Correlators& sample : samples) {
    at_rest.push_back(sample.at_rest(sink == Sink::smeared ? channels : 0, channels));
  }
  return analyse(at_rest, [&](const Correlators& mean) {
    std::vector<Series> all;
    const auto add = [&](const std::string& hadron, const char* quantity,
                         const lattice::ByDistance& values) {
      Series series{hadron + (sink == Sink::smeared ? "_smeared_" : "_") + quantity, {}};
      for (const std::optional<double>& value : values) {
        series.values.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
      }
      if (!values.empty()) {
        all.push_back(series);
      }
    };
    const lattice::EffectiveMasses masses = effective_masses(mean.hadrons(), time);
    add("pion", "by_distance", masses.pion_correlator);
    add("nucleon", "by_distance", masses.nucleon_correlator);
    add("pion", "effective_mass", masses.pion);
    add("rho", "effective_mass", masses.rho);
    add("nucleon", "effective_mass", masses.nucleon);
    return all;
  });
}

Chart mass_chart(const std::vector<Series>& series, const std::string& title) {
  Chart chart{title + ": effective masses", "Time from the source", "Mass, in lattice units"};
  const auto slices = static_cast<int>(series.front().values.size());
  const auto add = [&](const std::string& name, const std::string& key, int colour, int end) {
    chart.curves.push_back(
        curve_of(series, key + "_effective_mass", {name, {}, colour, Curve::Style::dots}, 1, end));
    chart.curves.push_back(
        curve_of(series, key + "_smeared_effective_mass",
                 {name + ", smeared sink", {}, colour, Curve::Style::squares, {}, 0.25}, 1, end));
  };
  add("Pion", "pion", 0, slices);
  add("Rho", "rho", 2, slices);
  add("Nucleon", "nucleon", 3, slices / 2);
  return chart;
}

} // namespace tercet::cli
