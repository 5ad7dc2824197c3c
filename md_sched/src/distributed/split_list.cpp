// SPDX-License-Identifier: BSD-3-Clause

// Builds this rank's list, and gives it its part of the exclusions and of the force field.

#include <tercet/md_sched/placement.hpp>

#include "common/serial.hpp"
#include "distributed/split_state.hpp"
#include "forces/term_checks.hpp"
#include "pair_list/builder.hpp"

#include <algorithm>
#include <unordered_map>

namespace tercet::md_sched {
namespace detail {
namespace {

std::pair<int, int> unordered_pair(int i, int j) {
  return {std::min(i, j), std::max(i, j)};
}

std::pair<int, int> atoms_of(const AtomPair& pair) {
  return {pair.i, pair.j};
}

std::vector<AtomPair> sorted_exclusions(std::vector<AtomPair> pairs) {
  for (AtomPair& pair : pairs) {
    require(std::min(pair.i, pair.j) >= 0 && pair.i != pair.j,
            "exclusions: expected two different atoms, got ", pair.i, " and ", pair.j);
    std::tie(pair.i, pair.j) = unordered_pair(pair.i, pair.j);
  }
  std::ranges::sort(pairs, {}, atoms_of);
  pairs.erase(std::ranges::unique(pairs, {}, atoms_of).begin(), pairs.end());
  return pairs;
}

/// The place of each of a rank's atoms, by its number in the whole system.
class Places {
public:
  explicit Places(const std::vector<int>& atoms) : places_(atoms.size()) {
    for (int place = 0; place < std::ssize(atoms); ++place) {
      require(atoms[place] >= 0 && places_.emplace(atoms[place], place).second,
              "own_atoms: expected numbers from 0, each on one rank and once, got ", atoms[place]);
    }
  }

