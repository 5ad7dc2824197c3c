// SPDX-License-Identifier: BSD-3-Clause

// Finds which ranks need which atoms.

#include "distributed/split_state.hpp"

#include <algorithm>
#include <numeric>

namespace tercet::md_sched::detail {
namespace {

struct PatchCount {
  int pid;
  int count;
};

std::vector<int> patches_of(const std::vector<Compute>& computes) {
  std::vector<int> pids;
  for (const Compute& compute : computes) {
    pids.insert(pids.end(), {compute.patch0, compute.patch1});
  }
  std::ranges::sort(pids);
  pids.erase(std::unique(pids.begin(), pids.end()), pids.end());
  return pids;
}

/// Calls visit(pid, loan) for each patch that the lender holds and the borrower uses. `next`
/// counts the atoms. Returns the message of their positions.
template <class Visit>
BufferPart for_each_loan(const std::vector<PatchCount>& held, const std::vector<int>& used,
                         int peer, int& next, const Visit& visit) {
  const int start = next;
  int tag = 0;
  for (const PatchCount& entry : held) {
    if (std::ranges::binary_search(used, entry.pid)) {
      visit(entry.pid, Loan{peer, ++tag, next, entry.count});
      next += entry.count;
    }
  }
  constexpr Index bytes = sizeof(Vector);
  return {peer, 0, start * bytes, (next - start) * bytes};
}

/// The own atoms, sorted by patch.
struct OwnBins {
  std::vector<int> atoms;
  std::vector<Index> first; // [patch + 1]
};

OwnBins bin_own_atoms(const ExecutionSpace& exec, const PatchGrid& grid, const AnyPositions& own,
                      SplitMemory& memory) {
  const Index count = own.extent(0);
  if (!memory.binning || count > memory.binning_capacity) {
    const Index capacity = room_for(count, memory.binning_capacity);
    memory.binning = BinningPlan(exec, capacity);
    memory.binning_capacity = capacity;
  }
  const char* label = "tercet::md_sched::split::bins";
  const View<int*> atoms = memory.binned.resize(exec, label, count);
  const View<Index*> first = memory.first.resize(exec, label, grid.patch_count() + 1);
  bin_atoms(exec, *memory.binning, grid, own, atoms, first);
  return {to_host(exec, atoms), to_host(exec, first)};
}

/// Agrees on the loans with the other ranks, and returns the atoms that this one lends.
std::vector<int> arrange_loans(const OwnBins& bins, SplitState& state) {
  const auto patch_count = static_cast<int>(bins.first.size()) - 1;
  std::vector<PatchCount> held;
  state.pids.resize(state.own_count);
  for (int pid = 0; pid < patch_count; ++pid) {
    if (bins.first[pid + 1] > bins.first[pid]) {
      held.push_back({pid, static_cast<int>(bins.first[pid + 1] - bins.first[pid])});
    }
    for (Index k = bins.first[pid]; k < bins.first[pid + 1]; ++k) {
      state.pids[bins.atoms[k]] = pid;
    }
  }
  const std::vector<int> used = patches_of(state.computes);
  const auto held_by = state.ranks.gather(held);
  const auto used_by = state.ranks.gather(used);
  state.has_rank_without_atoms =
      std::ranges::any_of(held_by, [](const auto& patches) { return patches.empty(); });
  std::vector<int> lent_atoms;
  state.lent.clear();
  state.borrowed.assign(patch_count, {});
  state.outgoing = state.incoming = {};
  const auto lend = [&](int pid, Loan loan) {
    state.lent.push_back(loan);
    lent_atoms.insert(lent_atoms.end(), bins.atoms.begin() + bins.first[pid],
                      bins.atoms.begin() + bins.first[pid + 1]);
  };
  const auto borrow = [&](int pid, Loan loan) {
    state.borrowed[pid].push_back(loan);
    state.pids.resize(state.pids.size() + loan.count, pid);
  };
  for (int peer = 0, lent = 0, ghosts = 0; peer < state.ranks.size(); ++peer) {
    if (peer != state.ranks.rank()) {
      state.outgoing.push_back(for_each_loan(held, used_by[peer], peer, lent, lend));
      state.incoming.push_back(for_each_loan(held_by[peer], used, peer, ghosts, borrow));
    }
  }
  for (std::vector<BufferPart>* messages : {&state.outgoing, &state.incoming}) {
    std::erase_if(*messages, [](const BufferPart& message) { return message.bytes == 0; });
  }
  state.atoms.resize(state.pids.size());
  return lent_atoms;
}

void index_lent_atoms(const ExecutionSpace& exec, const std::vector<int>& lent_atoms,
                      SplitState& state) {
  std::vector<int> first_place(state.own_count + 1);
  for (const int atom : lent_atoms) {
    ++first_place[atom];
  }
  std::partial_sum(first_place.begin(), first_place.end(), first_place.begin());
  std::vector<int> places(lent_atoms.size());
  for (auto place = static_cast<int>(places.size()) - 1; place >= 0; --place) {
    places[--first_place[lent_atoms[place]]] = place;
  }
  const char* label = "tercet::md_sched::split::lent";
  state.lent_atoms = state.memory.lent_atoms.assign(exec, label, lent_atoms);
  state.places = state.memory.places.assign(exec, label, places);
  state.first_place = state.memory.first_place.assign(exec, label, first_place);
}

void make_buffers(const ExecutionSpace& exec, SplitState& state) {
  const char* label = "tercet::md_sched::split::buffers";
  const auto pin = [&](std::shared_ptr<PinnedView<double>>& buffer, Index atoms) {
    if (const Index present = buffer ? static_cast<Index>(buffer->size()) : 0;
        !buffer || 3 * atoms > present) {
      buffer = std::make_shared<PinnedView<double>>(
          allocate_pinned<double>(label, room_for(3 * atoms, present)));
    }
  };
  const Index atoms = std::ssize(state.atoms);
  const auto lent = static_cast<Index>(state.lent_atoms.size());
  state.positions =
      View<double* [3]>(state.memory.positions.resize(exec, label, 3 * atoms).data(), atoms);
  state.forces = state.memory.forces.resize(exec, label, 3 * atoms);
  state.returned_on_device = state.memory.returned.resize(exec, label, 3 * lent);
  pin(state.ghost_forces, atoms - state.own_count);
  pin(state.returned_forces, lent);
  state.position_exchange = Exchange(exec, "tercet::md_sched::split::positions", state.ranks,
                                     state.outgoing, state.incoming);
  state.sum_exchange.reset();
}

/// The atoms' numbers travel as their positions do, from the room of the forces.
void learn_ghosts(const ExecutionSpace& exec, SplitState& state) {
  std::vector<double> numbers(state.atoms.begin(), state.atoms.begin() + state.own_count);
  numbers.resize(3 * state.own_count);
  const auto sent = state.memory.forces.assign(exec, "tercet::md_sched::split::buffers", numbers);
  spread_positions(exec, state, Positions(sent.data(), state.own_count));
  numbers = to_host(exec, View<double*>(state.positions.data(), state.atoms.size()));
  std::ranges::copy(numbers, state.atoms.begin());
}

} // namespace

void find_routes(const ExecutionSpace& exec, const PatchGrid& grid, const AnyPositions& own,
                 SplitState& state) {
  require_size("positions", own, 3 * state.own_count);
  const OwnBins bins = bin_own_atoms(exec, grid, own, state.memory);
  index_lent_atoms(exec, arrange_loans(bins, state), state);
  make_buffers(exec, state);
  learn_ghosts(exec, state);
  spread_positions(exec, state, own);
}

} // namespace tercet::md_sched::detail
