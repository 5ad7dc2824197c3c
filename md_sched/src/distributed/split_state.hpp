#pragma once

#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/exchange.hpp>
#include <tercet/core/detail/workspace_lock.hpp>
#include <tercet/md_sched/split_list.hpp>

namespace tercet::md_sched::detail {

using namespace tercet::detail;

/// The atoms of one patch that one rank lends to another. Their forces return as one message.
struct Loan {
  int peer;
  int tag; // from 1, counted between the two ranks; the positions have 0
  int first;
  int count;
};

/// A rank's atoms are its own and then its ghosts, which are other ranks', by rank and then patch.
struct SplitState {
  Ranks ranks;
  std::vector<int> atoms{};
  Index own_count = 0;
  std::vector<Loan> lent{};                  // `first` counts in `lent_atoms`
  std::vector<std::vector<Loan>> borrowed{}; // [pid]; `first` counts in the ghosts
  View<int*> lent_atoms{};                   // own atoms, by rank and then patch
  /// The places in `lent_atoms` of own atom i are places(k), for k from first_place(i) on.
  View<int*> first_place{};
  View<int*> places{};
  Exchange position_exchange{};
  View<double* [3]> positions {};
  std::shared_ptr<PairList> list{};
  ListSize size{};
  // Float uses the first half of each.
  View<double*> forces{};
  std::shared_ptr<PinnedView<double>> ghost_forces{};    // [ghost][xyz]
  std::shared_ptr<PinnedView<double>> returned_forces{}; // [lent atom][xyz]
  View<double*> returned_on_device{};
  double wait_seconds = 0;
  std::shared_ptr<WorkspaceMutex> mutex = std::make_shared<WorkspaceMutex>();
};

/// Fills in `positions`, for own atoms and ghosts.
void spread_positions(const ExecutionSpace& exec, const SplitState& state, const AnyPositions& own);

} // namespace tercet::md_sched::detail
