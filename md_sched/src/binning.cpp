#include <tercet/md_sched/binning.hpp>

#include "detail/binner.hpp"
#include "detail/text.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <bit>

namespace tercet::md_sched {

namespace {

struct LocateAtoms {
  PatchGrid grid;
  Positions positions;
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
  View<int*> atoms;
  View<Index*> first;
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
                                 const Positions& positions, const View<int*>& atoms,
                                 const View<Index*>& first) {
  const auto count = static_cast<Index>(positions.extent(0));
  Kokkos::parallel_for("tercet::md_sched::binning::locate", detail::RangePolicy<>(exec, 0, count),
                       LocateAtoms{grid, positions, sorter.keys(), sorter.values(), fault});
  const auto last_pid = static_cast<std::uint32_t>(grid.patch_count() - 1);
  sorter.sort(exec, count, static_cast<int>(std::bit_width(last_pid)));
  Kokkos::parallel_for("tercet::md_sched::binning::write",
                       detail::RangePolicy<>(exec, 0, std::max(count, grid.patch_count() + 1)),
                       WriteBins{sorter.keys(), sorter.values(), atoms, first, fault});
}

void detail::BinningState::finish(const ExecutionSpace& exec, const Positions& positions) const {
  if (const auto atom = fault.take(exec)) {
    Vector position{};
    for (int k = 0; k < 3; ++k) {
      position[k] = detail::read_element(exec, Kokkos::subview(positions, Kokkos::ALL, k), *atom);
    }
    detail::fail("positions: expected finite coordinates within ", max_length, " Å, got ",
                 detail::to_text(position), " for atom ", *atom);
  }
}

BinningPlan::BinningPlan(const ExecutionSpace& exec, Index atom_capacity) {
  detail::require(atom_capacity >= 0, "atom_capacity: expected 0 or more, got ", atom_capacity);
  state_ = std::make_unique<detail::BinningState>(exec, atom_capacity);
}

BinningPlan::BinningPlan(BinningPlan&&) noexcept = default;
BinningPlan& BinningPlan::operator=(BinningPlan&&) noexcept = default;
BinningPlan::~BinningPlan() = default;

void bin_atoms(const ExecutionSpace& exec, BinningPlan& plan, const PatchGrid& grid,
               const Positions& positions, const View<int*>& atoms, const View<Index*>& first) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::bin_atoms");
  detail::require(plan.state_ != nullptr, "plan: expected a plan, got one that was moved from");
  const auto& sorter = plan.state_->sorter;
  const auto count = static_cast<Index>(positions.extent(0));
  detail::require(count <= sorter.capacity(), "positions: expected at most the plan's ",
                  sorter.capacity(), " atoms, got ", count);
  detail::require_size("atoms", atoms, count);
  detail::require_size("first", first, grid.patch_count() + 1);
  detail::require_disjoint("atoms", atoms, "positions", positions);
  detail::require_disjoint("first", first, "positions", positions);
  detail::require_disjoint("first", first, "atoms", atoms);

  plan.state_->start(exec, grid, positions, atoms, first);
  plan.state_->finish(exec, positions);
}

} // namespace tercet::md_sched
