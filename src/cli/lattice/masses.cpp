#include "cli/lattice/masses.hpp"

#include "cli/plot/chart.hpp"
#include "cli/shell/print.hpp"

#include <tercet/lattice/hadrons/effective_mass.hpp>

#include <algorithm>
#include <limits>

namespace tercet::cli {

void report_masses(const lattice::TwoPointFunctions& hadrons, const lattice::SourceTime& time,
                   Report& report) {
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
  const lattice::EffectiveMasses masses = effective_masses(hadrons, time);
  add("pion_by_distance", masses.pion_correlator);
  add("nucleon_by_distance", masses.nucleon_correlator);
  add("pion_effective_mass", masses.pion);
  add("rho_effective_mass", masses.rho);
  add("nucleon_effective_mass", masses.nucleon);
}

std::string plot_masses(const lattice::TwoPointFunctions& hadrons, const lattice::SourceTime& time,
                        const std::string& name) {
  const auto curve = [](const char* label, const lattice::ByDistance& masses, std::size_t end,
                        int colour) {
    Curve result{label, {}, colour, Curve::Style::dots};
    for (std::size_t d = 1; d < end; ++d) {
      if (const std::optional<double> mass = masses[d]) {
        result.points.push_back({static_cast<double>(d), *mass});
      }
    }
    return result;
  };
  const lattice::EffectiveMasses masses = effective_masses(hadrons, time);
  return format_svg({printable(name) + ": effective masses",
                     "Time from the source",
                     "Mass, in lattice units",
                     {curve("Pion", masses.pion, masses.pion.size(), 0),
                      curve("Rho", masses.rho, masses.rho.size(), 2),
                      curve("Nucleon", masses.nucleon, masses.nucleon.size() / 2, 3)}});
}

} // namespace tercet::cli
