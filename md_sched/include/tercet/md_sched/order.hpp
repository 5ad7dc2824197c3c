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

/// The urgency of a set of patches, and the workspace to order their computes. It serves one call
/// at a time.
class OrderPlan {
public:
  /// Makes room for up to `compute_capacity` computes. `patches` may be any subset of the system's,
  /// in any order, and is not kept. Waits for `exec`. Throws if the order is undefined: a pid is
  /// negative or repeated, a rank is out of range, or two patches on the node are equally urgent.
  OrderPlan(const ExecutionSpace& exec, const View<const Patch*>& patches, Index compute_capacity,
            const OrderOptions& options = {});
  /// Takes over the other plan's tables.
  OrderPlan(OrderPlan&& other) noexcept;
  /// Takes over the other plan's tables.
  OrderPlan& operator=(OrderPlan&& other) noexcept;
  ~OrderPlan();

private:
  friend OrderSummary sorted_order(const ExecutionSpace& exec, OrderPlan& plan,
                                   const Lattice& lattice, const View<const Compute*>& computes,
                                   const View<int*>& order);
  friend OrderSummary launch_order(const ExecutionSpace& exec, OrderPlan& plan,
                                   const Lattice& lattice, const View<const Compute*>& computes,
                                   const View<int*>& order);

  std::unique_ptr<detail::OrderState> state_;
};

/// Writes the indices of the computes as NAMD sorts them, which is with the most urgent LAST.
/// Allocates nothing, and waits for `exec`. A patch index out of range or a distance that is NaN is
/// an Error that names the compute and leaves `order` untouched.
OrderSummary sorted_order(const ExecutionSpace& exec, OrderPlan& plan, const Lattice& lattice,
                          const View<const Compute*>& computes, const View<int*>& order);

/// As sorted_order, but reversed, so that the most urgent compute is FIRST: the order to run them
/// in. Each group of a split order is reversed on its own, so remote still precedes local.
OrderSummary launch_order(const ExecutionSpace& exec, OrderPlan& plan, const Lattice& lattice,
                          const View<const Compute*>& computes, const View<int*>& order);

} // namespace tercet::md_sched
