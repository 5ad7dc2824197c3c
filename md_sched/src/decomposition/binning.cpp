// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/md_sched/binning.hpp>

#include "common/read_position.hpp"
#include "common/text.hpp"
#include "decomposition/binner.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <bit>

namespace tercet::md_sched {

namespace {

struct LocateAtoms {
  PatchGrid grid;
  AnyPositions positions;
  View<std::uint32_t*> pids;
  View<int*> atoms;
  detail::FirstFault fault;

  KOKKOS_FUNCTION void operator()(Index atom) const {
    const Vector position{positions(atom, 0), positions(atom, 1), positions(atom, 2)};
    const bool valid = detail::in_range(position);
    if (!valid) {
      fault.report(atom);
    }
    pids(atom) = valid ? grid.locate(position).pid : 0;
    atoms(atom) = static_cast<int>(atom);
  }
};

/// Runs over the longer of the two outputs.
struct WriteBins {
  View<const std::uint32_t*> sorted_pids;
  View<const int*> sorted_atoms;
  AnyView<int*> atoms;
  AnyView<Index*> first;
  detail::FirstFault fault;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (fault.found()) {
      return;
    }
    const auto count = static_cast<Index>(atoms.size());
    if (i < count) {
      atoms(i) = sorted_atoms(i);
    }
    if (i < static_cast<Index>(first.size())) {
      first(i) = detail::lower_bound(sorted_pids.data(), count, static_cast<std::uint32_t>(i));
    }
  }
};

} // namespace

detail::BinningState::BinningState(const ExecutionSpace& exec, Index atom_capacity)
    : sorter(exec, "tercet::md_sched::binning::sort", atom_capacity),
      fault(exec, "tercet::md_sched::binning::fault") {}

void detail::BinningState::start(const ExecutionSpace& exec, const PatchGrid& grid,
                                 const AnyPositions& positions, const AnyView<int*>& atoms,
                                 const AnyView<Index*>& first) {
  const auto count = static_cast<Index>(positions.extent(0));
  Kokkos::parallel_for("tercet::md_sched::binning::locate", detail::RangePolicy<>(exec, 0, count),
                       LocateAtoms{grid, positions, sorter.keys(), sorter.values(), fault});
  const auto last_pid = static_cast<std::uint32_t>(grid.patch_count() - 1);
  sorter.sort(exec, count, static_cast<int>(std::bit_width(last_pid)));
  Kokkos::parallel_for("tercet::md_sched::binning::write",
                       detail::RangePolicy<>(exec, 0, std::max(count, grid.patch_count() + 1)),
                       WriteBins{sorter.keys(), sorter.values(), atoms, first, fault});
}

void detail::BinningState::finish(const ExecutionSpace& exec, const AnyPositions& positions) const {
  if (const auto atom = fault.take(exec)) {
    fail("positions: expected finite coordinates within ", max_length, " Å, got ",
         to_text(read_position(exec, positions, *atom)), " for atom ", *atom);
  }
}

BinningPlan::BinningPlan(const ExecutionSpace& exec, Index atom_capacity) {
  require(atom_capacity >= 0, "atom_capacity: expected 0 or more, got ", atom_capacity);
  state_ = std::make_shared<detail::BinningState>(exec, atom_capacity);
}

void bin_atoms(const ExecutionSpace& exec, const BinningPlan& plan, const PatchGrid& grid,
               const AnyPositions& positions, const AnyView<int*>& atoms,
               const AnyView<Index*>& first) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::bin_atoms");
  detail::BinningState& state = detail::state_of(plan);
  const detail::WorkspaceLock lock(exec, *state.mutex);
  const auto& sorter = state.sorter;
  const auto count = static_cast<Index>(positions.extent(0));
  require(count <= sorter.capacity(), "positions: expected at most the plan's ", sorter.capacity(),
          " atoms, got ", count);
  detail::require_size("atoms", atoms, count);
  detail::require_size("first", first, grid.patch_count() + 1);
  detail::require_disjoint("atoms", atoms, "positions", positions);
  detail::require_disjoint("first", first, "positions", positions);
  detail::require_disjoint("first", first, "atoms", atoms);

  state.start(exec, grid, positions, atoms, first);
  state.finish(exec, positions);
  lock.release();
}

std::vector<Index> count_atoms(const ExecutionSpace& exec, const PatchGrid& grid,
                               const AnyPositions& positions) {
  const auto atoms = allocate<int*>(exec, "tercet::md_sched::binning::atoms", positions.extent(0));
  const auto starts =
      allocate<Index*>(exec, "tercet::md_sched::binning::first", grid.patch_count() + 1);
  bin_atoms(exec, BinningPlan(exec, positions.extent(0)), grid, positions, atoms, starts);
  const std::vector<Index> first = to_host(exec, starts);
  std::vector<Index> counts(grid.patch_count());
  std::transform(first.begin() + 1, first.end(), first.begin(), counts.begin(), std::minus());
  return counts;
}

} // namespace tercet::md_sched
