// Finds which ranks need which atoms, and builds this rank's list.

#include <tercet/md_sched/binning.hpp>
#include <tercet/md_sched/placement.hpp>

#include "distributed/split_state.hpp"
#include "forces/term_checks.hpp"

#include <tercet/md_sched/detail/list_state.hpp>

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace tercet::md_sched {
namespace detail {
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

void find_routes(const ExecutionSpace& exec, const PatchGrid& grid, const AnyPositions& positions,
                 const std::vector<int>& used, SplitState& state) {
  const auto binned = allocate<int*>(exec, "tercet::md_sched::split::binned", state.own_count);
  const auto starts =
      allocate<Index*>(exec, "tercet::md_sched::split::first", grid.patch_count() + 1);
  const BinningPlan binning(exec, state.own_count);
  bin_atoms(exec, binning, grid, positions, binned, starts);
  const std::vector<int> by_patch = to_host(exec, binned);
  const std::vector<Index> first = to_host(exec, starts);
  std::vector<PatchCount> held;
  for (int pid = 0; pid < grid.patch_count(); ++pid) {
    if (first[pid + 1] > first[pid]) {
      held.push_back({pid, static_cast<int>(first[pid + 1] - first[pid])});
    }
  }

  const auto held_by = state.ranks.gather(held);
  const auto used_by = state.ranks.gather(used);
  std::vector<int> lent_atoms;
  std::vector<BufferPart> outgoing;
  std::vector<BufferPart> incoming;
  state.borrowed.resize(grid.patch_count());
  for (int peer = 0, lent = 0, ghosts = 0; peer < state.ranks.size(); ++peer) {
    if (peer != state.ranks.rank()) {
      outgoing.push_back(for_each_loan(held, used_by[peer], peer, lent, [&](int pid, Loan loan) {
        state.lent.push_back(loan);
        lent_atoms.insert(lent_atoms.end(), by_patch.begin() + first[pid],
                          by_patch.begin() + first[pid + 1]);
      }));
      incoming.push_back(for_each_loan(held_by[peer], used, peer, ghosts, [&](int pid, Loan loan) {
        state.borrowed[pid].push_back(loan);
        state.atoms.resize(state.atoms.size() + loan.count);
      }));
    }
  }
  for (std::vector<BufferPart>* messages : {&outgoing, &incoming}) {
    std::erase_if(*messages, [](const BufferPart& message) { return message.bytes == 0; });
  }
  state.position_exchange =
      Exchange(exec, "tercet::md_sched::split::positions", state.ranks, outgoing, incoming);
  state.lent_atoms = to_device(exec, "tercet::md_sched::split::lent", lent_atoms);

  std::vector<int> places(lent_atoms.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](int place) { return lent_atoms[place]; });
  std::vector<int> first_place(state.own_count + 1);
  for (const int atom : lent_atoms) {
    ++first_place[atom + 1];
  }
  std::partial_sum(first_place.begin(), first_place.end(), first_place.begin());
  state.places = to_device(exec, "tercet::md_sched::split::places", places);
  state.first_place = to_device(exec, "tercet::md_sched::split::first_place", first_place);
}

void allocate_buffers(const ExecutionSpace& exec, SplitState& state) {
  const char* label = "tercet::md_sched::split::forces";
  const auto pinned = [&](std::size_t atoms) {
    return std::make_shared<PinnedView<double>>(allocate_pinned<double>(label, 3 * atoms));
  };
  state.positions =
      allocate<double* [3]>(exec, "tercet::md_sched::split::positions", state.atoms.size());
  state.forces = allocate<double*>(exec, label, 3 * state.atoms.size());
  state.ghost_forces = pinned(state.atoms.size() - state.own_count);
  state.returned_forces = pinned(state.lent_atoms.size());
  state.returned_on_device = allocate<double*>(exec, label, 3 * state.lent_atoms.size());
}

/// The atoms' numbers travel as their positions do.
void learn_ghosts(const ExecutionSpace& exec, SplitState& state) {
  std::vector<double> numbers(state.atoms.begin(), state.atoms.begin() + state.own_count);
  numbers.resize(3 * state.own_count);
  const auto sent = to_device(exec, "tercet::md_sched::split::numbers", numbers);
  spread_positions(exec, state, Positions(sent.data(), state.own_count));
  std::copy_n(to_host(exec, state.positions).begin(), state.atoms.size(), state.atoms.begin());
}

std::vector<AtomPair> local_exclusions(const std::vector<int>& atoms,
                                       const std::vector<AtomPair>& all) {
  std::unordered_map<int, int> place_of(atoms.size());
  for (int place = 0; place < std::ssize(atoms); ++place) {
    require(atoms[place] >= 0 && place_of.emplace(atoms[place], place).second,
            "own_atoms: expected numbers from 0, each on one rank and once, got ", atoms[place]);
  }
  std::vector<AtomPair> local;
  for (const auto [i, j] : all) {
    require(std::min(i, j) >= 0 && i != j, "exclusions: expected two different atoms, got ", i,
            " and ", j);
    if (place_of.contains(i) && place_of.contains(j)) {
      local.push_back({place_of[i], place_of[j]});
    }
  }
  return local;
}

std::vector<double> numbers_of(const Lattice& lattice) {
  const auto& [a, b, c] = lattice;
  return {a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]};
}

