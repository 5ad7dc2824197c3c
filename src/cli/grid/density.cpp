// SPDX-License-Identifier: BSD-3-Clause

// `tercet grid density`: from a Molden file to a cube file, an array or a picture.

#include "cli/grid/commands.hpp"
#include "cli/plot/slice.hpp"

#include <tercet/io.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

namespace tercet::cli {
namespace {

const std::vector<std::string> density_options{
    "cell", "convention", "occupations", "orbital", "origin", "shape", "spin", "step", "tolerance"};

struct DensityArguments {
  std::string input;
  std::string output;
  std::vector<double> origin;
  std::optional<double> step;
  std::vector<int> shape;
  std::vector<double> cell;
  bool tau = false;
  bool spin = false;
  std::optional<int> orbital;
  std::optional<double> tolerance;
  std::string occupations;
  std::string convention;

  [[nodiscard]] std::string format() const { return io::ending_of(output); }

  [[nodiscard]] std::string quantity() const {
    if (orbital) {
      return "orbital " + std::to_string(*orbital);
    }
    return std::string(spin ? "spin " : "") + (tau ? "tau" : "density");
  }
};

void check_density_arguments(const DensityArguments& args) {
  const std::string format = args.format();
  require(format == ".cube" || format == ".cub" || format == ".npy" || format == ".png",
          "--output: expected a name that ends in .cube, .npy or .png, got ", args.output);
  require(!args.orbital || !(args.tau || args.spin),
          "--orbital: expected neither --tau nor --spin with it; Beta orbitals have "
          "numbers of their own, in the order of the file");
  require(!args.orbital || *args.orbital >= 1, "--orbital: expected 1 or more, got ",
          args.orbital.value_or(0));
}

grid::BoxOptions box_options(const DensityArguments& args) {
  const auto is_given = [](const char* name, const auto& values, std::size_t count) {
    require(values.empty() || values.size() == count, name, ": expected ", count, " numbers, got ",
            values.size());
    return !values.empty();
  };
  grid::BoxOptions options{.step = args.step};
  if (is_given("--origin", args.origin, 3)) {
    options.origin = grid::Vec3{args.origin[0], args.origin[1], args.origin[2]};
  }
  if (is_given("--shape", args.shape, 3)) {
    options.shape = grid::Int3{args.shape[0], args.shape[1], args.shape[2]};
  }
  if (const std::vector<double>& v = args.cell; is_given("--cell", v, 9)) {
    options.cell = grid::Mat3{{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}}};
  }
  validate(options);
  return options;
}

io::MoldenOptions molden_options(const DensityArguments& args) {
  io::MoldenOptions options{.convention = args.convention,
                            .cell = box_options(args).cell,
                            .tolerance = args.tolerance,
                            .for_density = !args.orbital};
  if (!args.occupations.empty()) {
    options.occupations =
        args.occupations == "paired" ? io::Occupations::paired : io::Occupations::listed;
  }
  validate(options);
  return options;
}

void report_charge(const io::Molden& file, Report& report) {
  const std::optional<double> electrons = io::electron_count(file);
  // The rounding and the sum give neither 1e-15 nor -0.
  const double charge =
      std::round((io::nuclear_charge(file) - electrons.value_or(0)) * 1e6) / 1e6 + 0.0;
  report.set("electrons", electrons ? Value(*electrons) : Value());
  report.set("charge", electrons ? Value(charge) : Value());
  if (electrons && std::fabs(charge) > 0.01) {
    report.set("note", "not neutral: an ion, unlisted pseudopotentials, or missing orbitals");
  }
}

/// The orbitals that the quantity is made of.
std::vector<grid::WeightedOrbital> orbitals_for(const DensityArguments& args,
                                                const io::Wavefunction& wavefunction) {
  if (args.orbital) {
    return {numbered_orbital(wavefunction.file, *args.orbital)};
  }
  return args.spin ? unpaired_orbitals(wavefunction) : occupied_orbitals(wavefunction);
}

void report_wavefunction(const io::Wavefunction& wavefunction, Report& report) {
  report.set("atoms", wavefunction.file.atoms.size());
  report.set("orbitals", wavefunction.file.orbitals.size());
  report.set("occupations",
             wavefunction.occupations == io::Occupations::paired ? "paired" : "listed");
  report_charge(wavefunction.file, report);
  report.set("basis_functions", wavefunction.file.function_count);
  report.set("convention", wavefunction.convention);
  report.set("orthonormality_error", wavefunction.check.error);
  report.set("tolerance", wavefunction.tolerance);
}

void report_orbital(int number, const io::Wavefunction& wavefunction, Report& report) {
  const io::MoldenOrbital& orbital = wavefunction.file.orbitals[number - 1];
  report.set("spin", orbital.beta ? "beta" : "alpha");
  report.set("energy", orbital.energy ? Value(*orbital.energy) : Value());
  report.set("occupation", orbital.occupation ? Value(*orbital.occupation) : Value());
  report.set("norm", wavefunction.check.norms[number - 1]);
}

void report_volume(const DensityArguments& args, const grid::Volume& volume, Report& report) {
  const grid::Box& box = volume.box;
  const std::vector<double>& values = volume.values;
  const double sum = args.orbital
                         ? std::inner_product(values.begin(), values.end(), values.begin(), 0.0)
                         : std::accumulate(values.begin(), values.end(), 0.0);
  require(std::isfinite(sum), "the values overflow on this grid");
  std::vector<double> lengths;
  std::vector<double> vectors;
  for (const grid::Vec3& step : box.steps) {
    lengths.push_back(grid::length(step));
    vectors.insert(vectors.end(), {step[0], step[1], step[2]});
  }
  const auto [least, most] = std::ranges::minmax(values);
  report.set("shape", io::Shape{box.shape[0], box.shape[1], box.shape[2]});
  report.set("origin", std::vector{box.origin[0], box.origin[1], box.origin[2]});
  report.set("step", lengths);
  report.set("step_vectors", vectors);
  report.set("minimum", least);
  report.set("maximum", most);
  report.set("grid_integral", sum * std::fabs(grid::determinant(box.steps)));
}

void write_volume(const DensityArguments& args, const std::vector<io::Nucleus>& atoms,
                  const grid::Volume& volume, Report& report) {
  if (args.format() == ".npy") {
    const grid::Int3& shape = volume.box.shape;
    io::write_npy(args.output, {shape[0], shape[1], shape[2]}, volume.values);
  } else if (args.format() == ".png") {
    const Slice slice = draw_slice(volume, args.spin || args.orbital);
    write_png(args.output, slice.picture);
    report.set("slice_axis", std::string(1, "xyz"[slice.axis]));
    report.set("slice_index", slice.index);
    report.set("colour_range", std::vector<double>{slice.low, slice.high});
  } else {
    const std::string name = std::filesystem::path(args.input).filename().string();
    io::write_cube(args.output, "Tercet: " + args.quantity() + " of " + name, atoms, volume);
  }
  report.set("output", args.output);
}

/// The values, or nothing if the orbitals fail their check.
std::optional<grid::Volume> compute_volume(const DensityArguments& args, io::Molden file,
                                           Report& report) {
  if (args.orbital) {
    numbered_orbital(file, *args.orbital); // A wrong number is refused before the long check.
  }
  const ExecutionSpace exec;
  const io::MoldenOptions options = molden_options(args);
  progress("Checking the orbitals");
  const io::Wavefunction wavefunction = interpret(exec, std::move(file), options);
  const std::vector<grid::WeightedOrbital> orbitals = orbitals_for(args, wavefunction);
  grid::BoxOptions points = box_options(args);
  points.cell = wavefunction.cell;
  // Bad options come before a failed check, but such orbitals say nothing about the size of the
  // box.
  const grid::Box box =
      choose_box(wavefunction.system,
                 wavefunction.passes ? orbitals : std::span<const grid::WeightedOrbital>(), points);
  report_wavefunction(wavefunction, report);
  if (!wavefunction.passes) {
    report.fail(args.input + ": " +
                with_option_names(describe_failure(wavefunction, options), density_options) +
                " So nothing was written.");
    return std::nullopt;
  }
  report.set("boundaries", wavefunction.system.cell ? "crystal"
                           : box.cell               ? "repeated molecule"
                                                    : "open");
  report.set("quantity", args.quantity());
  progress("Computing the " + args.quantity());
  if (args.orbital) {
    report_orbital(*args.orbital, wavefunction, report);
  }
  grid::Volume volume =
      args.orbital
          ? sample_orbital(exec, ranks(), wavefunction.system, orbitals.front().coefficients, box)
          : sample_density(exec, ranks(), wavefunction.system, orbitals, box,
                           args.tau ? grid::Func::tau : grid::Func::density);
  report_volume(args, volume, report);
  return volume;
}

void run_density(const DensityArguments& args, Report& report) {
  check_density_arguments(args);
  molden_options(args); // Bad options are refused before a long file is read.
  progress("Reading " + args.input);
  io::Molden file = io::read_molden(args.input);
  const std::vector<io::Nucleus> atoms = file.atoms;
  const auto volume =
      about(args.input, [&] { return compute_volume(args, std::move(file), report); });
  if (volume && ranks().rank() == 0) {
    progress("Writing " + args.output);
    write_volume(args, atoms, *volume, report);
  }
}

} // namespace

