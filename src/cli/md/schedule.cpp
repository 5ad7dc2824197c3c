// SPDX-License-Identifier: BSD-3-Clause

#include "cli/bench/md_pipeline.hpp"
#include "cli/md/commands.hpp"
#include "cli/md/timeline.hpp"
#include <tercet/io/file.hpp>

#include <tercet/md_sched/pair_list.hpp>
#include <tercet/md_sched/placement.hpp>

#include <algorithm>
#include <filesystem>

namespace tercet::cli {
namespace {

namespace md = md_sched;

struct ScheduleArguments {
  std::string input;
  std::string format;
  std::string two_away;
  std::string plot;
  md::PatchOptions patches;
  md::Machine machine;
  std::optional<int> master_pe;
};

/// Computes reach upwards, so it is a host's last node that meets the next host.
md::Machine machine_of(const ScheduleArguments& args) {
  md::Machine machine = args.machine;
  const Index last_node = (Index{machine.nodes_per_host} - 1) * machine.pes_per_node;
  machine.master_pe = args.master_pe.value_or(static_cast<int>(last_node));
  return machine;
}

/// Returns the plot, if one is asked for.
std::string schedule(const io::Structure& structure, const ScheduleArguments& args,
                     const md::PatchOptions& options, Report& report) {
  const ExecutionSpace exec;
  const auto positions = io::to_positions(exec, structure.positions);
  const md::PatchGrid grid = make_patch_grid(exec, box_of(structure), positions, options);
  const Index atom_count = std::ssize(structure.positions);
  const Index pairs = [&] {
    md::PairList list(exec, grid, atom_count, {.cutoff = options.cutoff});
    build_list(exec, list, positions);
    return count_pairs(exec, list, positions);
  }();
  MdPipeline pipeline(exec, grid, atom_count, {});
  const double seconds = seconds_of([&] { pipeline.run(exec, positions); });

  const std::vector<Index> loads = count_atoms(exec, grid, positions);
  std::vector<std::int64_t> counts;
  std::string periodic;
  for (int d = 0; d < 3; ++d) {
    counts.push_back(grid.axis(d).count);
    periodic.append(grid.box().periodic(d) ? 1 : 0, "abc"[d]);
  }
  report.set("atoms", structure.positions.size());
  report.set("patches", grid.patch_count());
  report.set("computes", grid.compute_count());
  report.set("pairs", pairs);
  report.set("patch_grid", counts);
  report.set("periodic_axes", periodic.empty() ? "none" : periodic);
  report.set("max_atoms_per_patch", std::ranges::max(loads));
  report.set("seconds", Seconds{seconds});

  const md::Machine machine = machine_of(args);
  if (machine.hosts == 1 && machine.nodes_per_host == 1 && machine.pes_per_node == 1 &&
      machine.master_pe == 0 && args.plot.empty()) {
    return {};
  }
  const Timelines timelines = measure_timelines(exec, grid, positions, options, machine,
                                                place_patches(grid, machine, loads));
  report_timelines(timelines, report);
  return args.plot.empty()
             ? ""
             : plot_timelines(timelines, std::filesystem::path(args.input).filename());
}

void run_schedule(const ScheduleArguments& args, Report& report) {
  md::PatchOptions options = args.patches;
  for (int d = 0; d < 3; ++d) {
    options.two_away[d] = args.two_away.find("abc"[d]) != std::string::npos;
  }
  progress("Reading " + args.input);
  const io::Structure structure = io::read_structure(args.input, args.format);
  const std::string plot =
      about(args.input, [&] { return schedule(structure, args, options, report); });
  if (!args.plot.empty()) {
    io::write_file(args.plot, {plot});
    report.set("plot", args.plot);
  }
}

} // namespace

Command md_schedule_command() {
  const auto args = std::make_shared<ScheduleArguments>();
  return {.name = "schedule",
          .summary = "Cut a structure into patches, order their computes and count its pairs",
          .example = "tercet md schedule protein.pdb.gz --cutoff 12",
          .options = {{.name = "STRUCTURE",
                       .help = "A PDB, GRO or (extended) XYZ file, gzipped or not",
                       .value = &args->input,
                       .required = true},
                      {.name = "--format",
                       .help = "Of the structure, where its name does not tell",
                       .value = &args->format,
                       .choices = {"pdb", "gro", "xyz"}},
                      {.name = "--cutoff",
                       .help = "The range of the interaction, in Å",
                       .value = &args->patches.cutoff,
                       .required = true},
                      {.name = "--skin",
                       .help = "The pair list's range beyond the cutoff, in Å",
                       .value = &args->patches.skin},
                      {.name = "--padding",
                       .help = "Patches are cutoff + skin + padding wide, in Å",
                       .value = &args->patches.padding},
                      {.name = "--two-away",
                       .help = "The axes along which patches are halved",
                       .value = &args->two_away,
                       .choices = {"a", "b", "c", "ab", "ac", "bc", "abc"}},
                      {.name = "--hosts",
                       .help = "Place the patches on this many machines, and time one node",
                       .value = &args->machine.hosts},
                      {.name = "--nodes",
                       .help = "Processes on each host",
                       .value = &args->machine.nodes_per_host},
                      {.name = "--pes",
                       .help = "Worker threads in each node",
                       .value = &args->machine.pes_per_node},
                      {.name = "--master",
                       .help = "A PE of the node to time; by default, of the first host's last",
                       .value = &args->master_pe},
                      {.name = "--plot",
                       .help = "An SVG of when the patches finish, with and without the order",
                       .value = &args->plot}},
          .inputs = {&args->input},
          .outputs = {{&args->plot, {".svg"}}},
          .run = [args](Report& report) { run_schedule(*args, report); }};
}

} // namespace tercet::cli
