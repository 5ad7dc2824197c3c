// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/averages.hpp"

#include "cli/lattice/currents.hpp"
#include "cli/lattice/masses.hpp"
#include <tercet/io/file.hpp>

#include <sstream>

namespace tercet::cli {
namespace {

Table mean_table(const MeanCorrelators& mean, Index momenta, int first_channel,
                 const std::vector<Channel>& channels) {
  Table table{{"channel", "name", "momentum", "distance", "real", "imag"}};
  if (mean.errors) {
    table.columns.insert(table.columns.end(), {"real_error", "imag_error"});
  }
  const Correlators& all = mean.values;
  for (int c = 0; c < std::ssize(channels); ++c) {
    for (Index row = 0; row < momenta * all.slices; ++row) {
      const Index k = row * all.channels + first_channel + c;
      table.rows.push_back({c, channels[c].name, components_of(all.momenta[row / all.slices]),
                            row % all.slices, all.values[k].real(), all.values[k].imag()});
      if (mean.errors) {
        table.rows.back().insert(table.rows.back().end(),
                                 {mean.errors->values[k].real(), mean.errors->values[k].imag()});
      }
    }
  }
  return table;
}

void report_mean_tables(const Spectrum& spectrum, const std::vector<Correlators>& samples,
                        Report& report) {
  const MeanCorrelators mean(samples);
  const Index momenta = std::ssize(momenta_of(spectrum.hadrons));
  int first_channel = 0;
  for (const auto& [key, channels] : spectrum.tables(mean.values.slices)) {
    // At rest, the text has shorter tables.
    report.set_table({key, mean.values.momenta.size() > 1 ? key : ""},
                     mean_table(mean, momenta, first_channel, channels));
    first_channel += static_cast<int>(channels.size());
  }
}

Chart report_mean_masses(const Spectrum& spectrum, const std::vector<Correlators>& samples,
                         const std::string& title, Report& report) {
  lattice::SourceTime time = spectrum.quarks.front().front().time();
  time.t = 0;
  std::vector<Series> all;
  for (const Sink sink : {Sink::point, Sink::smeared}) {
    if (sink == Sink::point || spectrum.sink_smear) {
      const std::vector<Series> series = mass_series(samples, time, sink);
      report_series(series, report, false);
      tabulate_series(series, "distance", "by_distance", report);
      tabulate_series(series, "distance", "effective_mass", report);
      all.insert(all.end(), series.begin(), series.end());
    }
  }
  return mass_chart(all, title);
}

void write_samples(const Spectrum& spectrum, const std::vector<std::vector<Correlators>>& samples,
                   Report& report) {
  const Correlators& first = samples.front().front();
  const Index momenta = std::ssize(momenta_of(spectrum.hadrons));
  std::vector<std::complex<double>> values;
  for (const std::vector<Correlators>& of_mass : samples) {
    for (const Correlators& sample : of_mass) {
      std::copy_n(sample.values.begin(), momenta * first.slices * first.channels,
                  std::back_inserter(values));
    }
  }
  write_output(
      spectrum.hadrons,
      {std::ssize(samples), std::ssize(samples.front()), momenta, first.slices, first.channels},
      values, report);
}

} // namespace

Correlators source_average(const Spectrum& spectrum, const std::vector<Correlators>& measured) {
  Correlators mean = measured.front();
  const int slices = mean.slices;
  std::vector<Channel> channels;
  for (const ChannelTable& table : spectrum.tables(slices)) {
    channels.insert(channels.end(), table.channels.begin(), table.channels.end());
  }
  std::vector<lattice::SourceTime> times;
  for (const Quark& quark : spectrum.quarks.front()) {
    times.push_back(quark.time());
  }
  for (Index k = 0; k < std::ssize(mean.values); ++k) {
    const auto distance = static_cast<int>(k / mean.channels % slices);
    std::complex<double> sum = 0;
    double count = 0;
    for (std::size_t s = 0; s < times.size(); ++s) {
      const int t = times[s].t + distance;
      if (t < slices || times[s].meson_boundary != 0) {
        const double sign =
            boundary_sign(channels[k % mean.channels], times[s], slices, distance).value_or(1);
        sum += sign * measured[s].values[k + Index{t % slices - distance} * mean.channels];
        ++count;
      }
    }
    mean.values[k] = sum / count;
  }
  return mean;
}

void report_averages(const Spectrum& spectrum, const std::vector<std::vector<Correlators>>& samples,
                     std::size_t configurations, Report& report) {
  std::vector<Report> parts(samples.size());
  std::vector<Chart> charts;
  for (std::size_t m = 0; m < samples.size(); ++m) {
    const double mass = spectrum.quarks[m].front().metadata.mass.value_or(0);
    parts[m].set("mass", mass);
    if (const std::optional<double> kappa = spectrum.quarks[m].front().kappa) {
      parts[m].set("kappa", *kappa);
    }
    if (samples[m].size() < configurations) {
      parts[m].set("converged", false);
      continue;
    }
    std::ostringstream title;
    title << "Mass " << mass << ", " << samples[m].size()
          << (samples[m].size() == 1 ? " configuration" : " configurations");
    const int sink = spectrum.sink_distance(samples[m].front().slices);
    charts.push_back(spectrum.sink
                         ? report_currents(samples[m], spectrum.sink->hadron, {"distance", 0, sink},
                                           title.str(), parts[m])
                         : report_mean_masses(spectrum, samples[m], title.str(), parts[m]));
    if (spectrum.hadrons.output.empty()) {
      report_mean_tables(spectrum, samples[m], parts[m]);
    }
  }
  if (!spectrum.hadrons.output.empty() && charts.size() == samples.size()) {
    write_samples(spectrum, samples, report);
  }
  if (!spectrum.plot.empty() && !charts.empty()) {
    io::write_file(spectrum.plot, {format_svg(charts)});
    report.set("plot", spectrum.plot);
  }
  report.set_parts("masses", std::move(parts));
}

} // namespace tercet::cli
