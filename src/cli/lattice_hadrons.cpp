#include "cli/lattice_hadrons.hpp"

#include "io/npy.hpp"

#include <tercet/core/views.hpp>
#include <tercet/lattice/slices.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::cli {
namespace {

using detail::require;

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

std::string channel_name(int channel) {
  std::string name;
  for (int mu = 0; mu < 4; ++mu) {
    name += (channel >> mu & 1) != 0 ? 'g' + std::to_string(mu + 1) : "";
  }
  return channel == nucleon_channel ? "nucleon"
         : channel == pion_channel  ? "g5"
         : channel == 0             ? "1"
                                    : name;
}

std::vector<std::int64_t> components_of(const lattice::Momentum& p) {
  return {p.x, p.y, p.z};
}

Table correlator_table(const std::vector<lattice::Momentum>& momenta, int slices, int channels,
                       const std::vector<std::complex<double>>& values,
                       const std::optional<SourceTime>& time) {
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
        const std::optional<int> sign = distance >= 0                ? 1
                                        : channel == nucleon_channel ? time->nucleon_boundary
                                                                     : time->meson_boundary;
        table.rows.back().emplace_back((distance + slices) % slices);
        table.rows.back().push_back(sign ? Value(*sign) : Value{});
      }
    }
  }
  return table;
}

/// The size of each time slice of a propagator, by its largest column.
std::vector<double> propagator_sizes(const ExecutionSpace& exec,
                                     const lattice::Partition& partition,
                                     const lattice::Propagator& quark) {
  std::vector<double> sizes(partition.whole().t);
  for (int j = 0; j < 12; ++j) {
    std::ranges::transform(sizes, slice_sizes(exec, partition, quark.column(j / 3, j % 3)),
                           sizes.begin(), [](double a, double b) { return std::max(a, b); });
  }
  return sizes;
}

std::vector<lattice::Momentum> with_rest(std::vector<lattice::Momentum> momenta, Index rest) {
  momenta.resize(std::max<Index>(std::ssize(momenta), rest + 1));
  return momenta;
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

std::optional<SourceTime> source_time(const io::FermionMetadata& antiquark,
                                      const io::FermionMetadata& quark) {
  const auto source = quark.source ? quark.source : antiquark.source;
  if (!source) {
    return std::nullopt;
  }
  SourceTime time{(*source)[3]};
  if (const auto boundary = quark.boundary ? quark.boundary : antiquark.boundary) {
    time.meson_boundary = (*boundary)[3] * antiquark.boundary.value_or(*boundary)[3];
  }
  if (quark.boundary) {
    time.nucleon_boundary = (*quark.boundary)[3]; // Its cube is the same.
  }
  return time;
}

Hadrons::Hadrons(const ExecutionSpace& exec, const lattice::Partition& partition,
                 const HadronArguments& args, const std::array<int, 4>& origin)
    : partition_(partition), momenta_(momenta_of(args)),
      rest_(std::ranges::find(momenta_, lattice::Momentum{}) - momenta_.begin()),
      plan_(exec, partition, {with_rest(momenta_, rest_), origin}),
      channels_(args.nucleon ? 17 : 16), output_(args.output) {}

bool Hadrons::contract(const ExecutionSpace& exec, const lattice::Propagator& antiquark,
                       const lattice::Propagator& quark) {
  const auto output = [&](int channels) {
    return detail::allocate<Kokkos::complex<double>***>(
        exec, "tercet::cli::correlators", channels, plan_.slice_count(), plan_.momentum_count());
  };
  const bool with_nucleon = channels_ > nucleon_channel;
  const auto mesons = output(16);
  lattice::mesons(exec, plan_, antiquark, quark, mesons);
  const auto meson_values = to_host(exec, mesons);
  std::vector<Kokkos::complex<double>> nucleon_values;
  if (with_nucleon) {
    const auto nucleon = output(1);
    lattice::nucleon(exec, plan_, quark, nucleon);
    nucleon_values = to_host(exec, nucleon);
  }
  values_.clear();
  for (std::size_t i = 0; i < meson_values.size(); ++i) {
    values_.emplace_back(meson_values[i]);
    if (with_nucleon && i % 16 == 15) {
      values_.emplace_back(nucleon_values[i / 16]);
    }
  }
  require_no_underflow(exec, antiquark, quark);
  return std::ranges::all_of(values_, [](auto z) { return std::isfinite(std::abs(z)); });
}

void Hadrons::require_no_underflow(const ExecutionSpace& exec, const lattice::Propagator& antiquark,
                                   const lattice::Propagator& quark) const {
  constexpr double least = 1e-300;
  const auto is_tiny = [&](int channel) {
    return std::ranges::any_of(at_rest(channel), [](double c) { return std::abs(c) < 1e-280; });
  };
  if (!is_tiny(pion_channel) && !(has_nucleon() && is_tiny(nucleon_channel))) {
    return;
  }
  const std::vector<double> a = propagator_sizes(exec, partition_, antiquark);
  const std::vector<double> q = propagator_sizes(exec, partition_, quark);
  for (std::size_t t = 0; t < q.size(); ++t) {
    const bool loses_mesons = a[t] > 0 && q[t] > 0 && a[t] * q[t] < least;
    const bool loses_nucleon = has_nucleon() && q[t] > 0 && q[t] * q[t] * q[t] < least;
    require(!loses_mesons && !loses_nucleon, loses_mesons ? "the mesons" : "the nucleon",
            " would underflow in double at t = ", t, ", where the propagator has a size of ", q[t]);
  }
}

std::vector<double> Hadrons::at_rest(int channel) const {
  const int slices = plan_.slice_count();
  std::vector<double> values(slices);
  for (int t = 0; t < slices; ++t) {
    values[t] = values_[(rest_ * slices + t) * channels_ + channel].real();
  }
  return values;
}

bool Hadrons::has_phases() const {
  return std::ranges::count(momenta_, lattice::Momentum{}) != std::ssize(momenta_);
}

void Hadrons::report(const std::optional<SourceTime>& time, Report& report) const {
  const int slices = plan_.slice_count();
  if (output_.empty()) {
    report.set_table("correlators", correlator_table(momenta_, slices, channels_, values_, time));
    return;
  }
  const io::Shape shape{std::ssize(momenta_), slices, channels_};
  if (ranks().rank() == 0) {
    io::write_npy(output_, shape,
                  std::vector(values_.begin(), values_.begin() + shape[0] * slices * channels_));
  }
  Table table{{"index", "momentum"}};
  for (const lattice::Momentum& p : momenta_) {
    table.rows.push_back({table.rows.size(), components_of(p)});
  }
  report.set_table("momenta", std::move(table));
  report.set("output", output_);
  report.set("shape", shape);
}

} // namespace tercet::cli
