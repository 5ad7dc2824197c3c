#include "cli/md.hpp"
#include "cli/md_pipeline.hpp"

#include <algorithm>

namespace tercet::cli {
namespace {

namespace md = md_sched;

struct ScheduleArguments {
  std::string input;
  std::string two_away;
  md::PatchOptions patches;
};

md::Box box_of(const io::Structure& structure) {
  const auto& [a, b, c] = structure.cell;
  return md::Box({{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}},
                 {structure.periodic[0], structure.periodic[1], structure.periodic[2]});
}

void schedule(const io::Structure& structure, const md::PatchOptions& options, Report& report) {
  const ExecutionSpace exec;
  const auto positions = upload_positions(exec, structure.positions);
  const md::PatchGrid grid = make_patch_grid(exec, box_of(structure), positions, options);
  MdPipeline pipeline(exec, grid, std::ssize(structure.positions), {});
  const double seconds = seconds_of([&] { pipeline.run(exec, positions); });

  const auto first = to_host(exec, pipeline.first);
  Index fullest = 0;
  for (Index pid = 0; pid < grid.patch_count(); ++pid) {
    fullest = std::max(fullest, first[pid + 1] - first[pid]);
  }
  std::vector<std::int64_t> counts;
  std::string periodic;
  for (int d = 0; d < 3; ++d) {
    counts.push_back(grid.axis(d).count);
    periodic.append(grid.box().periodic(d) ? 1 : 0, "abc"[d]);
  }
  report.set("atoms", structure.positions.size());
  report.set("patches", grid.patch_count());
  report.set("computes", grid.compute_count());
  report.set("patch_grid", counts);
  report.set("periodic_axes", periodic.empty() ? "none" : periodic);
  report.set("max_atoms_per_patch", fullest);
  report.set("seconds", Seconds{seconds});
}

void run_schedule(const ScheduleArguments& args, Report& report) {
  md::PatchOptions options = args.patches;
  for (int d = 0; d < 3; ++d) {
    options.two_away[d] = args.two_away.find("abc"[d]) != std::string::npos;
  }
  progress("Reading " + args.input);
  const io::Structure structure = io::read_structure(args.input);
  try {
    schedule(structure, options, report);
  } catch (const Error& error) {
    detail::fail(args.input, ": ", error.what());
  }
}

} // namespace

Command md_schedule_command() {
  const auto args = std::make_shared<ScheduleArguments>();
  return {.name = "schedule",
          .summary = "Cut a structure into patches, and order their computes",
          .example = "tercet md schedule protein.pdb.gz --cutoff 12",
          .options = {{.name = "STRUCTURE",
                       .help = "A PDB, GRO or (extended) XYZ file, gzipped or not",
                       .value = &args->input,
                       .required = true},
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
                       .choices = {"a", "b", "c", "ab", "ac", "bc", "abc"}}},
          .run = [args](Report& report) { run_schedule(*args, report); }};
}

} // namespace tercet::cli
