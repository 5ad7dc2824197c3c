// SPDX-License-Identifier: BSD-3-Clause

#include "cli/md/commands.hpp"
#include "cli/md/force_system.hpp"
#include "cli/md/timeline.hpp"

#include <tercet/io/atoms.hpp>
#include <tercet/io/npy.hpp>

#include <tercet/md_sched/nonbonded.hpp>

namespace tercet::cli {
namespace {

namespace md = md_sched;

struct ForceArguments {
  std::string input;
  std::string output;
  TermChoice terms;
  std::string precision = "double";
  double skin = 0;
  bool repeatable = false;
  bool time = false;
};

template <class Real>
struct Evaluation {
  std::vector<Real> forces{}; ///< Indexed [atom][xyz].
  md::Totals totals{};
  Index list_bytes = 0;
  std::vector<std::pair<std::string, double>> times{};
};

md::ListOptions list_options(const ExecutionSpace& exec, const ForceSystem& system,
                             const ForceArguments& args) {
  return {.cutoff = system.options.cutoff,
          .skin = args.skin,
          .exclusions = to_device(exec, "tercet::md_sched::excl", system.exclusions),
          .repeatable = args.repeatable};
}

template <class Real>
Evaluation<Real> evaluate_alone(const ForceSystem& system, const ForceArguments& args) {
  const ExecutionSpace exec;
  const Index count = std::ssize(system.positions);
  const auto positions = io::to_positions(exec, system.positions);
  const md::Nonbonded terms(exec, system.field(), system.options);
  const md::PatchGrid grid =
      make_patch_grid(exec, md::Box(system.lattice, system.periodic), positions,
                      {.cutoff = system.options.cutoff, .skin = args.skin});
  md::PairList list(exec, grid, count, list_options(exec, system, args));
  Evaluation<Real> result{.list_bytes = build_list(exec, list, positions).bytes};
  const auto memory = allocate<Real*>(exec, "tercet::md_sched::forces", 3 * count);
  const Kokkos::View<Real* [3], Kokkos::LayoutRight, MemorySpace> forces(memory.data(), count);
  compute_forces(exec, list, positions, terms, forces, {.totals = &result.totals});
  result.forces = to_host(exec, forces);
  if (args.time) {
    result.times.emplace_back("list_seconds",
                              best_seconds([&] { build_list(exec, list, positions); }));
    const double seconds =
        seconds_per_call([&] { compute_forces(exec, list, positions, terms, forces); });
    result.times.emplace_back("force_seconds", seconds);
  }
  return result;
}

template <class Real>
Evaluation<Real> evaluate_split(const ForceSystem& system, const ForceArguments& args) {
  const ExecutionSpace exec;
  const md::ForceField field = system.field();
  const md::Nonbonded checked(exec, field,
                              system.options); // its errors number atoms as the file does
  const auto all = io::to_positions(exec, system.positions);
  const md::Partition partition(exec, ranks(), md::Box(system.lattice, system.periodic), all,
                                {.cutoff = system.options.cutoff, .skin = args.skin});
  const auto positions = partition.own_positions(exec, all);
  for (const auto [i, j] : system.exclusions) {
    require(std::max(i, j) < std::ssize(system.positions), "excl: expected atoms below ",
            system.positions.size(), ", got ", i, " and ", j);
  }
  const md::ListOptions options = list_options(exec, system, args);
  md::SplitList list(exec, partition, positions, options);
  const md::Nonbonded terms = make_terms(exec, list, field, system.options);
  const auto forces = allocate<Real* [3]>(exec, "tercet::md_sched::forces", positions.extent(0));
  Evaluation<Real> result{
      .list_bytes = static_cast<Index>(ranks().sum(static_cast<double>(list.size().bytes)))};
  compute_forces(exec, list, positions, terms, forces, &result.totals);
  result.forces = partition.gather(exec, forces);
  if (args.time) {
    result.times.emplace_back("list_seconds",
                              best_seconds([&] { build_list(exec, list, positions); }, 3));
    for (const md::WorkOrder order : {md::WorkOrder::priority, md::WorkOrder::registration}) {
      list = {exec, partition, positions, options, order};
      const PassTimes times =
          time_passes(list, [&] { compute_forces(exec, list, positions, terms, forces); });
      const std::string prefix = order == md::WorkOrder::priority ? "" : "registration_";
      result.times.emplace_back(prefix + "force_seconds", times.seconds);
      result.times.emplace_back(prefix + "wait_seconds", times.wait_seconds);
    }
  }
  return result;
}

/// Returns the forces, indexed (atom, xyz) in C order.
template <class Real>
std::vector<Real> evaluate(const ForceSystem& system, const ForceArguments& args, Report& report) {
  const Evaluation<Real> result =
      ranks().size() > 1 ? evaluate_split<Real>(system, args) : evaluate_alone<Real>(system, args);
  const Index count = std::ssize(system.positions);
  std::vector<double> virial;
  virial.reserve(9);
  for (int k = 0; k < 9; ++k) {
    virial.push_back(result.totals.virial[k / 3][k % 3]);
  }
  report.set("atoms", count);
  report.set("precision", args.precision);
  report.set({"e_lj", "Lennard-Jones energy"}, result.totals.energy[0]);
  report.set({"e_coulomb", "Coulomb energy"}, result.totals.energy[1]);
  if (args.terms.exceptions) {
    report.set({"e_14", "Energy of the exceptions"},
               result.totals.exception_energy[0] + result.totals.exception_energy[1]);
    report.set({"e_ewald_excl", "Ewald's correction for exclusions"},
               result.totals.exclusion_energy);
  }
  report.set("virial", virial);
  report.set("list_bytes", result.list_bytes);
  for (const auto& [key, seconds] : result.times) {
    report.set(key, Seconds{seconds});
  }
  return result.forces;
}

template <class Real>
void run_forces(const ForceArguments& args, Report& report) {
  const ForceSystem system = read_force_system(args.input, args.terms);
  const std::vector<Real> forces =
      about(args.input, [&] { return evaluate<Real>(system, args, report); });
  if (!args.output.empty() && ranks().rank() == 0) {
    io::write_npy(args.output, {std::ssize(system.positions), 3}, forces);
    report.set("output", args.output);
  }
}

} // namespace

Command md_forces_command() {
  const auto args = std::make_shared<ForceArguments>();
  return {
      .name = "forces",
      .summary = "Lennard-Jones and Coulomb forces, energies and virial of a system",
      .example = "tercet md forces system.npz --lj namd-switch -o forces.npy",
      .options = {{.name = "SYSTEM",
                   .help = "An .npz with pos, box, periodic, charge, lj_type, lj_c12, lj_c6, "
                           "excl, cutoff, coulomb_const and the terms' parameters",
                   .value = &args->input,
                   .required = true},
                  {.name = "--lj",
                   .help = "The switches read switch_dist",
                   .value = &args->terms.lj,
                   .choices = lj_names},
                  {.name = "--coulomb",
                   .help = "Ewald's real space reads ewald_alpha, and reaction field eps_rf",
                   .value = &args->terms.coulomb,
                   .choices = {"ewald", "rf", "plain", "none"}},
                  {.name = "--exceptions",
                   .help = "Add the terms of exception_qq_sigma_eps, if the file has it, and with "
                           "Ewald the correction for excluded pairs",
                   .value = &args->terms.exceptions},
                  {.name = "--precision",
                   .help = "Of the arithmetic and the output",
                   .value = &args->precision,
                   .choices = {"float", "double"}},
                  {.name = "-o,--output",
                   .help = "The .npy that receives the forces, of shape (atoms, 3)",
                   .value = &args->output},
                  {.name = "--skin",
                   .help = "The pair list's range beyond the cutoff, in Å",
                   .value = &args->skin},
                  {.name = "--repeatable",
                   .help = "Sum the forces so that they repeat bit for bit",
                   .value = &args->repeatable},
                  {.name = "--time",
                   .help = "Also time a list build and a pass for forces only",
                   .value = &args->time}},
      .inputs = {&args->input},
      .outputs = {{&args->output, {".npy"}}},
      .run =
          [args](Report& report) {
            (args->precision == "float" ? run_forces<float> : run_forces<double>)(*args, report);
          },
      .parallel = true};
}

} // namespace tercet::cli
