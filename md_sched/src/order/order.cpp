// SPDX-License-Identifier: BSD-3-Clause

// Two stable radix sorts make the order: by the bits of the squared distance, then by group and
// lead. The plan has replaced each patch's 64-bit urgency by its place among the patches, so the
// second sort takes log2(patches) + 1 bits at most.

#include <tercet/md_sched/order.hpp>

#include "common/first_fault.hpp"
#include "order/patch_checks.hpp"

#include "common/text.hpp"
#include <tercet/core/detail/workspace_lock.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <bit>
#include <cmath>

namespace tercet::md_sched {
namespace detail {

/// A patch's share of the second sort's key.
struct PatchKey {
  std::uint32_t place; // 0 for the least urgent patch
  std::uint32_t group; // a bit above all places, set for the local group of a split order
};

struct OrderState {
  OrderOptions options;
  int place_bits;
  RadixSorter<std::uint64_t> sorter;
  View<PatchKey*> patch_keys;
  View<std::uint32_t*> lead_keys;
  View<Index*> remote_count;
  FirstFault fault;
  std::shared_ptr<WorkspaceMutex> mutex = std::make_shared<WorkspaceMutex>();
};

} // namespace detail

namespace {

using detail::infinity_bits;
using detail::RangePolicy;
/// Doubles from +0 to infinity order as their lowest 63 bits do, and every NaN is above them.
constexpr int distance_bits = 63;

enum class Direction { sorted, launch };

struct WriteUrgencies {
  AnyView<const Patch*> patches;
  View<std::uint64_t*> keys;
  View<int*> indices;

  KOKKOS_FUNCTION void operator()(Index i) const {
    keys(i) = ~urgency_key(patches(i));
    indices(i) = static_cast<int>(i);
  }
};

struct WritePatchKeys {
  AnyView<const Patch*> patches;
  View<const std::uint64_t*> sorted_keys;
  View<const int*> indices;
  bool by_priority;
  std::uint32_t local_group;
  View<detail::PatchKey*> patch_keys;
  detail::FirstFault fault;

  KOKKOS_FUNCTION void operator()(Index place) const {
    if (by_priority && place > 0 && sorted_keys(place) == sorted_keys(place - 1)) {
      fault.report(place);
    }
    const int patch = indices(place);
    patch_keys(patch) = {by_priority ? static_cast<std::uint32_t>(place) : 0,
                         patches(patch).is_local ? local_group : 0};
  }
};

struct WriteComputeKeys {
  Lattice lattice;
  AnyView<const Compute*> computes;
  View<const detail::PatchKey*> patch_keys;
  bool descending;
  View<std::uint64_t*> distance_keys;
  View<int*> indices;
  View<std::uint32_t*> lead_keys;
  detail::FirstFault fault;

  [[nodiscard]] KOKKOS_FUNCTION bool is_patch(int index) const {
    return index >= 0 && index < patch_keys.extent_int(0);
  }

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Compute& compute = computes(i);
    const auto bits = Kokkos::bit_cast<std::uint64_t>(distance_squared(lattice, compute));
    distance_keys(i) = descending ? ~bits : bits;
    indices(i) = static_cast<int>(i);
    if (bits > infinity_bits || !is_patch(compute.patch0) || !is_patch(compute.patch1)) {
      fault.report(i);
      lead_keys(i) = 0;
      return;
    }
    const detail::PatchKey key0 = patch_keys(compute.patch0);
    lead_keys(i) = key0.group | Kokkos::max(key0.place, patch_keys(compute.patch1).place);
  }
};

struct GatherLeadKeys {
  View<const std::uint32_t*> lead_keys;
  View<const int*> indices;
  View<std::uint64_t*> keys;

  KOKKOS_FUNCTION void operator()(Index i) const { keys(i) = lead_keys(indices(i)); }
};

struct WriteOrder {
  View<const std::uint64_t*> sorted_keys;
  View<const int*> indices;
  std::uint64_t local_group;
  Direction direction;
  AnyView<int*> order;
  View<Index*> remote_count;
  detail::FirstFault fault;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (fault.found()) {
      return;
    }
    const auto count = static_cast<Index>(order.size());
    Index remote = 0;
    if (local_group != 0 && (i == 0 || direction == Direction::launch)) {
      remote = detail::lower_bound(sorted_keys.data(), count, local_group);
    }
    if (i == 0) {
      remote_count(0) = remote;
    }
    const Index mirrored = remote - 1 - i + (i < remote ? 0 : count);
    order(i) = indices(direction == Direction::launch ? mirrored : i);
  }
};

std::uint32_t local_group(const detail::OrderState& state) {
  return state.options.split ? 1U << state.place_bits : 0U;
}