std::vector<double> numbers_of(const PatchGrid& grid) {
  std::vector<double> numbers = numbers_of(grid.box().lattice());
  for (int d = 0; d < 3; ++d) {
    const PatchAxis& axis = grid.axis(d);
    numbers.insert(numbers.end(), {grid.box().periodic(d) ? 1.0 : 0.0, 1.0 * axis.count,
                                   1.0 * axis.reach, axis.length, axis.origin});
  }
  return numbers;
}

/// Collective. Throws on all ranks unless their numbers agree.
void require_agreement(const char* name, const Ranks& ranks, const std::vector<double>& numbers) {
  const auto all = ranks.gather(numbers);
  for (int rank = 1; rank < ranks.size(); ++rank) {
    require(all[rank] == all[0], name, ": expected the same on all ranks, but that of rank ", rank,
            " differs from that of rank 0");
  }
}

void build_share(const ExecutionSpace& exec, const PatchGrid& grid, const Shares& shares,
                 const AnyPositions& positions, ListOptions options, SplitState& state) {
  require(!options.computes, "computes: expected none, since the home ranks decide them");
  require_size("positions", positions, 3 * std::ssize(shares.own_atoms));
  require_agreement("grid", state.ranks, numbers_of(grid));
  require_size("home_rank", shares.home_rank, grid.patch_count());
  for (const int rank : shares.home_rank) {
    require(rank >= 0 && rank < state.ranks.size(), "home_rank: expected 0 to ",
            state.ranks.size() - 1, ", got ", rank);
  }
  const Machine machine{.hosts = state.ranks.size(), .master_pe = state.ranks.rank()};
  const View<Compute*> computes = computes_of_node(exec, grid, machine, shares.home_rank);
  state.atoms.assign(shares.own_atoms.begin(), shares.own_atoms.end());
  state.own_count = std::ssize(state.atoms);
  find_routes(exec, grid, positions, patches_of(to_host(exec, computes)), state);
  allocate_buffers(exec, state);
  learn_ghosts(exec, state);
  spread_positions(exec, state, positions);

  options.computes = computes;
  options.streaming = true;
  options.exclusions = to_device(exec, "tercet::md_sched::split::exclusions",
                                 local_exclusions(state.atoms, to_host(exec, options.exclusions)));
  require_enumerator("order", shares.order, WorkOrder::registration, "priority or registration");
  if (options.urgency.empty() && shares.order == WorkOrder::priority) {
    const auto home = to_device(exec, "tercet::md_sched::split::home_rank", shares.home_rank);
    options.urgency = urgency_keys(exec, make_patches(exec, grid, machine, home));
  }
  state.list = std::make_shared<PairList>(exec, grid, std::ssize(state.atoms), options);
  state_of(*state.list).atom_numbers = state.atoms;
  state.size = build_list(exec, *state.list, state.positions);
}

} // namespace
} // namespace detail

SplitList::SplitList(const ExecutionSpace& exec, const Ranks& ranks, const PatchGrid& grid,
                     const Shares& shares, const AnyPositions& positions,
                     const ListOptions& options)
    : state_(std::make_shared<detail::SplitState>(detail::SplitState{ranks})) {
  ranks.together([&] { detail::build_share(exec, grid, shares, positions, options, *state_); });
}

const std::vector<int>& SplitList::atoms() const {
  return detail::state_of(*this).atoms;
}

ListSize SplitList::size() const {
  return detail::state_of(*this).size;
}

double SplitList::wait_seconds() const {
  return detail::state_of(*this).wait_seconds;
}

void set_cell(const ExecutionSpace& exec, const SplitList& list, const Lattice& lattice) {
  const detail::SplitState& state = detail::state_of(list);
  detail::require_agreement("lattice", state.ranks, detail::numbers_of(lattice));
  set_cell(exec, *state.list, lattice);
}

Nonbonded make_terms(const ExecutionSpace& exec, const SplitList& list, const ForceField& field,
                     const NonbondedOptions& options) {
  detail::check_terms(options, field.charges); // This rank's own atoms may have no charge.
  detail::require_size("types", field.types, std::ssize(field.charges));
  std::vector<double> charges;
  std::vector<int> types;
  for (const int atom : list.atoms()) {
    require(atom < std::ssize(field.charges), "charges: expected one for atom ", atom,
            ", got only ", field.charges.size());
    charges.push_back(field.charges[atom]);
    types.push_back(field.types[atom]);
  }
  return {exec, {charges, types, field.c12, field.c6}, options};
}

} // namespace tercet::md_sched
