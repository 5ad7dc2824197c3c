// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/hadrons/two_point.hpp>

#include "hadrons/host_values.hpp"

#include <algorithm>

namespace tercet::lattice {
namespace {

/// Whether the pion or the nucleon is so small somewhere that the products may have underflowed.
bool has_tiny_values(const TwoPointFunctions& functions) {
  for (std::size_t i = 0; i < functions.values.size(); ++i) {
    if (i % functions.channels >= pion_channel && std::abs(functions.values[i]) < 1e-280) {
      return true;
    }
  }
  return false;
}

} // namespace

std::vector<double> TwoPointFunctions::at_rest(int channel) const {
  const Index rest = std::ranges::find(momenta, Momentum{}) - momenta.begin();
  require(rest < std::ssize(momenta), "momenta: expected zero among them");
  require(channel >= 0 && channel < channels, "channel: expected 0 to ", channels - 1, ", got ",
          channel);
  require(slices >= 0 && std::ssize(values) == std::ssize(momenta) * slices * channels,
          "values: expected one for each momentum, slice and channel, got ", values.size());
  std::vector<double> result(slices);
  for (int t = 0; t < slices; ++t) {
    result[t] = values[(rest * slices + t) * channels + channel].real();
  }
  return result;
}

TwoPointFunctions two_point_functions(const ExecutionSpace& exec, const Plan& plan,
                                      const ConstPropagator& antiquark,
                                      const ConstPropagator& quark, bool with_nucleon) {
  TwoPointFunctions functions{plan.momenta(), plan.slice_count(), with_nucleon ? 17 : 16, {}};
  const auto out = allocate<Kokkos::complex<double>***>(
      exec, "tercet::lattice::two_point_functions", functions.channels, plan.slice_count(),
      plan.momentum_count());
  const auto channels = [&](int first, int end) {
    return Kokkos::subview(out, std::pair(first, end), Kokkos::ALL, Kokkos::ALL);
  };
  mesons(exec, plan, antiquark, quark, channels(0, 16));
  if (with_nucleon) {
    nucleon(exec, plan, quark, channels(16, 17));
  }
  functions.values = detail::finite_values(exec, out);
  if (has_tiny_values(functions)) {
    detail::require_no_underflow(exec, plan.partition(), "the mesons", {antiquark, quark});
    if (with_nucleon) {
      detail::require_no_underflow(exec, plan.partition(), "the nucleon", {quark, quark, quark});
    }
  }
  return functions;
}

EffectiveMasses effective_masses(const TwoPointFunctions& functions, const SourceTime& time) {
  std::vector<double> rho = functions.at_rest(1);
  for (const int channel : {2, 4}) {
    std::ranges::transform(rho, functions.at_rest(channel), rho.begin(), std::plus());
  }
  EffectiveMasses masses;
  const int sign = time.meson_boundary;
  masses.pion_correlator = by_distance(functions.at_rest(pion_channel), time.t, sign);
  masses.pion = cosh_masses(masses.pion_correlator, sign);
  masses.rho = cosh_masses(by_distance(rho, time.t, sign), sign);
  // From t = 0, no distance crosses the boundary.
  if (functions.has_nucleon() && (time.nucleon_boundary || time.t == 0)) {
    masses.nucleon_correlator =
        by_distance(functions.at_rest(nucleon_channel), time.t, time.nucleon_boundary.value_or(1));
    masses.nucleon = log_masses(masses.nucleon_correlator);
  }
  return masses;
}

} // namespace tercet::lattice
