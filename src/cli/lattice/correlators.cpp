// SPDX-License-Identifier: BSD-3-Clause

// `tercet lattice correlators`: mesons and the nucleon from propagator files.

#include "cli/lattice/commands.hpp"
#include "cli/lattice/masses.hpp"
#include "cli/lattice/parameters.hpp"

#include <tercet/lattice.hpp>

#include <algorithm>

namespace tercet::cli {
namespace {

struct CorrelatorArguments {
  std::vector<std::string> paths;
  std::vector<int> origin;
  FermionArguments fermion;
  std::string storage;
  std::vector<int> grid;
  HadronArguments hadrons;
};

// The quark's files, and the antiquark's if they are others.
std::vector<io::LatticeFile> open_quarks(std::vector<std::string> paths) {
  if (paths.size() == 2 && paths[0] == paths[1]) {
    paths.pop_back();
  }
  std::vector<io::LatticeFile> files = io::open_propagators(paths);
  require(files.size() <= 2, "PROP: expected one propagator or two, got ", files.size());
  const lattice::Geometry g = geometry_of(files.front());
  require(geometry_of(files.back()) == g, files.back().path(), ": expected the extents of ",
          paths.front(), ", ", g, ", got ", geometry_of(files.back()));
  return files;
}

// Where the phases are 1: at the source, unless --origin says otherwise.
std::array<int, 4> origin_of(const CorrelatorArguments& args,
                             const std::vector<io::LatticeFile>& files,
                             const std::vector<io::FermionMetadata>& metadata) {
  const auto source =
      metadata.front().source.value_or(metadata.back().source.value_or(std::array<int, 4>{}));
  const auto other = metadata.back().source.value_or(source);
  require(other == source, files.back().path(), ": expected the source of ", files.front().path(),
          ", ", coordinates_text(source), ", got ", coordinates_text(other));
  if (args.origin.empty()) {
    return {source[0], source[1], source[2], 0};
  }
  require(args.origin.size() == 3, "--origin: expected x y z, got ", args.origin.size(),
          " numbers");
  return {args.origin[0], args.origin[1], args.origin[2], 0};
}

bool is_single(const io::LatticeFile& file) {
  return file.header().fields[0].bits() == 32;
}

void run_correlators(const CorrelatorArguments& args, Report& report) {
  const std::vector<io::LatticeFile> files = open_quarks(args.paths);
  const lattice::Geometry g = geometry_of(files.front());
  std::vector<io::FermionMetadata> metadata;
  for (const io::LatticeFile& file : files) {
    io::FermionMetadata& known = metadata.emplace_back(metadata_of(file, 0, args.fermion));
    known.basis = known.basis.value_or("degrand-rossi");
  }
  const std::array<int, 4> origin = origin_of(args, files, metadata);
  const bool single = std::ranges::all_of(files, is_single);
  const std::string storage = !args.storage.empty() ? args.storage : single ? "float" : "double";

  const ExecutionSpace exec;
  const lattice::Partition partition = partition_of(g, args.grid);
  const lattice::Plan plan = hadron_plan(exec, partition, args.hadrons, origin);
  const bool has_phases =
      plan.momentum_count() > std::ranges::count(plan.momenta(), lattice::Momentum{});
  std::vector<lattice::Propagator> propagators;
  propagators.reserve(files.size());
  for (const io::LatticeFile& file : files) {
    const io::FermionMetadata& known = metadata[propagators.size()];
    const bool origin_is_a_guess = has_phases && !known.source && args.origin.empty();
    propagators.push_back(
        read_propagator(exec, partition, file,
                        {.precision = precision_named(storage),
                         .basis = basis_of(metadata.front(), {}),
                         .file_basis = basis_of(known, {}),
                         .origin = origin_is_a_guess ? std::optional(origin) : std::nullopt,
                         .progress = progress_bar("propagator")}));
  }
  progress("contracting");
  const lattice::TwoPointFunctions hadrons =
      about(files.front().path() + ", in --storage " + storage, [&] {
        return two_point_functions(exec, plan, propagators.back(), propagators.front(),
                                   args.hadrons.nucleon);
      });

  const std::optional<lattice::SourceTime> time = source_time(metadata.back(), metadata.front());
  const Correlators correlators{hadrons.momenta, hadrons.slices, hadrons.channels, hadrons.values};
  report_correlators(args.hadrons, correlators,
                     {{"correlators", hadron_channels(hadrons.has_nucleon())}}, time, report);
  report.set("dims", std::vector<std::int64_t>{g.x, g.y, g.z, g.t});
  report_process_grid(partition, report);
  report.set("layout", files.front().header().fields[0].layout);
  report_metadata(metadata.front(), report);
  if (files.size() > 1) {
    report_metadata(metadata.back(), report, "antiquark_");
  }
  report.set("origin", std::vector<std::int64_t>{origin[0], origin[1], origin[2]});
  report.set("storage", storage);
  report.set("pion", hadrons.at_rest(lattice::pion_channel));
  if (hadrons.has_nucleon()) {
    report.set("nucleon", hadrons.at_rest(lattice::nucleon_channel));
  }
  if (time) {
    report_series(mass_series({correlators}, *time, Sink::point), report);
  }
}

} // namespace

Command lattice_correlators_command() {
  const auto args = std::make_shared<CorrelatorArguments>();
  return {.name = "correlators",
          .summary = "The 16 mesons and the nucleon from propagator files",
          .example = "tercet lattice correlators light.lime strange.lime --max-p2 4 -o kaons.npy",
          .options = with_hadron_options(
              with_fermion_options(
                  {{.name = "PROP",
                    .help = "The quark's propagator, and then the antiquark's if that is another: "
                            "each one file or twelve; SciDAC, USQCD, ETMC or .npy",
                    .value = &args->paths,
                    .required = true},
                   {.name = "--origin",
                    .help = "x y z where the phases are 1; by default the source",
                    .value = &args->origin},
                   {.name = "--nucleon",
                    .help = "Add the quark's nucleon, as channel 16",
                    .value = &args->hadrons.nucleon},
                   {.name = "--storage",
                    .help = "How the propagators are held; by default as in the files",
                    .value = &args->storage,
                    .choices = storage_names()},
                   process_grid_option(args->grid)},
                  args->fermion),
              args->hadrons),
          .inputs = {&args->paths},
          .outputs = {{&args->hadrons.output, {".npy"}}},
          .run =
              [args](Report& report) {
                naming_options({"origin", "source"}, [&] { run_correlators(*args, report); });
              },
          .parallel = true};
}

} // namespace tercet::cli