  /// -1 for an atom that the rank does not have.
  int operator()(int atom) const {
    const auto found = places_.find(atom);
    return found != places_.end() ? found->second : -1;
  }

private:
  std::unordered_map<int, int> places_;
};

/// The pairs of patches whose excluded pairs get their terms from this rank. Two patches may meet
/// in several computes, on several ranks, and that of their nearest images counts.
std::vector<std::pair<int, int>> patch_pairs_with_terms(const PatchGrid& grid,
                                                        const std::vector<Compute>& computes) {
  std::vector<std::pair<int, int>> pairs;
  for (const Compute& compute : computes) {
    bool nearest = true;
    for (int d = 0; d < 3; ++d) {
      const int count = grid.axis(d).count;
      const int inside = grid.indices(compute.patch1)[d] - grid.indices(compute.patch0)[d];
      const int step = std::abs(inside + compute.shift[d] * count);
      nearest = nearest && (!grid.box().periodic(d) || 2 * step < count ||
                            (2 * step == count && compute.shift[d] == 0));
    }
    if (nearest) {
      pairs.push_back(unordered_pair(compute.patch0, compute.patch1));
    }
  }
  std::ranges::sort(pairs);
  return pairs;
}

/// Collective. Gives the rank's list its atoms and their exclusions.
void share_out_exclusions(const ExecutionSpace& exec, const PatchGrid& grid, SplitState& state) {
  const Places place_of(state.atoms);
  const auto patch_pairs = patch_pairs_with_terms(grid, state.computes);
  std::vector<AtomPair> local;
  std::vector<AtomPair> with_terms;
  Index unreached =
      0; // Each pair is counted by the owner of its first atom, and taken by one rank.
  for (const AtomPair& pair : state.exclusions) {
    const int i = place_of(pair.i);
    const int j = i >= 0 ? place_of(pair.j) : -1;
    unreached += i >= 0 && i < state.own_count ? 1 : 0;
    if (j >= 0) {
      local.push_back({i, j});
      if (std::ranges::binary_search(patch_pairs, unordered_pair(state.pids[i], state.pids[j]))) {
        with_terms.push_back({i, j});
        --unreached;
      }
    }
  }
  ListState& list = state_of(*state.list);
  const WorkspaceLock lock(exec, *list.mutex);
  change_atoms(exec, list, std::ssize(state.atoms), 0, local, &with_terms);
  list.atom_numbers = state.atoms;
  list.builder->exclusions.unreached =
      static_cast<Index>(state.ranks.sum(static_cast<double>(unreached)));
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

Machine machine_of(const Ranks& ranks) {
  return {.hosts = ranks.size(), .master_pe = ranks.rank()};
}

/// Makes a list without atoms, for this rank's computes of the grid.
void take_computes(const ExecutionSpace& exec, const PatchGrid& grid, SplitState& state) {
  const View<Compute*> computes =
      computes_of_node(exec, grid, machine_of(state.ranks), state.home_rank);
  ListOptions options = state.options;
  options.computes = computes;
  std::vector<Compute> on_host = to_host(exec, computes);
  state.list = std::make_shared<PairList>(exec, grid, 0, options);
  state.computes = std::move(on_host);
}

void keep_choices(const ExecutionSpace& exec, const PatchGrid& grid, const Shares& shares,
                  const ListOptions& options, SplitState& state) {
  require(!options.computes, "computes: expected none, since the home ranks decide them");
  require(options.ghost_count == 0, "ghost_count: expected 0, since the list finds its own ghosts");
  require_agreement("grid", state.ranks, numbers_of(grid));
  require_size("home_rank", shares.home_rank, grid.patch_count());
  for (const int rank : shares.home_rank) {
    require(rank >= 0 && rank < state.ranks.size(), "home_rank: expected 0 to ",
            state.ranks.size() - 1, ", got ", rank);
  }
  require_enumerator("order", shares.order, WorkOrder::registration, "priority or registration");
  state.home_rank.assign(shares.home_rank.begin(), shares.home_rank.end());
  state.exclusions = sorted_exclusions(to_host(exec, options.exclusions));
  state.options = options;
  state.options.streaming = true;
  state.options.exclusions = {};
  if (!options.urgency.empty()) {
    state.options.urgency =
        to_device(exec, "tercet::md_sched::split::urgency", to_host(exec, options.urgency));
  } else if (shares.order == WorkOrder::priority) {
    const auto home = to_device(exec, "tercet::md_sched::split::home_rank", shares.home_rank);
    state.options.urgency =
        urgency_keys(exec, make_patches(exec, grid, machine_of(state.ranks), home));
  }
}

/// `atoms` may lie in the state's own.
void adopt_atoms(std::span<const int> atoms, SplitState& state) {
  state.atoms = std::vector(atoms.begin(), atoms.end());
  state.own_count = std::ssize(state.atoms);
}

void build_share(const ExecutionSpace& exec, const AnyPositions& positions, SplitState& state) {
  const PatchGrid grid = patches_in_present_cell(state_of(*state.list));
  if (!patches_suit_cell(state_of(*state.list))) {
    take_computes(exec, grid, state);
  }
  find_routes(exec, grid, positions, state);
  share_out_exclusions(exec, grid, state);
  state.size = build_list(exec, *state.list, state.positions);
}

} // namespace
} // namespace detail

SplitList::SplitList(const ExecutionSpace& exec, const Ranks& ranks, const PatchGrid& grid,
                     const Shares& shares, const AnyPositions& positions,
                     const ListOptions& options)
    : state_(std::make_shared<detail::SplitState>(detail::SplitState{ranks})) {
  ranks.together([&] {
    detail::keep_choices(exec, grid, shares, options, *state_);
    detail::take_computes(exec, grid, *state_);
    detail::adopt_atoms(shares.own_atoms, *state_);
    detail::build_share(exec, positions, *state_);
  });
  state_->built = true;
}

ListSize build_list(const ExecutionSpace& exec, const SplitList& list,
                    const AnyPositions& positions, std::span<const int> own_atoms,
                    const std::optional<PackedView<const AtomPair*>>& exclusions) {
  detail::SplitState& state = detail::state_of(list);
  const detail::WorkspaceLock lock(exec, *state.mutex);
  state.built = false;
  // Every rank adopts its atoms before any can fail, so that they agree on a second try.
  detail::adopt_atoms(own_atoms, state);
  state.ranks.together([&] {
    if (exclusions) {
      state.exclusions = detail::sorted_exclusions(to_host(exec, *exclusions));
    }
    detail::build_share(exec, positions, state);
  });
  detail::state_of(*state.list).atoms_serial = detail::next_serial();
  state.built = true;
  lock.release();
  return state.size;
}

ListSize build_list(const ExecutionSpace& exec, const SplitList& list,
                    const AnyPositions& positions) {
  const detail::SplitState& state = detail::state_of(list);
  const detail::WorkspaceLock lock(exec, *state.mutex);
  return build_list(exec, list, positions, std::span(state.atoms).first(state.own_count));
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
  detail::check_terms(options, field); // This rank's own atoms may have no charge.
  detail::require_size("types", field.types, std::ssize(field.charges));
  std::vector<double> charges;
  std::vector<int> types;
  for (const int atom : list.atoms()) {
    require(atom < std::ssize(field.charges), "charges: expected one for atom ", atom,
            ", got only ", field.charges.size());
    charges.push_back(field.charges[atom]);
    types.push_back(field.types[atom]);
  }
  const detail::SplitState& state = detail::state_of(list);
  std::vector<Exception> exceptions;
  if (!field.exceptions.empty()) {
    detail::check_exceptions(field);
    detail::require_reached(detail::state_of(*state.list).builder->exclusions);
    const detail::Places place_of(list.atoms());
    for (const Exception& pair : field.exceptions) {
      Exception local = pair;
      local.i = place_of(pair.i);
      local.j = place_of(pair.j);
      if (local.i >= 0 && local.j >= 0) {
        exceptions.push_back(local);
      } else if (local.i >= 0 && local.i < state.own_count) {
        detail::require_excluded(std::ranges::binary_search(state.exclusions,
                                                            detail::unordered_pair(pair.i, pair.j),
                                                            {}, detail::atoms_of),
                                 pair.i, pair.j);
      }
    }
  }
  return {exec, {charges, types, field.c12, field.c6, exceptions}, options};
}

} // namespace tercet::md_sched
