// SPDX-License-Identifier: BSD-3-Clause

#include "cli/md/timeline.hpp"

#include "cli/bench/machine.hpp"
#include "cli/plot/chart.hpp"
#include "cli/shell/print.hpp"

#include <tercet/core/views.hpp>
#include <tercet/md_sched/placement.hpp>

#include <algorithm>

namespace tercet::cli {
namespace {

namespace md = md_sched;

Timeline time_pass(const ExecutionSpace& exec, const md::PatchGrid& grid,
                   const md::Positions& positions, const md::ListOptions& options) {
  const auto atom_count = static_cast<Index>(positions.extent(0));
  md::PairList list(exec, grid, atom_count, options);
  build_list(exec, list, positions);
  const md::Nonbonded terms = stand_in_terms(exec, atom_count, options.cutoff);
  const auto forces = allocate<float* [3]>(exec, "tercet::md_sched::forces", atom_count);
  const double unstreamed =
      best_seconds([&] { compute_forces(exec, list, positions, terms, forces); }, 3);

  constexpr int runs = 5;
  std::vector<Timeline> timelines(runs, {std::vector<double>(grid.patch_count()), 0, unstreamed});
  for (Timeline& timeline : timelines) {
    const Kokkos::Timer timer;
    compute_forces(exec, list, positions, terms, forces,
                   {.on_ready = [&](int pid, auto) { timeline.ready[pid] = timer.seconds(); }});
    timeline.total = timer.seconds();
  }
  std::ranges::sort(timelines, {}, &Timeline::total);
  return timelines[runs / 2];
}

/// The pairs of different atoms that lie on top of each other, as a structure file's may.
View<md::AtomPair*> overlaps(const ExecutionSpace& exec, const md::PatchGrid& grid,
                             const md::Positions& positions, double cutoff) {
  constexpr double close = 0.05; // Å
  md::PairList list(exec, grid, static_cast<Index>(positions.extent(0)),
                    {.cutoff = std::min(close, cutoff)});
  build_list(exec, list, positions);
  auto pairs = to_host(exec, export_pairs(exec, list, positions).atoms);
  std::erase_if(pairs, [](const md::AtomPair& pair) { return pair.i == pair.j; });
  return to_device(exec, "tercet::md_sched::overlaps", pairs);
}

bool off_host(const md::Patch& patch) {
  return !patch.same_host;
}

bool off_node(const md::Patch& patch) {
  return !patch.same_node;
}

std::vector<double> times_of(const Timelines& timelines, const Timeline& timeline,
                             const std::function<bool(const md::Patch&)>& wanted) {
  std::vector<double> times;
  for (const md::Patch& patch : timelines.patches) {
    if (wanted(patch)) {
      times.push_back(timeline.ready[patch.pid]);
    }
  }
  return times;
}

/// The percentage of the events that have happened, over their time in `units` a second.
std::vector<std::array<double, 2>> staircase(std::vector<double> seconds, double units) {
  std::ranges::sort(seconds);
  std::vector<std::array<double, 2>> points;
  const double rise = 100 / static_cast<double>(seconds.size());
  for (std::size_t k = 0; k < 2 * seconds.size(); ++k) {
    const std::size_t done = (k + 1) / 2;
    points.push_back({seconds[k / 2] * units, rise * static_cast<double>(done)});
  }
  return points;
}

} // namespace

md::Nonbonded stand_in_terms(const ExecutionSpace& exec, Index atom_count, double cutoff) {
  // Two types with the charges of water's atoms. The coefficients do not affect the time, and small
  // ones keep the forces between randomly placed atoms finite.
  std::vector<double> charges(atom_count);
  std::vector<int> types(atom_count);
  for (Index atom = 0; atom < atom_count; ++atom) {
    types[atom] = atom % 3 == 0 ? 0 : 1;
    charges[atom] = atom % 3 == 0 ? -0.8 : 0.4;
  }
  const double c12[] = {6e-20, 0, 0, 0};
  const double c6[] = {6e-4, 0, 0, 0};
  return {exec, {charges, types, c12, c6}, {.cutoff = cutoff, .ewald_alpha = 3.12 / cutoff}};
}

PassTimes time_passes(const md_sched::SplitList& list, const std::function<void()>& pass) {
  constexpr int passes = 9;
  pass();
  PassTimes mean;
  for (int k = 0; k < passes; ++k) {
    mean.seconds += seconds_of(pass) / passes;
    mean.wait_seconds += ranks().sum(list.wait_seconds()) / ranks().size() / passes;
  }
  return mean;
}

Timelines measure_timelines(const ExecutionSpace& exec, const md::PatchGrid& grid,
                            const md::Positions& positions, const md::PatchOptions& options,
                            const md::Machine& machine, const std::vector<int>& home_pe) {
  const auto patches =
      make_patches(exec, grid, machine, to_device(exec, "tercet::md_sched::home_pe", home_pe));
  const auto computes = computes_of_node(exec, grid, machine, home_pe);
  std::vector<bool> used(grid.patch_count());
  for (const md::Compute& compute : to_host(exec, computes)) {
    used[compute.patch0] = used[compute.patch1] = true;
  }
  md::ListOptions list{.cutoff = options.cutoff,
                       .skin = options.skin,
                       .exclusions = overlaps(exec, grid, positions, options.cutoff),
                       .computes = computes,
                       .streaming = true};
  Timelines result{to_host(exec, patches), static_cast<Index>(computes.size()), {}, {}};
  std::erase_if(result.patches, [&](const md::Patch& patch) { return !used[patch.pid]; });
  result.registration = time_pass(exec, grid, positions, list);
  list.urgency = md::urgency_keys(exec, patches);
  result.priority = time_pass(exec, grid, positions, list);
  return result;
}

void report_timelines(const Timelines& timelines, Report& report) {
  report.set("node_computes", timelines.computes);
  report.set("node_patches", timelines.patches.size());
  report.set("off_host_patches", std::ranges::count_if(timelines.patches, off_host));
  report.set("off_node_patches", std::ranges::count_if(timelines.patches, off_node));
  Table table{{"order", "seconds", "unstreamed_seconds", "off_host_ready", "off_node_ready"}};
  const auto add_row = [&](const char* name, const Timeline& timeline) {
    const auto share = [&](bool (*wanted)(const md::Patch&)) {
      const auto times = times_of(timelines, timeline, wanted);
      return times.empty() ? Value() : Value(std::ranges::max(times) / timeline.total);
    };
    table.rows.push_back({name, Seconds{timeline.total}, Seconds{timeline.unstreamed},
                          share(off_host), share(off_node)});
  };
  add_row("priority", timelines.priority);
  add_row("registration", timelines.registration);
  report.set_table("orders", std::move(table));
}

std::string plot_timelines(const Timelines& timelines, const std::string& name) {
  const bool has_hosts = std::ranges::any_of(timelines.patches, off_host);
  const auto remote = has_hosts ? off_host : off_node;
  const std::string unit = has_hosts ? "host" : "node";
  const bool brief = timelines.priority.total < 2e-3;
  Chart chart{printable(name) + ": one node's " + std::to_string(timelines.computes) + " computes",
              brief ? "Time, µs" : "Time, ms", "Patches whose forces are complete, %"};
  for (const bool is_remote : {true, false}) {
    const auto wanted = [&](const md::Patch& patch) { return remote(patch) == is_remote; };
    const auto steps = [&](const Timeline& timeline) {
      return staircase(times_of(timelines, timeline, wanted), brief ? 1e6 : 1e3);
    };
    const std::string where = is_remote ? "Other " + unit + "s" : "This " + unit;
    const int colour = is_remote ? 0 : 1;
    chart.curves.push_back({where + ", priority order", steps(timelines.priority), colour});
    chart.curves.push_back({where + ", registration order", steps(timelines.registration), colour,
                            Curve::Style::dashed});
  }
  return format_svg({chart});
}

} // namespace tercet::cli