void place_patches(const ExecutionSpace& exec, detail::OrderState& state,
                   const AnyView<const Patch*>& patches) {
  const auto count = static_cast<Index>(patches.size());
  const bool by_priority = state.options.sort_by == SortBy::reverse_priority;
  auto& sorter = state.sorter;
  if (by_priority) {
    detail::check_patches(exec, patches, true, sorter);
  }
  Kokkos::parallel_for("tercet::md_sched::order::urgencies", RangePolicy<>(exec, 0, count),
                       WriteUrgencies{patches, sorter.keys(), sorter.values()});
  if (by_priority) {
    sorter.sort(exec, count);
  }
  Kokkos::parallel_for("tercet::md_sched::order::patch_keys", RangePolicy<>(exec, 0, count),
                       WritePatchKeys{patches, sorter.keys(), sorter.values(), by_priority,
                                      local_group(state), state.patch_keys, state.fault});
  if (const auto place = state.fault.take(exec)) {
    const int first = detail::read_element(exec, sorter.values(), *place - 1);
    const int second = detail::read_element(exec, sorter.values(), *place);
    const Patch patch = detail::read_element(exec, patches, first);
    fail("patches ", first, " and ", second,
         ": expected patches on the node to differ in rank or pe_rank, got rank ", patch.rank,
         " and pe_rank ", patch.pe_rank, " for both, which leaves the order undefined");
  }
}

[[noreturn]] void refuse(const Compute& compute, Index index, int patch_count) {
  for (const int patch : {compute.patch0, compute.patch1}) {
    require(patch >= 0 && patch < patch_count, "compute ", index, ": expected one of the ",
            patch_count, " patches, got index ", patch);
  }
  fail("compute ", index, ": expected an offset with a distance, got ",
       detail::to_text(compute.offset), ", whose distance is NaN");
}

OrderSummary write_order(const ExecutionSpace& exec, const OrderPlan& plan, const Lattice& lattice,
                         const AnyView<const Compute*>& computes, const AnyView<int*>& order,
                         Direction direction) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::order");
  detail::OrderState& state = detail::state_of(plan);
  const detail::WorkspaceLock lock(exec, *state.mutex);
  const auto count = static_cast<Index>(computes.size());
  require(count <= state.lead_keys.extent_int(0), "computes: expected at most the plan's ",
          state.lead_keys.size(), ", got ", count);
  detail::require_size("order", order, count);
  detail::require_disjoint("order", order, "computes", computes);
  if (!detail::in_range(lattice.a) || !detail::in_range(lattice.b) ||
      !detail::in_range(lattice.c)) {
    fail("lattice: expected finite components within ", max_length, " Å, got ",
         detail::to_text(lattice));
  }

  auto& sorter = state.sorter;
  const RangePolicy<> each_compute(exec, 0, count);
  const bool by_priority = state.options.sort_by == SortBy::reverse_priority;
  Kokkos::parallel_for("tercet::md_sched::order::keys", each_compute,
                       WriteComputeKeys{lattice, computes, state.patch_keys, by_priority,
                                        sorter.keys(), sorter.values(), state.lead_keys,
                                        state.fault});
  sorter.sort(exec, count, distance_bits);
  if (const int bits = state.place_bits + (state.options.split ? 1 : 0); bits > 0) {
    Kokkos::parallel_for("tercet::md_sched::order::lead_keys", each_compute,
                         GatherLeadKeys{state.lead_keys, sorter.values(), sorter.keys()});
    sorter.sort(exec, count, bits);
  }
  Kokkos::parallel_for("tercet::md_sched::order::write", each_compute,
                       WriteOrder{sorter.keys(), sorter.values(), local_group(state), direction,
                                  order, state.remote_count, state.fault});

  if (const auto index = state.fault.take(exec)) {
    refuse(detail::read_element(exec, computes, *index), *index, state.patch_keys.extent_int(0));
  }
  lock.release();
  const bool has_groups = state.options.split && count > 0;
  return {has_groups ? detail::read_element(exec, state.remote_count, 0) : 0};
}

} // namespace

OrderPlan::OrderPlan(const ExecutionSpace& exec, const AnyView<const Patch*>& patches,
                     Index compute_capacity, const OrderOptions& options) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::OrderPlan");
  detail::require_enumerator("sort_by", options.sort_by, SortBy::distance,
                             "reverse_priority or distance");
  require(compute_capacity >= 0, "compute_capacity: expected 0 or more, got ", compute_capacity);
  const auto count = static_cast<Index>(patches.size());
  const bool needs_places = options.sort_by == SortBy::reverse_priority && count > 0;
  state_ = std::make_shared<detail::OrderState>(detail::OrderState{
      options,
      needs_places ? static_cast<int>(std::bit_width(static_cast<std::size_t>(count - 1))) : 0,
      {exec, "tercet::md_sched::order::sort", std::max(count, compute_capacity)},
      allocate<detail::PatchKey*>(exec, "tercet::md_sched::order::patch_keys", count),
      allocate<std::uint32_t*>(exec, "tercet::md_sched::order::lead_keys", compute_capacity),
      allocate<Index*>(exec, "tercet::md_sched::order::remote_count", 1),
      {exec, "tercet::md_sched::order::fault"}});
  place_patches(exec, *state_, patches);
}

OrderSummary sorted_order(const ExecutionSpace& exec, const OrderPlan& plan, const Lattice& lattice,
                          const AnyView<const Compute*>& computes, const AnyView<int*>& order) {
  return write_order(exec, plan, lattice, computes, order, Direction::sorted);
}

OrderSummary launch_order(const ExecutionSpace& exec, const OrderPlan& plan, const Lattice& lattice,
                          const AnyView<const Compute*>& computes, const AnyView<int*>& order) {
  return write_order(exec, plan, lattice, computes, order, Direction::launch);
}

} // namespace tercet::md_sched
