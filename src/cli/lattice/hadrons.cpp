// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/hadrons.hpp"

#include <tercet/io/npy.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::cli {
namespace {

Table correlator_table(const Correlators& correlators, Index momenta, int first_channel,
                       const std::vector<Channel>& channels,
                       const std::optional<lattice::SourceTime>& time) {
  Table table{{"channel", "name", "momentum", "t", "real", "imag"}, {}, 12};
  if (time) {
    table.columns.insert(table.columns.end(), {Label("distance", ""), Label("boundary_sign", "")});
  }
  const int slices = correlators.slices;
  for (int c = 0; c < std::ssize(channels); ++c) {
    for (Index row = 0; row < momenta * slices; ++row) {
      const std::complex<double> value =
          correlators.values[row * correlators.channels + first_channel + c];
      const auto t = static_cast<int>(row % slices);
      table.rows.push_back({c, channels[c].name, components_of(correlators.momenta[row / slices]),
                            t, value.real(), value.imag()});
      if (time) {
        const int distance = (t - time->t + slices) % slices;
        const std::optional<int> sign = boundary_sign(channels[c], *time, slices, distance);
        table.rows.back().emplace_back(distance);
        table.rows.back().push_back(sign ? Value(*sign) : Value{});
      }
    }
  }
  return table;
}

} // namespace

std::vector<Option> with_hadron_options(std::vector<Option> options, HadronArguments& args) {
  options.insert(options.end(),
                 {{.name = "--momenta",
                   .help = "x y z of each momentum, in units of 2 pi / L; by default 0 0 0",
                   .value = &args.momenta},
                  {.name = "--max-p2",
                   .help = "Take all momenta with x^2 + y^2 + z^2 up to this",
                   .value = &args.max_square},
                  {.name = "-o,--output",
                   .help = "A .npy file in place of the table: (momentum, t, channel), or from a "
                           "campaign (mass, configuration, momentum, distance, channel)",
                   .value = &args.output}});
  return options;
}

std::optional<lattice::SourceTime> source_time(const io::FermionMetadata& antiquark,
                                               const io::FermionMetadata& quark) {
  const auto source = quark.source ? quark.source : antiquark.source;
  if (!source) {
    return std::nullopt;
  }
  lattice::SourceTime time{(*source)[3]};
  if (const auto boundary = quark.boundary ? quark.boundary : antiquark.boundary) {
    time.meson_boundary = (*boundary)[3] * antiquark.boundary.value_or(*boundary)[3];
  }
  if (quark.boundary) {
    time.nucleon_boundary = (*quark.boundary)[3]; // Its cube is the same.
  }
  return time;
}

std::vector<lattice::Momentum> momenta_of(const HadronArguments& args) {
  if (args.momenta.empty()) {
    const int limit = args.max_square.value_or(0);
    require(limit >= 0 && limit <= 64, "--max-p2: expected a number from 0 to 64, got ", limit);
    return lattice::momenta_up_to(limit);
  }
  require(!args.max_square, "--momenta: expected either this or --max-p2, got both");
  require(args.momenta.size() % 3 == 0, "--momenta: expected x y z for each momentum, got ",
          args.momenta.size(), " numbers");
  std::vector<lattice::Momentum> momenta;
  for (std::size_t i = 0; i < args.momenta.size(); i += 3) {
    momenta.push_back({args.momenta[i], args.momenta[i + 1], args.momenta[i + 2]});
  }
  return momenta;
}

std::vector<lattice::Momentum> momenta_and_rest(const HadronArguments& args) {
  std::vector<lattice::Momentum> momenta = momenta_of(args);
  if (std::ranges::count(momenta, lattice::Momentum{}) == 0) {
    momenta.emplace_back();
  }
  return momenta;
}

lattice::Plan hadron_plan(const ExecutionSpace& exec, const lattice::Partition& partition,
                          const HadronArguments& args, const std::array<int, 4>& origin) {
  return {exec, partition, {momenta_and_rest(args), origin}};
}

std::string gamma_name(int n) {
  std::string name;
  for (int mu = 0; mu < 4; ++mu) {
    name += (n >> mu & 1) != 0 ? 'g' + std::to_string(mu + 1) : "";
  }
  return n == 15 ? "g5" : n == 0 ? "1" : name;
}

std::vector<Channel> hadron_channels(bool with_nucleon) {
  std::vector<Channel> channels(16);
  for (int n = 0; n < 16; ++n) {
    channels[n].name = gamma_name(n);
  }
  if (with_nucleon) {
    channels.push_back({"nucleon", true});
  }
  return channels;
}

std::optional<int> boundary_sign(const Channel& channel, const lattice::SourceTime& time,
                                 int slices, int distance) {
  if (time.t + channel.sink_distance.value_or(distance) < slices) {
    return 1;
  }
  return channel.is_baryon ? time.nucleon_boundary : time.meson_boundary;
}

void Correlators::append(const std::vector<std::complex<double>>& more) {
  const Index rows = std::ssize(momenta) * slices;
  const Index added = std::ssize(more) / rows;
  std::vector<std::complex<double>> all;
  for (Index row = 0; row < rows; ++row) {
    std::copy_n(values.begin() + row * channels, channels, std::back_inserter(all));
    std::copy_n(more.begin() + row * added, added, std::back_inserter(all));
  }
  values = std::move(all);
  channels += static_cast<int>(added);
}

Correlators Correlators::at_rest(int first_channel, int count) const {
  const Index rest = std::ranges::find(momenta, lattice::Momentum{}) - momenta.begin();
  Correlators part{{momenta.at(rest)}, slices, count};
  for (Index row = rest * slices; row < (rest + 1) * slices; ++row) {
    std::copy_n(values.begin() + row * channels + first_channel, count,
                std::back_inserter(part.values));
  }
  return part;
}

void report_correlators(const HadronArguments& args, const Correlators& correlators,
                        const std::vector<ChannelTable>& tables,
                        const std::optional<lattice::SourceTime>& time, Report& report) {
  const Index momenta = std::ssize(momenta_of(args));
  if (!args.output.empty()) {
    const auto first = correlators.values.begin();
    write_output(args, {momenta, correlators.slices, correlators.channels},
                 {first, first + momenta * correlators.slices * correlators.channels}, report);
    return;
  }
  int first_channel = 0;
  for (const auto& [key, channels] : tables) {
    report.set_table(key, correlator_table(correlators, momenta, first_channel, channels, time));
    first_channel += static_cast<int>(channels.size());
  }
}

void write_output(const HadronArguments& args, const io::Shape& shape,
                  const std::vector<std::complex<double>>& values, Report& report) {
  if (ranks().rank() == 0) {
    io::write_npy(args.output, shape, values);
  }
  Table table{{"index", "momentum"}};
  for (const lattice::Momentum& p : momenta_of(args)) {
    table.rows.push_back({table.rows.size(), components_of(p)});
  }
  report.set_table("momenta", std::move(table));
  report.set("output", args.output);
  report.set("shape", shape);
}

std::vector<std::int64_t> components_of(const lattice::Momentum& p) {
  return {p.x, p.y, p.z};
}

} // namespace tercet::cli
