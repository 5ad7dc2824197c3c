// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "common/growing_array.hpp"

#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/exchange.hpp>
#include <tercet/core/detail/workspace_lock.hpp>
#include <tercet/md_sched/binning.hpp>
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

/// What the Views of a SplitState lie in, from one build to the next.
struct SplitMemory {
  GrowingArray<int> binned;
  GrowingArray<Index> first;
  std::optional<BinningPlan> binning;
  Index binning_capacity = 0;
  GrowingArray<int> lent_atoms;
  GrowingArray<int> first_place;
  GrowingArray<int> places;
  GrowingArray<double> positions;
  GrowingArray<double> forces;
  GrowingArray<double> returned;
};

/// A rank's atoms are its own and then its ghosts, which are other ranks', by rank and then patch.
struct SplitState {
  Ranks ranks;
  // What a rebuild starts from. `options` has no exclusions; those here are sorted, with i < j.
  std::vector<int> home_rank{};
  ListOptions options{};
  std::vector<AtomPair> exclusions{};
  std::vector<Compute> computes{}; // this rank's
  bool built = false;

  std::vector<int> atoms{};
  std::vector<int> pids{}; // of those atoms, at the build
  Index own_count = 0;
  bool has_rank_without_atoms = false;
  std::vector<Loan> lent{};                  // `first` counts in `lent_atoms`
  std::vector<std::vector<Loan>> borrowed{}; // [pid]; `first` counts in the ghosts
  View<int*> lent_atoms{};                   // own atoms, by rank and then patch
  /// The places in `lent_atoms` of own atom i are places(k), for k from first_place(i) on.
  View<int*> first_place{};
  View<int*> places{};
  std::vector<BufferPart> outgoing{}; // the messages of the positions
  std::vector<BufferPart> incoming{};
  Exchange position_exchange{};
  View<double* [3]> positions {};
  std::shared_ptr<PairList> list{};
  ListSize size{};
  // Float uses the first half of each.
  View<double*> forces{};
  std::shared_ptr<PinnedView<double>> ghost_forces{};    // [ghost][xyz]
  std::shared_ptr<PinnedView<double>> returned_forces{}; // [lent atom][xyz]
  View<double*> returned_on_device{};
  // For the atoms' energies and virials, from the first pass that asks for them after a build.
  std::optional<Exchange> sum_exchange{};
  GrowingArray<double> atom_sums{}; // [7][atom]
  SplitMemory memory{};
  double wait_seconds = 0;
  std::shared_ptr<WorkspaceMutex> mutex = std::make_shared<WorkspaceMutex>();
};

/// Collective. Finds which ranks need which of the own atoms, and makes the buffers for them. Adds
/// the ghosts to `atoms`, and fills in `pids` and `positions`.
void find_routes(const ExecutionSpace& exec, const PatchGrid& grid, const AnyPositions& own,
                 SplitState& state);

/// Fills in `positions`, for own atoms and ghosts.
void spread_positions(const ExecutionSpace& exec, const SplitState& state, const AnyPositions& own);

} // namespace tercet::md_sched::detail
