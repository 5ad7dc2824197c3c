// SPDX-License-Identifier: BSD-3-Clause

// The arguments of `tercet lattice spectrum` and `threepoint`.

#include "cli/lattice/commands.hpp"
#include "cli/lattice/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace tercet::cli {
namespace {

struct SpectrumArguments {
  std::vector<double> masses;
  std::vector<double> kappas;
  double csw = 0;
  lattice::Anisotropy anisotropy;
  std::string normalisation = "chroma";
  std::vector<int> boundary{1, 1, 1, -1};
  std::vector<double> phases{0, 0, 0, 0};
  std::vector<int> sources{0, 0, 0, 0};
  std::optional<double> radius;
  std::optional<int> seed;
  std::optional<double> width;
  std::optional<int> steps;
  std::optional<double> ape_factor;
  std::optional<int> ape_steps;
  std::vector<double> stout;
  std::vector<double> spatial_stout;
  std::string hadron;
  int sink_time = 0;
  std::string method = "auto";
  std::string precision = "float";
  Spectrum spectrum{};
};

/// A repeated value would count twice in an average.
template <class T>
bool has_repeats(std::vector<T> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

std::vector<double> masses_of(const SpectrumArguments& args) {
  require(args.masses.empty() != args.kappas.empty(),
          "--mass: expected either this or --kappa, got ",
          args.masses.empty() ? "neither" : "both");
  const char* option = args.masses.empty() ? "--kappa" : "--mass";
  const std::vector<double>& given = args.masses.empty() ? args.kappas : args.masses;
  for (std::size_t i = 1; i < given.size(); ++i) {
    const std::string word = std::to_string(std::llround(given[i]));
    require(given[i] != std::round(given[i]) || !std::filesystem::is_regular_file(word), option,
            ": ", word, " could be a value or the file of that name; write a file as ./", word,
            ", or a value first");
  }
  std::vector<double> masses = args.masses;
  for (const double kappa : args.kappas) {
    masses.push_back(1 / (2 * kappa) - 4);
  }
  for (const double mass : masses) {
    require(std::isfinite(mass), option, ": expected a finite mass, got ", mass);
  }
  require(!has_repeats(masses), option, ": expected different values, got one twice");
  return masses;
}

std::vector<lattice::Source> sources_of(const SpectrumArguments& args) {
  require(!args.radius || !args.seed, "--gaussian: expected either this or --noise, got both");
  require(args.sources.size() % 4 == 0, "--source: expected x y z t for each source, got ",
          args.sources.size(), " numbers");
  std::vector<lattice::Coordinates> sites;
  std::vector<lattice::Source> sources;
  for (auto at = args.sources.begin(); at != args.sources.end(); at += 4) {
    sites.push_back({at[0], at[1], at[2], at[3]});
    sources.push_back({args.radius ? lattice::Profile::gaussian
                       : args.seed ? lattice::Profile::noise
                                   : lattice::Profile::point,
                       sites.back(), args.radius.value_or(0),
                       static_cast<std::uint64_t>(args.seed.value_or(0))});
  }
  require(!has_repeats(sites), "--source: expected different sites, got one twice");
  for (lattice::Coordinates& site : sites) {
    site = {0, 0, 0, site[3]};
  }
  require(!args.seed || !has_repeats(sites),
          "--source: expected different time slices, since --noise fills a whole one");
  return sources;
}

std::optional<lattice::StoutLinks> stout_of(const SpectrumArguments& args) {
  const bool spatial = !args.spatial_stout.empty();
  require(!spatial || args.stout.empty(),
          "--stout: expected either this or --stout-spatial, got both");
  const std::vector<double>& words = spatial ? args.spatial_stout : args.stout;
  if (words.empty()) {
    return std::nullopt;
  }
  return about(spatial ? "--stout-spatial" : "--stout", [&] {
    require(words.size() == 2, "expected RHO STEPS, got ", words.size(), " numbers");
    require(words[1] == std::floor(words[1]) && std::abs(words[1]) < 1e9,
            "expected RHO and then a whole number of STEPS, got ", words[1], " steps");
    const lattice::StoutLinks stout{words[0], static_cast<int>(words[1]), spatial};
    validate(stout);
    return stout;
  });
}

lattice::DiracParameters parameters_of(const SpectrumArguments& args, double mass) {
  lattice::DiracParameters parameters = chroma_parameters(mass, args.csw, args.anisotropy);
  require(parameters.diagonal != 0, "--mass: expected a diagonal that is not zero, but ", mass,
          " cancels it");
  if (args.normalisation == "milc") {
    parameters = with_unit_diagonal(parameters);
  }
  parameters.boundary = four_of("--boundary", args.boundary);
  parameters.link_phase_over_pi = four_of("--phases", args.phases);
  return parameters;
}

Quark quark_of(const SpectrumArguments& args, const Spectrum& spectrum, double mass,
               const lattice::Source& source) {
  const lattice::DiracParameters parameters = parameters_of(args, mass);
  const lattice::Smearing smearing = spectrum.smearing.value_or(lattice::Smearing{});
  io::FermionMetadata metadata{.basis = "degrand-rossi",
                               .mass = mass,
                               .csw = args.csw,
                               .csw_t = args.anisotropy.temporal_csw.value_or(args.csw),
                               .xi0 = args.anisotropy.xi0,
                               .nu = args.anisotropy.nu,
                               .normalisation = args.normalisation,
                               .boundary = parameters.boundary,
                               .phases = parameters.link_phase_over_pi,
                               .source = source.at,
                               .source_profile = args.radius ? "gaussian"
                                                 : args.seed ? "noise"
                                                             : "point",
                               .gaussian_radius = args.radius,
                               .noise_seed = args.seed,
                               .smear_width = smearing.width,
                               .smear_steps = smearing.steps};
  if (spectrum.ape) {
    metadata.ape_factor = spectrum.ape->factor;
    metadata.ape_steps = spectrum.ape->steps;
  }
  if (spectrum.stout) {
    metadata.stout_rho = spectrum.stout->rho;
    metadata.stout_steps = spectrum.stout->steps;
    metadata.stout_directions = spectrum.stout->spatial ? 3 : 4;
  }
  return {parameters, source, metadata};
}

/// The library's messages start with the name of a member, which `prefix` turns into an option.
template <class Choices>
void validate_as(const char* prefix, const Choices& choices) {
  try {
    validate(choices);
  } catch (const Error& error) {
    fail(prefix, error.what());
  }
}

void set_smearing(const SpectrumArguments& args, Spectrum& spectrum) {
  require(args.width.has_value() == args.steps.has_value(),
          "--smear-width: expected both this and --smear-steps, got one");
  if (args.width && args.steps) {
    spectrum.smearing = lattice::Smearing{*args.width, *args.steps};
    validate_as("--smear-", *spectrum.smearing);
  }
  require(!spectrum.sink_smear || spectrum.smearing,
          "--sink-smear: expected --smear-width too, since the sink is smeared like the source");
  require(!args.ape_factor || spectrum.smearing,
          "--ape-factor: expected --smear-width too, since only smearing uses APE links");
  require(!args.ape_steps || args.ape_factor, "--ape-steps: expected --ape-factor too");
  if (args.ape_factor) {
    spectrum.ape = lattice::ApeLinks{*args.ape_factor, args.ape_steps.value_or(1)};
    validate_as("--ape-", *spectrum.ape);
  }
  spectrum.stout = stout_of(args);
}

Spectrum spectrum_of(const SpectrumArguments& args) {
  Spectrum spectrum = args.spectrum;
  const std::vector<double> masses = masses_of(args);
  const std::vector<lattice::Source> sources = sources_of(args);
  momenta_of(spectrum.hadrons); // It refuses wrong ones before a file is read.
  set_smearing(args, spectrum);
  spectrum.solver.precision = precision_named(args.precision);
  spectrum.solver.method = args.method == "auto" ? lattice::Method::automatic
                           : args.method == "cg" ? lattice::Method::cg
                                                 : lattice::Method::bicgstab;
  for (const double mass : masses) {
    std::vector<Quark>& quarks = spectrum.quarks.emplace_back();
    for (const lattice::Source& source : sources) {
      quarks.push_back(quark_of(args, spectrum, mass, source));
      if (!args.kappas.empty()) {
        quarks.back().kappa = args.kappas[spectrum.quarks.size() - 1];
      }
    }
  }
  if (!args.hadron.empty()) {
    spectrum.sink = FixedSink{
        args.hadron == "pion" ? lattice::Hadron::pion : lattice::Hadron::proton, args.sink_time};
  }
  if (spectrum.results.empty() &&
      spectrum.gauge_files.size() * masses.size() * sources.size() > 1) {
    spectrum.results = "tercet-results";
  }
  require(spectrum.results.empty() || spectrum.propagator.empty(),
          "--propagator: expected one gauge file, one source and one mass, and no --results");
  return spectrum;
}

std::vector<Option> spectrum_options(SpectrumArguments& args) {
  Spectrum& spectrum = args.spectrum;
  return with_hadron_options(
      {{"GAUGE", "One file or several: NERSC, ILDG, SciDAC, MILC, openQCD or .npy",
        &spectrum.gauge_files, true},
       {"--mass", "The bare quark mass, or several", &args.masses},
       {"--kappa", "Stands for --mass 1 / (2 kappa) - 4", &args.kappas},
       {"--csw", "The clover coefficient", &args.csw},
       {"--csw-t", "That of the planes with t; by default --csw", &args.anisotropy.temporal_csw},
       {"--xi0", "The bare gauge anisotropy", &args.anisotropy.xi0},
       {"--nu", "The bare speed of light", &args.anisotropy.nu},
       {"--normalisation",
        "milc divides the operator by its diagonal",
        &args.normalisation,
        false,
        {"chroma", "milc"}},
       {"--boundary", "The quarks' signs along x y z t: 1, -1, or 0 for Dirichlet", &args.boundary},
       {"--phases", "Multiplies each link along x y z t by exp(i pi value)", &args.phases},
       {"--source", "x y z t of the source; repeat it for several", &args.sources, false, {}, 4},
       {"--gaussian", "In place of a point, exp(-d^2 / R^2) with this R", &args.radius},
       {"--noise", "In place of a point, noise on its time slice with this seed", &args.seed},
       {"--smear-width", "Smears the source with the links, to this width", &args.width},
       {"--smear-steps", "In this many steps: at least 1.5 width^2", &args.steps},
       {"--ape-factor", "Smear with APE links that weigh the old link so", &args.ape_factor},
       {"--ape-steps", "Of the APE links; by default 1", &args.ape_steps},
       {"--sink-smear", "Smears the sink like the source", &spectrum.sink_smear},
       {"--stout", "RHO STEPS: stout links in the operator", &args.stout},
       {"--stout-spatial", "RHO STEPS: the same in space alone", &args.spatial_stout},
       {"--solver",
        "auto is BiCGStab, which CG races if it is slow",
        &args.method,
        false,
        {"auto", "bicgstab", "cg"}},
       {"--precision",
        "Of the iteration; the result is in double",
        &args.precision,
        false,
        {"double", "float", "half"}},
       {"--residual", "The aim for |b - M x| / |b|", &spectrum.solver.residual},
       {"--max-iterations", "Of each solve", &spectrum.solver.max_iterations},
       {"--batch-size", "Sources solved together, 1 to 12; by default as memory allows",
        &spectrum.solver.batch_size},
       {"--propagator", "Save it in this file: .npy, or else SciDAC", &spectrum.propagator},
       {"--plot", "An SVG of the effective masses, or of the charges", &spectrum.plot},
       {"--results",
        "Where a campaign saves each measurement and resumes; by default tercet-results",
        &spectrum.results},
       process_grid_option(spectrum.process_grid)},
      spectrum.hadrons);
}

/// Completes a command that has its texts and its own options.
Command measuring(Command command, const std::shared_ptr<SpectrumArguments>& args) {
  const std::vector<Option> shared = spectrum_options(*args);
  command.options.insert(command.options.end(), shared.begin(), shared.end());
  command.inputs = {&args->spectrum.gauge_files};
  command.outputs = {{&args->spectrum.hadrons.output, {".npy"}},
                     {&args->spectrum.plot, {".svg"}},
                     {&args->spectrum.propagator, {".npy", ".scidac", ".lime"}}};
  command.run = [args](Report& report) {
    const Spectrum spectrum = spectrum_of(*args);
    (spectrum.results.empty() ? run_single : run_campaign)(spectrum, report);
  };
  command.parallel = true;
  return command;
}

} // namespace

Command lattice_spectrum_command() {
  return measuring(
      {.name = "spectrum",
       .summary = "Solve for propagators on gauge fields, and find their hadron correlators",
       .example = "tercet lattice spectrum config.lime --mass 0.1 --csw 1.17 --plot masses.svg",
       .run = {}},
      std::make_shared<SpectrumArguments>());
}

Command lattice_threepoint_command() {
  const auto args = std::make_shared<SpectrumArguments>();
  return measuring(
      {.name = "threepoint",
       .summary = "The three-point functions of the 16 local currents in a pion or a proton",
       .example = "tercet lattice threepoint config.lime --mass 0.1 --hadron proton --sink-time 8",
       .options = {{"--hadron",
                    "The proton has its spin up along z",
                    &args->hadron,
                    true,
                    {"pion", "proton"}},
                   {"--sink-time",
                    "The sink's slice; further sources keep its distance from the first",
                    &args->sink_time, true}},
       .run = {}},
      args);
}

} // namespace tercet::cli