Command grid_density_command() {
  const auto args = std::make_shared<DensityArguments>();
  return {.name = "density",
          .summary = "Put the density or an orbital of a Molden file on a grid",
          .example = "tercet grid density water.molden -o water.cube",
          .options = {{.name = "FILE",
                       .help = "A Molden file, gzipped or not",
                       .value = &args->input,
                       .required = true},
                      {.name = "-o,--output",
                       .help = "A .cube file, a .npy array [x][y][z], or a .png picture of a slice",
                       .value = &args->output,
                       .required = true},
                      {.name = "--origin",
                       .help = "X Y Z of the first point, in bohr",
                       .value = &args->origin},
                      {.name = "--step",
                       .help = "The distance between points, in bohr (default: 0.2)",
                       .value = &args->step},
                      {.name = "--shape",
                       .help = "NX NY NZ, the numbers of points",
                       .value = &args->shape},
                      {.name = "--cell",
                       .help = "The three edges of a periodic cell: nine numbers, in bohr "
                               "(default: the file's [Cell])",
                       .value = &args->cell},
                      {.name = "--tau", .help = "The kinetic energy density", .value = &args->tau},
                      {.name = "--spin", .help = "Alpha minus beta", .value = &args->spin},
                      {.name = "--orbital",
                       .help = "One signed orbital, counted from 1 in the order of the file",
                       .value = &args->orbital},
                      {.name = "--occupations",
                       .help = "Whether an occupation counts pairs or electrons (default: as the "
                               "file settles it)",
                       .value = &args->occupations,
                       .choices = {"paired", "listed"}},
                      {.name = "--convention",
                       .help = "How the file normalises its functions (default: as makes the "
                               "orbitals orthonormal)",
                       .value = &args->convention,
                       .choices = io::convention_names()},
                      {.name = "--tolerance",
                       .help = "How far the orbitals may be from orthonormal (default: by the "
                               "file's digits)",
                       .value = &args->tolerance}},
          .inputs = {&args->input},
          .outputs = {{&args->output, {".cube", ".npy", ".png"}}},
          .run =
              [args](Report& report) {
                naming_options(density_options, [&] { run_density(*args, report); });
              },
          .parallel = true};
}

} // namespace tercet::cli
