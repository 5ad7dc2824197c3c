// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/shell/report.hpp"

#include <tercet/md_sched.hpp>

namespace tercet::cli {

/// Lennard-Jones and Ewald terms for timing atoms whose force field is not known.
md_sched::Nonbonded stand_in_terms(const ExecutionSpace& exec, Index atom_count, double cutoff);

/// Means over passes and ranks.
struct PassTimes {
  double seconds = 0;
  double wait_seconds = 0; ///< For other ranks' forces, after a rank's own work.
};

/// Times `pass`, which computes the forces of `list`.
PassTimes time_passes(const md_sched::SplitList& list, const std::function<void()>& pass);

/// One streamed force pass. Times are in seconds from the start of the call.
struct Timeline {
  std::vector<double> ready; ///< When the host learnt of each pid.
  double total = 0;
  double unstreamed = 0; ///< The same pass without streaming.
};

/// The master node's computes, run in both orders.
struct Timelines {
  std::vector<md_sched::Patch> patches; ///< Those that the computes use.
  Index computes = 0;
  Timeline priority;
  Timeline registration;
};

/// Times a force pass in float, and keeps the run of median length.
Timelines measure_timelines(const ExecutionSpace& exec, const md_sched::PatchGrid& grid,
                            const md_sched::Positions& positions,
                            const md_sched::PatchOptions& options, const md_sched::Machine& machine,
                            const std::vector<int>& home_pe);

/// Adds the node's share and a row for each order.
void report_timelines(const Timelines& timelines, Report& report);

/// An SVG of when the patches finish.
std::string plot_timelines(const Timelines& timelines, const std::string& name);

} // namespace tercet::cli
