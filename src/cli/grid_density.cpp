#include "cli/grid_density.hpp"

#include "cli/grid.hpp"
#include "io/cube.hpp"
#include "io/npy.hpp"
#include "io/slice.hpp"
#include "io/text_reader.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

namespace tercet::cli {
namespace {

struct DensityArguments {
  std::string input;
  std::string output;
  BoxOptions box;
  bool tau = false;
  bool spin = false;
  std::optional<int> orbital;
  double tolerance = 1e-4;

  [[nodiscard]] std::string format() const {
    return io::lower_case(std::filesystem::path(output).extension().string());
  }

  [[nodiscard]] std::string quantity() const {
    if (orbital) {
      return "orbital " + std::to_string(*orbital);
    }
    return std::string(spin ? "spin " : "") + (tau ? "tau" : "density");
  }
};

void check_density_arguments(const DensityArguments& args) {
  const std::string format = args.format();
  detail::require(format == ".cube" || format == ".cub" || format == ".npy" || format == ".png",
                  "--output: expected a name that ends in .cube, .npy or .png, got ", args.output);
  detail::require(!args.orbital || !(args.tau || args.spin),
                  "--orbital: expected neither --tau nor --spin with it; Beta orbitals have "
                  "numbers of their own, in the order of the file");
  detail::require(args.tolerance > 0 && args.tolerance <= 0.1,
                  "--tolerance: expected above 0 and at most 0.1, got ", args.tolerance);
}

void report_wavefunction(const io::Molden& file, Report& report) {
  double electrons = 0;
  double charge = 0;
  bool counted = true;
  for (const io::MoldenOrbital& orbital : file.orbitals) {
    electrons += orbital.occupation.value_or(0);
    counted &= orbital.occupation.has_value();
  }
  for (const io::Nucleus& atom : file.atoms) {
    charge += atom.charge;
  }
  charge = std::round((charge - electrons) * 1e6) / 1e6 + 0.0; // Neither 1e-15 nor -0.
  report.set("atoms", file.atoms.size());
  report.set("basis_functions", file.function_count);
  report.set("orbitals", file.orbitals.size());
  report.set("electrons", counted ? Value(electrons) : Value());
  report.set("charge", counted ? Value(charge) : Value());
  if (counted && std::fabs(charge) > 0.01) {
    report.set("note", "not neutral: an ion, unlisted pseudopotentials, or missing orbitals");
  }
}

std::string explain_failure(const DensityArguments& args, const io::Molden& file,
                            const Orthonormality& check) {
  std::ostringstream text;
  text << args.input << ": the orbitals are not orthonormal: <" << check.first + 1 << '|'
       << check.second + 1 << "> is " << check.overlap << ", so nothing was written. ";
  if (check.scaled_error < 1e-2) {
    text << "If the file just has few digits, raise --tolerance above " << check.scaled_error
         << ". ";
  }
  if (file.highest_function < file.function_count) {
    text << "The orbitals use only " << file.highest_function << " of " << file.function_count
         << " basis functions, so a flag such as [5D] or [9G] may be missing. ";
  }
  text << "Programs normalise Molden files differently: those of ORCA, Turbomole, CFOUR and old "
          "Psi4 must first be converted to the standard normalisation. The file may also be "
          "damaged, or periodic and in need of "
       << (args.box.cell.empty() ? "--cell." : "another --cell.");
  return text.str();
}

/// Gives the system the cell if the orbitals are those of a crystal and not of a molecule.
Orthonormality choose_boundaries(const io::Molden& file, const DensityBox& box,
                                 grid::System& system) {
  const Orthonormality alone = check_orbitals(file, system);
  if (box.cell && alone.scaled_error > 1e-10) {
    system.cell = box.cell;
    const Orthonormality repeated = check_orbitals(file, system);
    if (repeated.scaled_error < alone.scaled_error) {
      return repeated;
    }
    system.cell.reset();
  }
  return alone;
}

io::Volume sample_quantity(const DensityArguments& args, const io::Molden& file,
                           const grid::System& system, const DensityBox& box, Report& report) {
  if (!args.orbital) {
    return sample_density(system, density_matrix(file, orbital_weights(file, args.spin)),
                          args.tau ? grid::Func::tau : grid::Func::density, box);
  }
  detail::require(*args.orbital >= 1 && *args.orbital <= std::ssize(file.orbitals),
                  "--orbital: expected 1 to ", file.orbitals.size(), ", got ", *args.orbital);
  const io::MoldenOrbital& orbital = file.orbitals[*args.orbital - 1];
  detail::require(std::ranges::any_of(orbital.coefficients, [](double c) { return c != 0; }),
                  "--orbital: all coefficients of orbital ", *args.orbital, " are zero");
  report.set("spin", orbital.beta ? "beta" : "alpha");
  report.set("energy", orbital.energy ? Value(*orbital.energy) : Value());
  report.set("occupation", orbital.occupation ? Value(*orbital.occupation) : Value());
  return sample_orbital(system, orbital.coefficients, box);
}

void report_volume(const DensityArguments& args, const DensityBox& box, const io::Volume& volume,
                   Report& report) {
  const std::vector<double>& values = volume.values;
  const double sum = args.orbital
                         ? std::inner_product(values.begin(), values.end(), values.begin(), 0.0)
                         : std::accumulate(values.begin(), values.end(), 0.0);
  detail::require(std::isfinite(sum), "the values overflow on this grid");
  std::vector<double> lengths;
  std::vector<double> vectors;
  for (const io::Point& step : volume.steps) {
    lengths.push_back(grid::length(to_vec3(step)));
    vectors.insert(vectors.end(), step.begin(), step.end());
  }
  const auto [least, most] = std::ranges::minmax(values);
  report.set("shape", std::vector<std::int64_t>(volume.shape.begin(), volume.shape.end()));
  report.set("origin", std::vector<double>(volume.origin.begin(), volume.origin.end()));
  report.set("step", lengths);
  report.set("step_vectors", vectors);
  report.set("minimum", least);
  report.set("maximum", most);
  report.set("grid_integral", sum * std::fabs(grid::determinant(box.steps)));
}

void write_volume(const DensityArguments& args, const io::Molden& file, const io::Volume& volume,
                  Report& report) {
  if (args.format() == ".npy") {
    io::write_npy(args.output, io::Shape(volume.shape.begin(), volume.shape.end()), volume.values);
  } else if (args.format() == ".png") {
    const io::Slice slice = io::draw_slice(volume, args.spin || args.orbital);
    io::write_png(args.output, slice.picture);
    report.set("slice_axis", std::string(1, "xyz"[slice.axis]));
    report.set("slice_index", slice.index);
    report.set("colour_range", std::vector<double>{slice.low, slice.high});
  } else {
    const std::string name = std::filesystem::path(args.input).filename().string();
    io::write_cube(args.output, "Tercet: " + args.quantity() + " of " + name, file.atoms, volume);
  }
  report.set("output", args.output);
}

void run_density(const DensityArguments& args, Report& report) {
  check_density_arguments(args);
  progress("Reading " + args.input);
  const io::Molden file = io::parse_molden(args.input, io::read_file(args.input));
  const DensityBox box = choose_box(args.box, file.atoms);
  report_wavefunction(file, report);
  io::Volume volume;
  try {
    progress("Checking the orbitals");
    grid::System system = system_of(file);
    const Orthonormality check = choose_boundaries(file, box, system);
    report.set("orthonormality_error", check.error);
    if (check.scaled_error > args.tolerance) {
      report.fail(explain_failure(args, file, check));
      return;
    }
    report.set("boundaries", system.cell ? "crystal" : box.cell ? "repeated molecule" : "open");
    report.set("quantity", args.quantity());
    progress("Computing the " + args.quantity());
    volume = sample_quantity(args, file, system, box, report);
    report_volume(args, box, volume, report);
  } catch (const Error& error) {
    detail::fail(args.input, ": ", error.what());
  }
  if (ranks().rank() == 0) {
    progress("Writing " + args.output);
    write_volume(args, file, volume, report);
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
                       .value = &args->box.origin},
                      {.name = "--step",
                       .help = "The distance between points, in bohr (default: 0.2)",
                       .value = &args->box.step},
                      {.name = "--shape",
                       .help = "NX NY NZ, the numbers of points",
                       .value = &args->box.shape},
                      {.name = "--cell",
                       .help = "The three edges of a periodic cell: nine numbers, in bohr",
                       .value = &args->box.cell},
                      {.name = "--tau", .help = "The kinetic energy density", .value = &args->tau},
                      {.name = "--spin", .help = "Alpha minus beta", .value = &args->spin},
                      {.name = "--orbital",
                       .help = "One signed orbital, counted from 1 in the order of the file",
                       .value = &args->orbital},
                      {.name = "--tolerance",
                       .help = "How far the orbitals may be from orthonormal",
                       .value = &args->tolerance}},
          .inputs = {&args->input},
          .outputs = {{&args->output, {".cube", ".npy", ".png"}}},
          .run = [args](Report& report) { run_density(*args, report); },
          .parallel = true};
}

} // namespace tercet::cli
