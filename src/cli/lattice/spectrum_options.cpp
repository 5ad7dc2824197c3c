// The arguments of `tercet lattice spectrum`.

#include "cli/lattice/commands.hpp"
#include "cli/lattice/spectrum.hpp"

#include <algorithm>
#include <cmath>

namespace tercet::cli {
namespace {

struct SpectrumArguments {
  std::string gauge;
  std::optional<double> mass;
  std::optional<double> kappa;
  double csw = 0;
  lattice::Anisotropy anisotropy;
  std::string normalisation = "chroma";
  std::vector<int> boundary{1, 1, 1, -1};
  std::vector<double> phases{0, 0, 0, 0};
  std::vector<int> source{0, 0, 0, 0};
  std::optional<double> radius;
  std::optional<int> seed;
  std::optional<double> width;
  std::optional<int> steps;
  std::optional<double> ape_factor;
  std::optional<int> ape_steps;
  std::string method = "auto";
  std::string precision = "float";
  Spectrum spectrum{};
};

double mass_of(const SpectrumArguments& args) {
  return args.mass.value_or(1 / (2 * args.kappa.value_or(1)) - 4);
}

lattice::DiracParameters parameters_of(const SpectrumArguments& args) {
  require(args.mass.has_value() != args.kappa.has_value(),
          "--mass: expected either this or --kappa, got ", args.mass ? "both" : "neither");
  const double mass = mass_of(args);
  require(std::isfinite(mass), args.mass ? "--mass" : "--kappa", ": expected a finite mass, got ",
          mass);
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

io::FermionMetadata metadata_of(const SpectrumArguments& args, const Spectrum& spectrum) {
  const lattice::Smearing smearing = spectrum.quark.smearing.value_or(lattice::Smearing{});
  return {.basis = "degrand-rossi",
          .mass = mass_of(args),
          .csw = args.csw,
          .csw_t = args.anisotropy.temporal_csw.value_or(args.csw),
          .xi0 = args.anisotropy.xi0,
          .nu = args.anisotropy.nu,
          .normalisation = args.normalisation,
          .boundary = spectrum.parameters.boundary,
          .phases = spectrum.parameters.link_phase_over_pi,
          .source = spectrum.quark.source.at,
          .source_profile = args.radius ? "gaussian"
                            : args.seed ? "noise"
                                        : "point",
          .gaussian_radius = args.radius,
          .noise_seed = args.seed,
          .smear_width = smearing.width,
          .smear_steps = smearing.steps,
          .ape_factor = args.ape_factor,
          .ape_steps = args.ape_factor ? std::optional(args.ape_steps.value_or(1)) : std::nullopt};
}

Spectrum spectrum_of(const SpectrumArguments& args) {
  Spectrum spectrum = args.spectrum;
  spectrum.parameters = parameters_of(args);
  spectrum.solver.precision = precision_named(args.precision);
  spectrum.solver.method = args.method == "auto" ? lattice::Method::automatic
                           : args.method == "cg" ? lattice::Method::cg
                                                 : lattice::Method::bicgstab;
  require(!args.radius || !args.seed, "--gaussian: expected either this or --noise, got both");
  spectrum.quark.source = {args.radius ? lattice::Profile::gaussian
                           : args.seed ? lattice::Profile::noise
                                       : lattice::Profile::point,
                           four_of("--source", args.source), args.radius.value_or(0),
                           static_cast<std::uint64_t>(args.seed.value_or(0))};
  require(args.width.has_value() == args.steps.has_value(),
          "--smear-width: expected both this and --smear-steps, got one");
  if (args.width && args.steps) {
    spectrum.quark.smearing =
        lattice::Smearing{*args.width, *args.steps, spectrum.quark.source.at[3]};
    try {
      validate(*spectrum.quark.smearing);
    } catch (const Error& error) {
      fail("--smear-", error.what());
    }
  }
  require(!args.ape_factor || spectrum.quark.smearing,
          "--ape-factor: expected --smear-width too, since only smearing uses APE links");
  require(!args.ape_steps || args.ape_factor, "--ape-steps: expected --ape-factor too");
  if (args.ape_factor) {
    spectrum.quark.ape = lattice::ApeLinks{*args.ape_factor, args.ape_steps.value_or(1)};
  }
  spectrum.metadata = metadata_of(args, spectrum);
  return spectrum;
}

std::vector<Option> spectrum_options(SpectrumArguments& args) {
  Spectrum& spectrum = args.spectrum;
  return with_hadron_options(
      {{"GAUGE", "NERSC, ILDG, SciDAC, MILC, openQCD or .npy", &args.gauge, true},
       {"--mass", "The bare quark mass", &args.mass},
       {"--kappa", "Stands for --mass 1 / (2 kappa) - 4", &args.kappa},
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
       {"--source", "x y z t of the source", &args.source},
       {"--gaussian", "In place of a point, exp(-d^2 / R^2) with this R", &args.radius},
       {"--noise", "In place of a point, noise on its time slice with this seed", &args.seed},
       {"--smear-width", "Smears the source with the links, to this width", &args.width},
       {"--smear-steps", "In this many steps: at least 1.5 width^2", &args.steps},
       {"--ape-factor", "Smear with APE links that weigh the old link so", &args.ape_factor},
       {"--ape-steps", "Of the APE links; by default 1", &args.ape_steps},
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
       {"--propagator", "Save it in this file: .npy, or else SciDAC", &spectrum.propagator},
       {"--plot", "An SVG of the effective masses", &spectrum.plot},
       process_grid_option(spectrum.process_grid)},
      spectrum.hadrons);
}

} // namespace

Command lattice_spectrum_command() {
  const auto args = std::make_shared<SpectrumArguments>();
  return {.name = "spectrum",
          .summary = "Solve for a propagator on a gauge field, and find its hadron correlators",
          .example = "tercet lattice spectrum config.lime --mass 0.1 --csw 1.17 --plot masses.svg",
          .options = spectrum_options(*args),
          .inputs = {&args->gauge},
          .outputs = {{&args->spectrum.hadrons.output, {".npy"}},
                      {&args->spectrum.plot, {".svg"}},
                      {&args->spectrum.propagator, {".npy", ".scidac", ".lime"}}},
          .run = [args](Report& report) { run_spectrum(args->gauge, spectrum_of(*args), report); },
          .parallel = true};
}

} // namespace tercet::cli
