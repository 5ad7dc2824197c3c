// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/currents.hpp"

#include <algorithm>

namespace tercet::cli {
namespace {

constexpr int two_point_channel = 16;
constexpr int first_up_channel = 17;
constexpr int first_down_channel = 33;

/// Some channels of correlators at rest, as [channel][slice].
ComplexRows rows_of(const Correlators& at_rest, int first_channel, int count) {
  ComplexRows rows(count);
  for (int n = 0; n < count; ++n) {
    rows[n] = at_rest.at_rest(first_channel + n, 1).values;
  }
  return rows;
}

void report_functions(const Correlators& at_rest, const std::string& ending, Report& report) {
  report.set({"two_point" + ending, ""}, rows_of(at_rest, two_point_channel, 1).front());
  report.set({"three_point" + ending, ""}, rows_of(at_rest, 0, 16));
  if (at_rest.channels > first_up_channel) {
    report.set({"three_point_up" + ending, ""}, rows_of(at_rest, first_up_channel, 16));
    report.set({"three_point_down" + ending, ""}, rows_of(at_rest, first_down_channel, 16));
  }
}

std::complex<double> sink_value(const Correlators& at_rest, int sink) {
  return at_rest.values[sink * at_rest.channels + two_point_channel];
}

/// The real and the imaginary part of each current's ratio.
std::vector<Series> current_ratios(const Correlators& at_rest, int sink) {
  std::vector<Series> parts;
  for (const auto& row : rows_of(at_rest, 0, 16)) {
    Series real;
    Series imaginary;
    for (const std::complex<double> value : row) {
      const std::complex<double> ratio = value / sink_value(at_rest, sink);
      real.values.push_back(ratio.real());
      imaginary.values.push_back(ratio.imag());
    }
    parts.insert(parts.end(), {real, imaginary});
  }
  return parts;
}

ComplexRows joined(const std::vector<Series>& parts, std::vector<double> Series::*numbers) {
  ComplexRows rows(parts.size() / 2);
  for (std::size_t n = 0; n < rows.size(); ++n) {
    std::ranges::transform(
        parts[2 * n].*numbers, parts[2 * n + 1].*numbers, std::back_inserter(rows[n]),
        [](double real, double imaginary) { return std::complex(real, imaginary); });
  }
  return rows;
}

std::vector<Series> charge_series(const Correlators& at_rest, lattice::Hadron hadron, int sink) {
  std::vector<Series> all{{"vector_charge_ratio", {}},
                          {"scalar_charge_ratio", {}},
                          {"axial_charge_ratio", {}},
                          {"tensor_charge_ratio", {}}};
  for (int t = 0; t < at_rest.slices; ++t) {
    const lattice::ChargeRatios ratios =
        lattice::charge_ratios(std::span(at_rest.values).subspan(t * at_rest.channels).first<16>(),
                               sink_value(at_rest, sink));
    all[0].values.push_back(ratios.vector);
    all[1].values.push_back(ratios.scalar);
    all[2].values.push_back(ratios.axial);
    all[3].values.push_back(ratios.tensor);
  }
  all.resize(hadron == lattice::Hadron::pion ? 2 : 4);
  return all;
}

} // namespace

std::vector<Channel> current_channels(lattice::Hadron hadron, int sink_distance) {
  const bool proton = hadron == lattice::Hadron::proton;
  std::vector<Channel> channels;
  const auto add_currents = [&](const std::string& flavour) {
    for (int n = 0; n < 16; ++n) {
      channels.push_back({flavour + gamma_name(n), proton, sink_distance});
    }
  };
  add_currents("");
  channels.push_back({proton ? "proton" : "pion", proton});
  if (proton) {
    add_currents("u:");
    add_currents("d:");
  }
  return channels;
}

Correlators current_correlators(const lattice::Plan& plan,
                                const lattice::ThreePointFunctions& functions) {
  Correlators correlators{plan.momenta(), plan.slice_count(), 16, functions.up};
  std::ranges::transform(correlators.values, functions.down, correlators.values.begin(),
                         std::minus());
  correlators.append(functions.two_point);
  if (!functions.down.empty()) {
    correlators.append(functions.up);
    correlators.append(functions.down);
  }
  return correlators;
}

Chart report_currents(const std::vector<Correlators>& samples, lattice::Hadron hadron,
                      const SliceIndices& slices, const std::string& title, Report& report) {
  std::vector<Correlators> at_rest;
  at_rest.reserve(samples.size());
  for (const Correlators& sample : samples) {
    at_rest.push_back(sample.at_rest(0, sample.channels));
  }
  const MeanCorrelators mean(at_rest);
  const std::vector<Series> ratios = analyse(
      at_rest, [&](const Correlators& values) { return current_ratios(values, slices.sink); });
  report_functions(mean.values, "", report);
  report.set({"ratio", ""}, joined(ratios, &Series::values));
  if (mean.errors) {
    report_functions(*mean.errors, "_error", report);
    report.set({"ratio_error", ""}, joined(ratios, &Series::errors));
  }
  const std::vector<Series> charges = analyse(at_rest, [&](const Correlators& values) {
    return charge_series(values, hadron, slices.sink);
  });
  report_series(charges, report, false);
  tabulate_series(charges, slices.name, "charge_ratio", report);

  // On the slices of the source and the sink, the ratios have contact terms.
  const int extent = mean.values.slices;
  const int distance = (slices.sink - slices.source + extent) % extent;
  const auto curve = [&](const char* key, const char* name, int colour) {
    return curve_of(charges, key, {name, {}, colour, Curve::Style::dots, {}, 0.1 * colour - 0.15},
                    slices.backwards ? distance - extent + 1 : 1, slices.backwards ? 0 : distance,
                    slices.source);
  };
  return {title + (hadron == lattice::Hadron::pion ? ": charges of the pion"
                                                   : ": charges of the proton, u - d"),
          "Time of the current from the source",
          "Ratio to the two-point function",
          {curve("axial_charge_ratio", "Axial", 0), curve("vector_charge_ratio", "Vector", 2),
           curve("tensor_charge_ratio", "Tensor", 3), curve("scalar_charge_ratio", "Scalar", 1)}};
}

} // namespace tercet::cli
