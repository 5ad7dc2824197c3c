#include "cli/grid_density.hpp"

#include "cli/grid.hpp"
#include "io/cube.hpp"
#include "io/molden_conventions.hpp"
#include "io/molden_occupations.hpp"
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
  std::optional<double> tolerance;
  std::string occupations;
  std::string convention;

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
  detail::require(!args.orbital || *args.orbital >= 1, "--orbital: expected 1 or more, got ",
                  args.orbital.value_or(0));
  const double tolerance = args.tolerance.value_or(0.1);
  detail::require(tolerance > 0 && tolerance <= 0.1,
                  "--tolerance: expected above 0 and at most 0.1, got ", tolerance);
  check_box_options(args.box);
}

/// Rounding the coefficients, and leaving out those below the last digit, moves an overlap by a few
/// units of that digit. An error above 0.02 would no longer tell the conventions apart.
double tolerance_for(const io::Molden& file) {
  return std::clamp(10 * file.precision, 1e-4, 0.02);
}

/// Makes the occupations count electrons.
void resolve_occupations(const DensityArguments& args, io::Molden& file, Report& report) {
  std::optional<io::Occupations> meaning = io::settled_occupations(file);
  if (!args.occupations.empty()) {
    meaning = args.occupations == "paired" ? io::Occupations::paired : io::Occupations::listed;
  }
  const double electrons = io::electron_count(file).value_or(0);
  detail::require(meaning || args.orbital, "the file has orbitals of one spin only, with ",
                  electrons, " electrons for atoms of charge ", io::nuclear_charge(file),
                  ". That may be a closed shell whose occupations count pairs, an ion, or one "
                  "spin of an open shell; say which with --occupations paired|listed");
  if (meaning == io::Occupations::paired) {
    io::pair_occupations(file);
  }
  report.set("occupations", meaning == io::Occupations::paired ? "paired" : "listed");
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

/// How much each orbital counts in the quantity.
std::vector<double> weights_of(const DensityArguments& args, const io::Molden& file) {
  if (!args.orbital) {
    return io::orbital_weights(file, args.spin);
  }
  detail::require(*args.orbital <= std::ssize(file.orbitals), "--orbital: expected 1 to ",
                  file.orbitals.size(), ", got ", *args.orbital);
  detail::require(std::ranges::any_of(file.orbitals[*args.orbital - 1].coefficients,
                                      [](double c) { return c != 0; }),
                  "--orbital: all coefficients of orbital ", *args.orbital, " are zero");
  std::vector<double> weights(file.orbitals.size());
  weights[*args.orbital - 1] = 1;
  return weights;
}

std::string explain_failure(const DensityArguments& args, const Wavefunction& wavefunction,
                            bool has_cell) {
  const Orthonormality& check = wavefunction.check;
  std::ostringstream text;
  text << args.input << ": the orbitals are not orthonormal under "
       << (args.convention.empty() ? "any known convention. Under the closest, "
                                   : "the convention ")
       << wavefunction.convention << ", <" << check.first + 1 << '|' << check.second + 1 << "> is "
       << check.overlap << ", so nothing was written. ";
  if (check.scaled_error < 1e-2) {
    text << "If the file is just imprecise, raise --tolerance above " << check.scaled_error << ". ";
  }
  if (args.orbital) {
    text << "If they are not meant to be orthonormal, name the file's --convention. ";
  }
  text << "The file may be damaged, hold several sets of orbitals, or be periodic and in need of "
       << (has_cell ? "another --cell." : "--cell.");
  return text.str();
}

io::Volume sample_quantity(const DensityArguments& args, const Wavefunction& wavefunction,
                           const std::vector<double>& weights, const DensityBox& box,
                           Report& report) {
  if (!args.orbital) {
    return sample_density(wavefunction, weights, args.tau ? grid::Func::tau : grid::Func::density,
                          box);
  }
  const io::MoldenOrbital& orbital = wavefunction.file.orbitals[*args.orbital - 1];
  report.set("spin", orbital.beta ? "beta" : "alpha");
  report.set("energy", orbital.energy ? Value(*orbital.energy) : Value());
  report.set("occupation", orbital.occupation ? Value(*orbital.occupation) : Value());
  report.set("norm", wavefunction.check.norms[*args.orbital - 1]);
  return sample_orbital(wavefunction.system, orbital.coefficients, box);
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

void write_volume(const DensityArguments& args, const std::vector<io::Nucleus>& atoms,
                  const io::Volume& volume, Report& report) {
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
    io::write_cube(args.output, "Tercet: " + args.quantity() + " of " + name, atoms, volume);
  }
  report.set("output", args.output);
}

/// The values, or nothing if the orbitals fail their check.
std::optional<io::Volume> compute_volume(const DensityArguments& args, io::Molden file,
                                         Report& report) {
  report.set("atoms", file.atoms.size());
  report.set("orbitals", file.orbitals.size());
  resolve_occupations(args, file, report);
  report_charge(file, report);
  const std::vector<double> weights = weights_of(args, file);
  // This box refuses bad options before the check. The final one depends on the convention.
  const ReadingOptions options{.convention = args.convention,
                               .cell = choose_box(args.box, file, {}).cell,
                               .tolerance = args.tolerance.value_or(tolerance_for(file)),
                               .needs_norm = !args.orbital};
  progress("Checking the orbitals");
  const Wavefunction wavefunction = interpret(std::move(file), options);
  report.set("basis_functions", wavefunction.file.function_count);
  report.set("convention", wavefunction.convention);
  report.set("orthonormality_error", wavefunction.check.error);
  report.set("tolerance", options.tolerance);
  if (!wavefunction.passes) {
    report.fail(explain_failure(args, wavefunction, options.cell.has_value()));
    return std::nullopt;
  }
  const DensityBox box = choose_box(args.box, wavefunction.file, weights);
  report.set("boundaries", wavefunction.system.cell ? "crystal"
                           : box.cell               ? "repeated molecule"
                                                    : "open");
  report.set("quantity", args.quantity());
  progress("Computing the " + args.quantity());
  io::Volume volume = sample_quantity(args, wavefunction, weights, box, report);
  report_volume(args, box, volume, report);
  return volume;
}

void run_density(const DensityArguments& args, Report& report) {
  check_density_arguments(args);
  progress("Reading " + args.input);
  io::Molden file = io::parse_molden(args.input, io::read_file(args.input));
  const std::vector<io::Nucleus> atoms = file.atoms;
  std::optional<io::Volume> volume;
  try {
    volume = compute_volume(args, std::move(file), report);
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    detail::fail(args.input, ": ", error.what());
  }
  if (volume && ranks().rank() == 0) {
    progress("Writing " + args.output);
    write_volume(args, atoms, *volume, report);
  }
}

std::vector<std::string> convention_names() {
  std::vector<std::string> names;
  for (const io::MoldenConvention& convention : io::molden_conventions()) {
    names.push_back(convention.name);
  }
  return names;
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
                       .help = "The three edges of a periodic cell: nine numbers, in bohr "
                               "(default: the file's [Cell])",
                       .value = &args->box.cell},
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
                       .choices = convention_names()},
                      {.name = "--tolerance",
                       .help = "How far the orbitals may be from orthonormal (default: by the "
                               "file's digits)",
                       .value = &args->tolerance}},
          .inputs = {&args->input},
          .outputs = {{&args->output, {".cube", ".npy", ".png"}}},
          .run = [args](Report& report) { run_density(*args, report); },
          .parallel = true};
}

} // namespace tercet::cli
