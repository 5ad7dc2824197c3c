// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/grid/plan.hpp>

#include "distributed/sharing.hpp"
#include "plan/plan_data.hpp"

#include <tercet/core/views.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <algorithm>

namespace tercet::grid {
namespace detail {
namespace {

Index boxes_size(const Summary& summary) {
  const auto atoms = static_cast<Index>(summary.functions_per_atom.size());
  return std::max(summary.box_size,
                  summary.cartesian_size + summary.tasks * derivative_count + 9 * atoms);
}

Index pair_scratch_size(const ExecutionSpace& exec, const Summary& summary) {
  constexpr Index gpu_slots = 256;
  return largest_pair_scratch(summary.largest_l) *
         std::min<Index>(summary.tasks, Processor::has_warps ? gpu_slots : exec.concurrency());
}

void load_list(const ExecutionSpace& exec, const TaskList& list, PlanData& data) {
  const WorkspaceLock lock(exec, data.mutex);
  HostTables& host = data.host_tables;
  Summary summary = tabulate(exec, list, data);

  // All that can fail comes before the plan changes.
  DeviceMemory memory = data;
  for_each_table(host, memory.tables, [&](const char* name, const auto& values, auto& view) {
    reserve(exec, name, std::ssize(values), view);
  });
  reserve(exec, "gaussians", summary.tasks, memory.tables.gaussians);
  reserve(exec, "listed", summary.listed, memory.tables.listed);
  reserve(exec, "pairs", summary.tasks, memory.tables.pairs);
  reserve(exec, "polynomials", summary.polynomials(max_extra_degree).size(), memory.polynomials);
  reserve(exec, "partials", summary.partial_size, memory.partials);
  reserve(exec, "boxes", boxes_size(summary), memory.boxes);
  reserve(exec, "pair_scratch", pair_scratch_size(exec, summary), memory.pair_scratch);
  if (data.ranks.size() > 1) {
    require_same_on_all_ranks(data.ranks, data.sharing, list);
  }
  data.tasks_of_all_ranks = static_cast<Index>(data.ranks.sum(static_cast<double>(summary.tasks)));

  for_each_table(host, memory.tables, [&](const char*, const auto& values, const auto& view) {
    upload(exec, values, view);
  });
  data.sorter.file(exec, summary.tasks, memory.tables);
  if constexpr (Processor::has_warps) {
    data.tile_lists.file(exec, data.sorter, memory.tables);
  }
  lock.fence(exec, "tercet::grid::plan::upload");
  static_cast<DeviceMemory&>(data) = memory;
  data.summary = std::move(summary);
}

} // namespace

} // namespace detail

Plan::Plan(const ExecutionSpace& exec, const TaskList& list) {
  update(exec, list);
}

Plan::Plan(const ExecutionSpace& exec, const Ranks& ranks, const TaskList& list, Sharing sharing)
    : state_(std::make_shared<detail::PlanData>()) {
  detail::require_enumerator("sharing", sharing, Sharing::own_blocks, "by_cost or own_blocks");
  state_->ranks = ranks;
  state_->sharing = sharing;
  update(exec, list);
}

Plan::Plan(const ExecutionSpace& exec, const System& system, const Resolution& resolution)
    : Plan(exec, find_tasks(system, resolution)) {}

void Plan::update(const ExecutionSpace& exec, const TaskList& list) {
  using namespace detail;
  require(Kokkos::is_initialized(), "plan: Kokkos is not running; call Kokkos::initialize");
  const Kokkos::Profiling::ScopedRegion region("tercet::grid::plan");
  if (!state_) {
    state_ = std::make_shared<PlanData>();
  }
  const Ranks& ranks = state_->ranks;
  if (ranks.size() == 1) {
    return load_list(exec, list, *state_);
  }
  ranks.together([&] {
    if (state_->sharing == Sharing::own_blocks) {
      load_list(exec, list, *state_);
    } else {
      load_list(exec, share_of(list, ranks.rank(), ranks.size()), *state_);
    }
  });
}

const Ranks& Plan::ranks() const {
  return detail::state_of(*this).ranks;
}

Index Plan::matrix_size() const {
  return detail::state_of(*this).summary.matrix_size;
}

Index Plan::grid_size() const {
  return detail::state_of(*this).summary.grid_size;
}

Index Plan::level_offset(int level) const {
  const auto& records = detail::state_of(*this).summary.level_records;
  require(level >= 0 && level < std::ssize(records), "level: expected an index below ",
          records.size(), ", got ", level);
  return records[level].grid_offset;
}

const std::vector<Level>& Plan::levels() const {
  return detail::state_of(*this).summary.levels;
}

const std::vector<Block>& Plan::blocks() const {
  return detail::state_of(*this).summary.blocks;
}

int Plan::atom_count() const {
  return static_cast<int>(detail::state_of(*this).summary.functions_per_atom.size());
}

Index Plan::task_count() const {
  return detail::state_of(*this).tasks_of_all_ranks;
}

Index Plan::bytes() const {
  const detail::PlanData& data = detail::state_of(*this);
  Index bytes =
      data.sorter.bytes() + data.tile_lists.bytes() +
      detail::bytes_of(data.polynomials, data.boxes, data.pair_scratch, data.tables.gaussians,
                       data.tables.listed, data.partials, data.tables.pairs, data.packed_grids,
                       data.packed_matrix, data.packed_density);
  detail::for_each_table(
      data.host_tables, data.tables,
      [&](const char*, const auto&, const auto& view) { bytes += detail::bytes_of(view); });
  return bytes;
}

} // namespace tercet::grid
