// `tercet lattice correlators`: mesons and the nucleon from propagator files.

#include "cli/lattice.hpp"
#include "cli/lattice_hadrons.hpp"

#include <tercet/lattice.hpp>

#include <algorithm>

namespace tercet::cli {
namespace {

using detail::require;

struct CorrelatorArguments {
  std::string quark;
  std::string antiquark;
  std::vector<int> origin{0, 0, 0};
  std::string basis;
  std::string storage;
  std::vector<int> grid;
  HadronArguments hadrons;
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
  return geometry_of(file);
}

// Only a piece of the file is in memory at a time.
lattice::Propagator load_propagator(const ExecutionSpace& exec, const io::LatticeFile& file,
                                    const lattice::Partition& partition,
                                    lattice::Precision precision, lattice::Basis basis) {
  using Number = Kokkos::complex<double>;
  lattice::Propagator propagator(exec, file.path(), partition.local(), precision, basis);
  View<Number*> room;
  read_with_progress(
      file, 0,
      [&](Index first, std::span<const std::complex<double>> numbers) {
        if (room.size() < numbers.size()) {
          room = detail::allocate<Number*>(exec, "tercet::cli::piece", numbers.size());
        }
        upload(exec, numbers, room, 0);
        lattice::import_propagator_sites(exec, View<const Number*>(room.data(), numbers.size()),
                                         first, propagator);
      },
      block_of(partition));
  exec.fence("tercet::cli::load_propagator");
  return propagator;
}

void run_correlators(const CorrelatorArguments& args, Report& report) {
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

  const ExecutionSpace exec;
  const lattice::Partition partition = partition_of(g, args.grid);
  Hadrons hadrons(exec, partition, args.hadrons,
                  {args.origin[0], args.origin[1], args.origin[2], 0});
  std::vector<lattice::Propagator> propagators;
  propagators.reserve(files.size());
  for (const io::LatticeFile& file : files) {
    propagators.push_back(
        load_propagator(exec, file, partition, precision_named(storage), basis_of(args, file)));
  }
  progress("contracting");
  require(hadrons.contract(exec, propagators.back(), propagators.front()), args.quark,
          ": the correlators overflow; the numbers are too large for --storage ", storage);

  hadrons.report(report);
  report.set("dims", std::vector<std::int64_t>{g.x, g.y, g.z, g.t});
  report_process_grid(partition, report);
  report.set("layout", files.front().header().fields[0].layout);
  report.set("basis", basis_names()[static_cast<int>(propagators.front().basis())]);
  report.set("storage", storage);
  report.set("pion", hadrons.at_rest(pion_channel));
}

} // namespace

Command lattice_correlators_command() {
  const auto args = std::make_shared<CorrelatorArguments>();
  return {
      .name = "correlators",
      .summary = "The 16 mesons and the nucleon from propagator files",
      .example = "tercet lattice correlators light.lime strange.lime --max-p2 4 -o kaons.npy",
      .options = with_hadron_options(
          {{.name = "PROP",
            .help = "The quark's propagator: SciDAC, USQCD or .npy",
            .value = &args->quark,
            .required = true},
           {.name = "PROP2", .help = "The antiquark's; by default PROP", .value = &args->antiquark},
           {.name = "--origin",
            .help = "x y z of the source, where the phases are 1",
            .value = &args->origin},
           {.name = "--nucleon",
            .help = "Add the nucleon of PROP, as channel 16",
            .value = &args->hadrons.nucleon},
           {.name = "--basis",
            .help = "The gamma basis of the files; by default degrand-rossi",
            .value = &args->basis,
            .choices = basis_names()},
           {.name = "--storage",
            .help = "How the propagators are held; by default as in the files",
            .value = &args->storage,
            .choices = storage_names()},
           process_grid_option(args->grid)},
          args->hadrons),
      .inputs = {&args->quark, &args->antiquark},
      .outputs = {{&args->hadrons.output, {".npy"}}},
      .run = [args](Report& report) { run_correlators(*args, report); },
      .parallel = true};
}

} // namespace tercet::cli
