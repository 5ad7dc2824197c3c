#include "cli/lattice/hadrons.hpp"

#include <tercet/io/npy.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::cli {
namespace {

std::string channel_name(int channel) {
  std::string name;
  for (int mu = 0; mu < 4; ++mu) {
    name += (channel >> mu & 1) != 0 ? 'g' + std::to_string(mu + 1) : "";
  }
  return channel == lattice::nucleon_channel ? "nucleon"
         : channel == lattice::pion_channel  ? "g5"
         : channel == 0                      ? "1"
                                             : name;
}

std::vector<std::int64_t> components_of(const lattice::Momentum& p) {
  return {p.x, p.y, p.z};
}

Table correlator_table(const std::vector<lattice::Momentum>& momenta, int slices, int channels,
                       const std::vector<std::complex<double>>& values,
                       const std::optional<lattice::SourceTime>& time) {
  Table table{{"channel", "name", "momentum", "t", "real", "imag"}, {}, 12};
  if (time) {
    table.columns.insert(table.columns.end(), {Label("distance", ""), Label("boundary_sign", "")});
  }
  for (int channel = 0; channel < channels; ++channel) {
    for (Index row = 0; row < std::ssize(momenta) * slices; ++row) {
      const std::complex<double> value = values[row * channels + channel];
      table.rows.push_back({channel, channel_name(channel), components_of(momenta[row / slices]),
                            row % slices, value.real(), value.imag()});
      if (time) {
        const Index distance = row % slices - time->t;
        const std::optional<int> sign = distance >= 0 ? 1
                                        : channel == lattice::nucleon_channel
                                            ? time->nucleon_boundary
                                            : time->meson_boundary;
        table.rows.back().emplace_back((distance + slices) % slices);
        table.rows.back().push_back(sign ? Value(*sign) : Value{});
      }
    }
  }
  return table;
}

} // namespace

std::vector<Option> with_hadron_options(std::vector<Option> options, HadronArguments& args) {
  options.insert(
      options.end(),
      {{.name = "--momenta",
        .help = "x y z of each momentum, in units of 2 pi / L; by default 0 0 0",
        .value = &args.momenta},
       {.name = "--max-p2",
        .help = "Take all momenta with x^2 + y^2 + z^2 up to this",
        .value = &args.max_square},
       {.name = "-o,--output",
        .help = "Write a .npy file of shape (momentum, t, channel) in place of the table",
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

lattice::Plan hadron_plan(const ExecutionSpace& exec, const lattice::Partition& partition,
                          const HadronArguments& args, const std::array<int, 4>& origin) {
  std::vector<lattice::Momentum> momenta = momenta_of(args);
  if (std::ranges::count(momenta, lattice::Momentum{}) == 0) {
    momenta.emplace_back();
  }
  return {exec, partition, {momenta, origin}};
}

void report_correlators(const HadronArguments& args, const lattice::TwoPointFunctions& functions,
                        const std::optional<lattice::SourceTime>& time, Report& report) {
  const std::vector<lattice::Momentum> momenta = momenta_of(args);
  const auto& [all_momenta, slices, channels, values] = functions;
  if (args.output.empty()) {
    report.set_table("correlators", correlator_table(momenta, slices, channels, values, time));
    return;
  }
  const io::Shape shape{std::ssize(momenta), slices, channels};
  if (ranks().rank() == 0) {
    io::write_npy(args.output, shape,
                  std::vector(values.begin(), values.begin() + shape[0] * slices * channels));
  }
  Table table{{"index", "momentum"}};
  for (const lattice::Momentum& p : momenta) {
    table.rows.push_back({table.rows.size(), components_of(p)});
  }
  report.set_table("momenta", std::move(table));
  report.set("output", args.output);
  report.set("shape", shape);
}

} // namespace tercet::cli
