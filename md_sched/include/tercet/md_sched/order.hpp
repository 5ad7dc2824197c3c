// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/compute.hpp>
#include <tercet/md_sched/patch.hpp>

#include <memory>

namespace tercet::md_sched {

/// What computes are sorted by. Ties keep the order in which the computes were given.
enum class SortBy {
  reverse_priority, ///< As ReversePriorityComparison: NAMD with streaming.
  distance          ///< As DistanceComparison: NAMD without streaming.
};

/// Which order a plan makes. The current and legacy variants differ only in the patches' ranks.
struct OrderOptions {
  SortBy sort_by = SortBy::reverse_priority; ///< The comparison.
  /// The legacy split: remote computes, then local ones (whose `patch0` is local), each group
  /// sorted on its own.
  bool split = false;
};

/// What an ordering call found.
struct OrderSummary {
  Index remote_count = 0; ///< The length of the remote group of a split order; otherwise 0.
};

namespace detail {
struct OrderState;
} // namespace detail

/// The urgency of a set of patches, and the workspace to order their computes. types.hpp has the
/// rules of all plans.
class OrderPlan {
public:
  /// Ranks the patches, and fences `exec`.
  /// @param patches Any subset of the system's, in any order. The View is not kept.
  /// @param compute_capacity The most computes that a call may order.
  /// @throws Error if the order is undefined: a pid is negative or repeated, a rank is out of
  ///   range, or two patches on the node are equally urgent.
  OrderPlan(const ExecutionSpace& exec, const AnyView<const Patch*>& patches,
            Index compute_capacity, const OrderOptions& options = {});

private:
  friend detail::Access;
  std::shared_ptr<detail::OrderState> state_;
};

/// Sorts computes as NAMD does, which is with the most urgent LAST. Allocates nothing, and fences
/// `exec`.
/// @param lattice The cell in whose vectors the computes' offsets count.
/// @param computes Their patches index those of the plan.
/// @param order Receives the index of each compute, in sorted order.
/// @throws Error for a wrong size, or one that names the compute whose patch is out of range or
///   whose distance is NaN.
OrderSummary sorted_order(const ExecutionSpace& exec, const OrderPlan& plan, const Lattice& lattice,
                          const AnyView<const Compute*>& computes, const AnyView<int*>& order);

/// As sorted_order, but reversed, so that the most urgent compute is FIRST: the order to run them
/// in. Each group of a split order is reversed on its own, so remote still precedes local.
OrderSummary launch_order(const ExecutionSpace& exec, const OrderPlan& plan, const Lattice& lattice,
                          const AnyView<const Compute*>& computes, const AnyView<int*>& order);

} // namespace tercet::md_sched
