#include "cli/lattice_masses.hpp"

#include "cli/print.hpp"
#include "io/chart.hpp"

#include <tercet/lattice/effective_mass.hpp>

#include <algorithm>
#include <limits>

namespace tercet::cli {
namespace {

struct Masses {
  lattice::ByDistance pion_correlator;
  lattice::ByDistance nucleon_correlator; // empty without the nucleon or its sign
  lattice::ByDistance pion;
  lattice::ByDistance rho;
  lattice::ByDistance nucleon;
};

Masses masses_of(const Hadrons& hadrons, const SourceTime& time) {
  std::vector<double> rho = hadrons.at_rest(1);
  for (const int channel : {2, 4}) {
    const std::vector<double> other = hadrons.at_rest(channel);
    std::ranges::transform(rho, other, rho.begin(), std::plus());
  }
  Masses masses;
  const int sign = time.meson_boundary;
  masses.pion_correlator = lattice::by_distance(hadrons.at_rest(pion_channel), time.t, sign);
  masses.pion = lattice::cosh_masses(masses.pion_correlator, sign);
  masses.rho = lattice::cosh_masses(lattice::by_distance(rho, time.t, sign), sign);
  // From t = 0, no distance crosses the boundary.
  if (hadrons.has_nucleon() && (time.nucleon_boundary || time.t == 0)) {
    masses.nucleon_correlator = lattice::by_distance(hadrons.at_rest(nucleon_channel), time.t,
                                                     time.nucleon_boundary.value_or(1));
    masses.nucleon = lattice::log_masses(masses.nucleon_correlator);
  }
  return masses;
}

} // namespace

void report_masses(const Hadrons& hadrons, const SourceTime& time, Report& report) {
  const auto add = [&](const char* key, const lattice::ByDistance& values) {
    std::vector<double> numbers; // JSON has null for NaN.
    numbers.reserve(values.size());
    for (const std::optional<double>& value : values) {
      numbers.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
    }
    if (!numbers.empty()) {
      report.set(key, numbers);
    }
  };
  const Masses masses = masses_of(hadrons, time);
  add("pion_by_distance", masses.pion_correlator);
  add("nucleon_by_distance", masses.nucleon_correlator);
  add("pion_effective_mass", masses.pion);
  add("rho_effective_mass", masses.rho);
  add("nucleon_effective_mass", masses.nucleon);
}

std::string plot_masses(const Hadrons& hadrons, const SourceTime& time, const std::string& name) {
  const auto curve = [](const char* label, const lattice::ByDistance& masses, std::size_t end,
                        int colour) {
    io::Curve result{label, {}, colour, io::Curve::Style::dots};
    for (std::size_t d = 1; d < end; ++d) {
      if (const std::optional<double> mass = masses[d]) {
        result.points.push_back({static_cast<double>(d), *mass});
      }
    }
    return result;
  };
  const Masses masses = masses_of(hadrons, time);
  return io::format_svg({printable(name) + ": effective masses",
                         "Time from the source",
                         "Mass, in lattice units",
                         {curve("Pion", masses.pion, masses.pion.size(), 0),
                          curve("Rho", masses.rho, masses.rho.size(), 2),
                          curve("Nucleon", masses.nucleon, masses.nucleon.size() / 2, 3)}});
}

} // namespace tercet::cli
