#include "cli/md/commands.hpp"
#include "cli/md/timeline.hpp"

#include <tercet/io/atoms.hpp>
#include <tercet/io/npy.hpp>
#include <tercet/io/npz.hpp>

#include <tercet/md_sched/nonbonded.hpp>

namespace tercet::cli {
namespace {

namespace md = md_sched;

struct ForceArguments {
  std::string input;
  std::string output;
  std::string lj = "plain";
  std::string coulomb = "ewald";
  std::string precision = "double";
  double skin = 0;
  bool repeatable = false;
  bool time = false;
};

struct System {
  std::vector<io::Point> positions;
  md::Lattice lattice;
  md::AxisFlags periodic;
  std::vector<double> charges;
  std::vector<int> types;
  std::vector<double> c12;
  std::vector<double> c6;
  std::vector<md::AtomPair> exclusions;
  md::NonbondedOptions options;
};

/// Reads only the numbers that the chosen terms use.
md::NonbondedOptions read_terms(const io::Npz& file, const ForceArguments& args) {
  const auto number = [&](const char* name) { return file.array(name).scalar<double>(); };
  md::NonbondedOptions options{.cutoff = number("cutoff")};
  if (args.lj != "plain") {
    options.lj =
        args.lj == "namd-switch" ? md::LennardJones::namd_switch : md::LennardJones::openmm_switch;
    options.switch_distance = number("switch_dist");
  }
  if (args.coulomb == "none") {
    options.coulomb = md::Coulomb::none;
    return options;
  }
  options.coulomb_constant = number("coulomb_const");
  if (args.coulomb == "plain") {
    options.coulomb = md::Coulomb::plain;
  } else if (args.coulomb == "rf") {
    options.coulomb = md::Coulomb::reaction_field;
    options.dielectric = number("eps_rf");
  } else {
    options.ewald_alpha = number("ewald_alpha");
  }
  return options;
}

System read_system(const ForceArguments& args) {
  const io::Npz file(args.input);
  System system{};
  const auto xyz = file.array("pos").values<double>({io::any_extent, 3});
  for (std::size_t k = 0; k < xyz.size(); k += 3) {
    system.positions.push_back({xyz[k], xyz[k + 1], xyz[k + 2]});
  }
  const auto m = file.array("box").values<double>({3, 3});
  system.lattice = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}};
  const auto periodic = file.array("periodic").values<int>({3});
  system.periodic = {periodic[0] != 0, periodic[1] != 0, periodic[2] != 0};
  system.charges = file.array("charge").values<double>({std::ssize(system.positions)});
  system.types = file.array("lj_type").values<int>({std::ssize(system.positions)});
  const io::Array c12 = file.array("lj_c12");
  c12.require_shape({io::any_extent, io::any_extent});
  const io::Shape square(2, c12.shape()[0]);
  system.c12 = c12.values<double>(square);
  system.c6 = file.array("lj_c6").values<double>(square);
  if (const io::Array excl = file.array("excl"); excl.size() > 0) {
    const auto atoms = excl.values<int>({io::any_extent, 2});
    for (std::size_t k = 0; k < atoms.size(); k += 2) {
      system.exclusions.push_back({atoms[k], atoms[k + 1]});
    }
  }
  system.options = read_terms(file, args);
  return system;
}

template <class Real>
struct Evaluation {
  std::vector<Real> forces{}; ///< Indexed [atom][xyz].
  md::Totals totals{};
  Index list_bytes = 0;
  std::vector<std::pair<std::string, double>> times{};
};

md::ListOptions list_options(const ExecutionSpace& exec, const System& system,
                             const ForceArguments& args) {
  return {.cutoff = system.options.cutoff,
          .skin = args.skin,
          .exclusions = to_device(exec, "tercet::md_sched::excl", system.exclusions),
          .repeatable = args.repeatable};
}

template <class Real>
Evaluation<Real> evaluate_alone(const System& system, const ForceArguments& args) {
  const ExecutionSpace exec;
  const Index count = std::ssize(system.positions);
  const auto positions = io::to_positions(exec, system.positions);
  const md::Nonbonded terms(exec, {system.charges, system.types, system.c12, system.c6},
                            system.options);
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
Evaluation<Real> evaluate_split(const System& system, const ForceArguments& args) {
  const ExecutionSpace exec;
  const md::ForceField field{system.charges, system.types, system.c12, system.c6};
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
    result.times.emplace_back("list_seconds", best_seconds(
                                                  [&] {
                                                    list = {exec, partition, positions, options};
                                                  },
                                                  2));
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
std::vector<Real> evaluate(const System& system, const ForceArguments& args, Report& report) {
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
  report.set("virial", virial);
  report.set("list_bytes", result.list_bytes);
  for (const auto& [key, seconds] : result.times) {
    report.set(key, Seconds{seconds});
  }
  return result.forces;
}

template <class Real>
void run_forces(const ForceArguments& args, Report& report) {
  const System system = read_system(args);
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
  return {.name = "forces",
          .summary = "Lennard-Jones and Coulomb forces, energies and virial of a system",
          .example = "tercet md forces system.npz --lj namd-switch -o forces.npy",
          .options = {{.name = "SYSTEM",
                       .help = "An .npz with pos, box, periodic, charge, lj_type, lj_c12, lj_c6, "
                               "excl, cutoff, coulomb_const and the terms' parameters",
                       .value = &args->input,
                       .required = true},
                      {.name = "--lj",
                       .help = "The switches read switch_dist",
                       .value = &args->lj,
                       .choices = {"plain", "namd-switch", "openmm-switch"}},
                      {.name = "--coulomb",
                       .help = "Ewald's real space reads ewald_alpha, and reaction field eps_rf",
                       .value = &args->coulomb,
                       .choices = {"ewald", "rf", "plain", "none"}},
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
                (args->precision == "float" ? run_forces<float> : run_forces<double>)(*args,
                                                                                      report);
              },
          .parallel = true};
}

} // namespace tercet::cli
