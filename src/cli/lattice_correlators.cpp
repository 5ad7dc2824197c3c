// `tercet lattice correlators`: mesons and the nucleon from propagator files.

#include "cli/lattice.hpp"
#include "io/npy.hpp"

#include <tercet/lattice.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::cli {
namespace {

using detail::require;

constexpr int pion_channel = 15;
constexpr int nucleon_channel = 16;

struct CorrelatorArguments {
  std::string quark;
  std::string antiquark;
  std::vector<int> momenta;
  std::optional<int> max_square;
  std::vector<int> origin{0, 0, 0};
  std::string basis;
  std::string storage;
  bool nucleon = false;
  std::string output;
};

std::vector<std::string> basis_names() {
  return {"degrand-rossi", "ukqcd", "chiral", "dirac-pauli"};
}

lattice::Basis basis_of(const CorrelatorArguments& args, const io::LatticeFile& file) {
  require(!args.basis.empty() || file.header().format != "etmc", file.path(),
          ": an ETMC file is not in the DeGrand-Rossi basis; name its basis with --basis");
  const auto names = basis_names();
  return args.basis.empty()
             ? lattice::Basis::degrand_rossi
             : static_cast<lattice::Basis>(std::ranges::find(names, args.basis) - names.begin());
}

lattice::Geometry propagator_geometry(const io::LatticeFile& file) {
  const io::LatticeHeader& header = file.header();
  const auto count =
      std::ranges::count(header.fields, io::Content::propagator, &io::StoredField::content);
  require(count == 1 && header.fields[0].content == io::Content::propagator, file.path(),
          ": expected one propagator or its 12 solutions, got ", header.fields.size(),
          " field(s), starting with: ", io::name_of(header.fields[0].content));
  const lattice::Geometry geometry{header.dims[0], header.dims[1], header.dims[2], header.dims[3]};
  require(std::ranges::all_of(header.dims, [](int extent) { return extent % 2 == 0; }), file.path(),
          ": expected even extents, got ", geometry);
  return geometry;
}

std::vector<lattice::Momentum> momenta_of(const CorrelatorArguments& args) {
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

// Only a piece of the file is in memory at a time.
lattice::Propagator load_propagator(const ExecutionSpace& exec, const io::LatticeFile& file,
                                    lattice::Precision precision, lattice::Basis basis) {
  using Number = Kokkos::complex<double>;
  lattice::Propagator propagator(exec, file.path(), propagator_geometry(file), precision, basis);
  View<Number*> room;
  read_with_progress(file, 0, [&](Index first, std::span<const std::complex<double>> numbers) {
    if (room.size() < numbers.size()) {
      room = detail::allocate<Number*>(exec, "tercet::cli::piece", numbers.size());
    }
    const std::size_t reals = 2 * numbers.size();
    Kokkos::deep_copy(
        exec, View<double*>(reinterpret_cast<double*>(room.data()), reals),
        detail::HostSpan<const double>(reinterpret_cast<const double*>(numbers.data()), reals));
    exec.fence("tercet::cli::load_propagator");
    lattice::import_propagator_sites(exec, View<const Number*>(room.data(), numbers.size()), first,
                                     propagator);
  });
  exec.fence("tercet::cli::load_propagator");
  return propagator;
}

// [momentum][t][channel]
std::vector<std::complex<double>> hadrons(const ExecutionSpace& exec, const lattice::Plan& plan,
                                          const lattice::Propagator& antiquark,
                                          const lattice::Propagator& quark, bool with_nucleon) {
  const auto output = [&](int channels) {
    return detail::allocate<Kokkos::complex<double>***>(exec, "tercet::cli::correlators", channels,
                                                        plan.slice_count(), plan.momentum_count());
  };
  const auto mesons = output(16);
  const auto nucleon = output(1);
  lattice::mesons(exec, plan, antiquark, quark, mesons);
  if (with_nucleon) {
    lattice::nucleon(exec, plan, quark, nucleon);
  }
  const auto meson_values = to_host(exec, mesons);
  const auto nucleon_values = to_host(exec, nucleon);
  std::vector<std::complex<double>> values;
  for (std::size_t i = 0; i < meson_values.size(); ++i) {
    values.emplace_back(meson_values[i]);
    if (with_nucleon && i % 16 == 15) {
      values.emplace_back(nucleon_values[i / 16]);
    }
  }
  return values;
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
                       const std::vector<std::complex<double>>& values) {
  Table table{{"channel", "name", "momentum", "t", "real", "imag"}};
  for (int channel = 0; channel < channels; ++channel) {
    for (Index row = 0; row < std::ssize(momenta) * slices; ++row) {
      const std::complex<double> value = values[row * channels + channel];
      table.rows.push_back({channel, channel_name(channel), components_of(momenta[row / slices]),
                            row % slices, value.real(), value.imag()});
    }
  }
  return table;
}

void run_correlators(const CorrelatorArguments& args, Report& report) {
  const std::vector<lattice::Momentum> momenta = momenta_of(args);
  require(args.origin.size() == 3, "--origin: expected x y z, got ", args.origin.size(),
          " numbers");
  std::vector<io::LatticeFile> files;
  files.emplace_back(args.quark);
  if (!args.antiquark.empty() && args.antiquark != args.quark) {
    files.emplace_back(args.antiquark);
  }
  const lattice::Geometry g = propagator_geometry(files.front());
  require(propagator_geometry(files.back()) == g, files.back().path(), ": expected the extents of ",
          args.quark, ", ", g, ", got ", propagator_geometry(files.back()));
  const auto bits = [](const io::LatticeFile& file) {
    return file.header().fields[0].records[0].bits;
  };
  const bool single = bits(files.front()) == 32 && bits(files.back()) == 32;
  const std::string storage = !args.storage.empty() ? args.storage : single ? "float" : "double";

  // The pion at rest is always reported.
  lattice::PlanOptions options{momenta, {args.origin[0], args.origin[1], args.origin[2], 0}};
  const Index at_rest = std::ranges::find(momenta, lattice::Momentum{}) - momenta.begin();
  options.momenta.resize(std::max<Index>(std::ssize(momenta), at_rest + 1));
  const ExecutionSpace exec;
  const lattice::Plan plan(exec, g, options);
  std::vector<lattice::Propagator> propagators;
  propagators.reserve(files.size());
  for (const io::LatticeFile& file : files) {
    propagators.push_back(
        load_propagator(exec, file, precision_named(storage), basis_of(args, file)));
  }
  progress("contracting");
  auto values = hadrons(exec, plan, propagators.back(), propagators.front(), args.nucleon);
  require(std::ranges::all_of(values, [](auto z) { return std::isfinite(std::abs(z)); }),
          args.quark, ": the correlators overflow; the numbers are too large for --storage ",
          storage);

  const int channels = args.nucleon ? 17 : 16;
  std::vector<double> pion(g.t);
  for (int t = 0; t < g.t; ++t) {
    pion[t] = values[(at_rest * g.t + t) * channels + pion_channel].real();
  }
  values.resize(momenta.size() * g.t * channels);
  if (args.output.empty()) {
    report.set_table("correlators", correlator_table(momenta, g.t, channels, values));
  } else {
    const io::Shape shape{std::ssize(momenta), g.t, channels};
    io::write_npy(args.output, shape, values);
    Table table{{"index", "momentum"}};
    for (const lattice::Momentum& p : momenta) {
      table.rows.push_back({table.rows.size(), components_of(p)});
    }
    report.set_table("momenta", std::move(table));
    report.set("output", args.output);
    report.set("shape", shape);
  }
  report.set("dims", std::vector<std::int64_t>{g.x, g.y, g.z, g.t});
  report.set("layout", files.front().header().fields[0].layout);
  report.set("basis", basis_names()[static_cast<int>(propagators.front().basis())]);
  report.set("storage", storage);
  report.set("pion", pion);
}

} // namespace

Command lattice_correlators_command() {
  const auto args = std::make_shared<CorrelatorArguments>();
  return {
      .name = "correlators",
      .summary = "The 16 mesons and the nucleon from propagator files",
      .example = "tercet lattice correlators light.lime strange.lime --max-p2 4 -o kaons.npy",
      .options =
          {{.name = "PROP",
            .help = "The quark's propagator: SciDAC, USQCD or .npy",
            .value = &args->quark,
            .required = true},
           {.name = "PROP2", .help = "The antiquark's; by default PROP", .value = &args->antiquark},
           {.name = "--momenta",
            .help = "x y z of each momentum, in units of 2 pi / L; by default 0 0 0",
            .value = &args->momenta},
           {.name = "--max-p2",
            .help = "Take all momenta with x^2 + y^2 + z^2 up to this",
            .value = &args->max_square},
           {.name = "--origin",
            .help = "x y z of the source, where the phases are 1",
            .value = &args->origin},
           {.name = "--nucleon",
            .help = "Add the nucleon of PROP, as channel 16",
            .value = &args->nucleon},
           {.name = "--basis",
            .help = "The gamma basis of the files; by default degrand-rossi",
            .value = &args->basis,
            .choices = basis_names()},
           {.name = "--storage",
            .help = "How the propagators are held; by default as in the files",
            .value = &args->storage,
            .choices = storage_names()},
           {.name = "-o,--output",
            .help = "Write a .npy file of shape (momentum, t, channel) in place of the table",
            .value = &args->output}},
      .run = [args](Report& report) { run_correlators(*args, report); }};
}

} // namespace tercet::cli
