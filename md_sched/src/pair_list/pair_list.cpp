// SPDX-License-Identifier: BSD-3-Clause

// Sets a list up: checks the options, turns computes into links, and allocates.

#include <tercet/md_sched/pair_list.hpp>

#include "common/cutoff.hpp"
#include "common/text.hpp"
#include "pair_list/builder.hpp"

#include <tercet/core/detail/checks.hpp>

#include <algorithm>
#include <numbers>
#include <numeric>

namespace tercet::md_sched {
namespace detail {
namespace {

std::string list_label(const char* name) {
  return std::string("tercet::md_sched::list::") + name;
}

template <class ViewType>
void make(const ExecutionSpace& exec, ViewType& view, const char* name, Index count) {
  view = allocate<typename ViewType::data_type>(exec, list_label(name), count);
}

void check_range(const PatchGrid& grid, const ListOptions& options) {
  require_cutoff(options.cutoff);
  require(options.skin >= 0 && options.skin <= max_length, "skin: expected 0 to ", max_length,
          " Å, got ", options.skin);
  for (int d = 0; d < 3; ++d) {
    const PatchAxis& axis = grid.axis(d);
    const double range = options.cutoff + options.skin;
    require(reach_needed(grid, grid.box(), d, range) <= axis.reach,
            "grid: expected patches that reach cutoff + skin = ", range, " Å, got ",
            axis.reach * axis.length * grid.box().width(d) / axis.count, " Å along ",
            axis_names[d]);
  }
}

/// Refuses at once what a periodic cell's mean density shows to be too large. A cluster has an
/// entry for half of the atoms in its range, which its own size widens by about the atoms' spacing.
void check_density(const ListState& list, Index atom_count) {
  const Box& box = list.builder->cell;
  if (box.periodic(0) && box.periodic(1) && box.periodic(2) && atom_count > 0) {
    const auto& [a, b, c] = box.lattice();
    const double volume = std::abs(
        dot(a, {b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]}));
    const double spacing = std::cbrt(volume / static_cast<double>(atom_count));
    const double radius = (list.cutoff + list.skin) / spacing + 1; // in spacings
    const double partners = 4 * std::numbers::pi / 3 * std::pow(radius, 3) / 2;
    const auto clusters = static_cast<double>(ceil_div<Index>(atom_count, cluster_size));
    if (clusters * partners * sizeof(Entry) >
        static_cast<double>(list.builder->options.max_bytes)) {
      refuse_size(list, atom_count);
    }
  }
}

std::vector<AtomPair> checked_exclusions(const ExecutionSpace& exec,
                                         const PackedView<const AtomPair*>& exclusions,
                                         Index atom_count) {
  auto pairs = to_host(exec, exclusions);
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const auto [i, j] = pairs[k];
    require(std::min(i, j) >= 0 && std::max(i, j) < atom_count && i != j, "exclusion ", k,
            ": expected two different atoms below ", atom_count, ", got ", i, " and ", j);
  }
  return pairs;
}

std::vector<Compute> checked_computes(const ExecutionSpace& exec, const PatchGrid& grid,
                                      const ListOptions& options) {
  if (!options.computes) {
    const auto all = allocate<Compute*>(exec, list_label("computes"), grid.compute_count());
    list_computes(exec, grid, all);
    return to_host(exec, all);
  }
  auto computes = to_host(exec, *options.computes);
  for (std::size_t k = 0; k < computes.size(); ++k) {
    for (const int pid : {computes[k].patch0, computes[k].patch1}) {
      require(pid >= 0 && pid < grid.patch_count(), "compute ", k, ": expected pids below ",
              grid.patch_count(), ", got ", pid);
    }
    if (!in_range(computes[k].offset)) {
      fail("compute ", k, ": expected a finite offset, got ", to_text(computes[k].offset));
    }
  }
  return computes;
}

/// Gives each compute to its more urgent patch, which is the lead of NAMD's order.
void link_patches(const ExecutionSpace& exec, ListState& list, std::vector<Compute> computes,
                  const std::vector<std::uint64_t>& urgency) {
  for (Compute& compute : computes) {
    const bool descends =
        compute.patch0 == compute.patch1 &&
        std::tie(compute.shift[2], compute.shift[1], compute.shift[0]) < std::tuple(0, 0, 0);
    if (urgency[compute.patch1] < urgency[compute.patch0] || descends) {
      std::swap(compute.patch0, compute.patch1);
      for (int d = 0; d < 3; ++d) {
        compute.offset[d] = -compute.offset[d];
        compute.shift[d] = -compute.shift[d];
      }
    }
  }
  const auto key = [](const Compute& c) {
    return std::array{c.patch0, c.patch1, c.shift[0], c.shift[1], c.shift[2]};
  };
  std::ranges::sort(computes, {}, key);
  if (const auto twice = std::ranges::adjacent_find(computes, {}, key); twice != computes.end()) {
    fail("computes: expected each once, got a repeat for patches ", twice->patch0, " and ",
         twice->patch1);
  }

  std::vector<int> first(list.patch_count + 1, 0);
  std::vector<int> self(list.patch_count, -1);
  std::vector<int> arrivals(list.streaming ? list.patch_count : 0, 1);
  std::vector<int> target;
  std::vector<Vector> offset;
  for (const Compute& compute : computes) {
    ++first[compute.patch0 + 1];
    if (is_self(compute)) {
      self[compute.patch0] = static_cast<int>(target.size());
    }
    if (list.streaming) {
      ++arrivals[compute.patch1];
    }
    target.push_back(compute.patch1);
    offset.push_back({-compute.offset[0], -compute.offset[1], -compute.offset[2]});
  }
  std::partial_sum(first.begin(), first.end(), first.begin());
  list.links = {to_device(exec, list_label("first_link"), first),
                to_device(exec, list_label("link_patch"), target),
                allocate<int*>(exec, list_label("link_slot"), target.size()),
                allocate<Quad<double>*>(exec, list_label("link_offset"), target.size()),
                allocate<Quad<float>*>(exec, list_label("link_offset"), target.size()),
                to_device(exec, list_label("self_link"), self),
                to_device(exec, list_label("link_offset"), offset)};
  list.completion.arrivals = to_device(exec, list_label("arrivals"), arrivals);

  std::vector<int> pids(list.patch_count);
  std::iota(pids.begin(), pids.end(), 0);
  std::ranges::sort(pids, {}, [&](int pid) { return std::pair(urgency[pid], pid); });
  list.builder->by_urgency = to_device(exec, list_label("by_urgency"), pids);
}

/// What does not depend on the atoms.
void allocate_for_patches(const ExecutionSpace& exec, ListState& list) {
  make(exec, list.slots.first, "first", list.patch_count + 1);
  make(exec, list.pages.of_patch, "pages_of_patch", list.patch_count);
  Kokkos::deep_copy(exec, list.pages.of_patch, PageRun{}); // read even by a cancelled build
  Builder& builder = *list.builder;
  make(exec, builder.link_atoms, "link_atoms", static_cast<Index>(list.links.slot.size()));
  make(exec, builder.pages_taken, "pages_taken", 1);
  builder.pages_needed = allocate_pinned<Index>(list_label("pages_needed"), 1);
  builder.far_atom = allocate_pinned<int>(list_label("far_atom"), 1);
  builder.crowded = allocate_pinned<int>(list_label("crowded"), 1);

  Workspace& work = list.workspace;
  work.workers = Processor::has_fast_atomics ? 1 : exec.concurrency();
  work.repeatable = builder.options.repeatable;
  make(exec, work.patch_totals, "patch_totals", list.patch_count * total_count);
  make(exec, work.next_item, "next_item", 1);
  work.stale = to_device(exec, list_label("stale"), std::array<Index, 1>{});
  list.bad_force = allocate_pinned<int>(list_label("bad_force"), 1);
  list.host_totals = allocate_pinned<double>(list_label("host_totals"), work.patch_totals.size());

  Completion& completion = list.completion;
  make(exec, completion.queue_length, "queue_length", 1);
  if (list.streaming) {
    make(exec, completion.arrivals_left, "arrivals_left", list.patch_count);
    make(exec, completion.pages_left, "pages_left", list.patch_count);
    const auto queue = allocate_coherent<int>(list_label("queue"), list.patch_count);
    completion.queue = queue.view;
    list.coherent_memory[0] = queue.owner;
    list.host_first.resize(list.patch_count + 1);
  }
}

void allocate_for_atoms(const ExecutionSpace& exec, ListState& list, Index atoms) {
  const Index slots = (atoms / block_size + list.patch_count) * block_size;
  make(exec, list.slots.binned, "binned", atoms);
  make(exec, list.slots.patch, "patch_of_block", slots / block_size);
  make(exec, list.slots.atom, "atom_of_slot", slots);
  make(exec, list.slots.of_atom, "slot_of_atom", atoms);
  make(exec, list.slots.origin, "origin", slots);
  make(exec, list.slots.relative, "relative", slots);
  make(exec, list.pages.of_cluster, "pages_of_cluster", slots / cluster_size);

  Builder& builder = *list.builder;
  builder.binning = {exec, atoms};
  builder.was_crowded = true;
  make(exec, builder.cells, "cells", atoms);
  make(exec, builder.relative, "relative", atoms);
  make(exec, builder.xyz.values, "xyz", 3 * slots);
  make(exec, builder.bounds, "bounds", slots / block_size);
  for (int k = 0; k < 2; ++k) {
    make(exec, builder.arrangements[k].keys, "sort_keys", slots);
    make(exec, builder.arrangements[k].atoms, "sort_atoms", slots);
  }

  Workspace& work = list.workspace;
  make(exec, work.atoms, "atoms", slots);
  make(exec, work.tags, "tags", slots);
  make(exec, work.sums, "sums", slots * work.workers);
  Kokkos::deep_copy(exec, View<double*>(&work.sums.data()->x, 4 * work.sums.size()), 0.0);
  make(exec, work.unchecked_forces, "unchecked_forces", 3 * atoms);
  make(exec, work.block_totals, "block_totals", slots / block_size * total_count);
  if (list.streaming) {
    const auto forces = allocate_coherent<AtomForce<double>>(list_label("forces"), atoms);
    list.completion.forces = forces.view;
    list.coherent_memory[1] = forces.owner;
  }
}

Index most_atoms(const ListState& list) {
  return std::numeric_limits<int>::max() - (list.patch_count + 1) * block_size;
}

/// Returns the exclusions.
std::vector<AtomPair> check_atoms(const ExecutionSpace& exec, const ListState& list,
                                  const AtomSet& atoms) {
  require(atoms.count >= 0 && atoms.count <= most_atoms(list), "atom_count: expected 0 to ",
          most_atoms(list), " for this grid, got ", atoms.count);
  require(atoms.ghost_count >= 0 && atoms.ghost_count <= atoms.count, "ghost_count: expected 0 to ",
          atoms.count, ", got ", atoms.ghost_count);
  if (!list.builder->options.computes) {
    check_density(list, atoms.count);
  }
  return checked_exclusions(exec, atoms.exclusions, atoms.count);
}

} // namespace

void change_atoms(const ExecutionSpace& exec, ListState& list, Index count, Index ghost_count,
                  const std::vector<AtomPair>& exclusions,
                  const std::vector<AtomPair>* with_terms) {
  list.built = false;
  const auto capacity = static_cast<Index>(list.slots.of_atom.size());
  if (count > capacity || list.slot_count() == 0) {
    // The list gets all of the new buffers or none.
    ListState larger = list;
    larger.builder = std::make_shared<Builder>(*list.builder);
    allocate_for_atoms(exec, larger, std::min(room_for(count, capacity), most_atoms(list)));
    list = std::move(larger);
  }
  Exclusions& kept = list.builder->exclusions;
  const char* label = "tercet::md_sched::list::exclusions";
  PairRows all(count, exclusions);
  const PairRows chosen = with_terms != nullptr ? PairRows(count, *with_terms) : PairRows();
  const PairRows& rows = with_terms != nullptr ? chosen : all;
  kept.first_memory.resize(exec, label, count + 1); // Nothing is overwritten until there is room.
  kept.partner_memory.resize(exec, label, std::ssize(rows.partner));
  list.builder->options.exclusions = kept.pair_memory.assign(exec, label, exclusions);
  kept.with_terms = {kept.first_memory.assign(exec, label, rows.first),
                     kept.partner_memory.assign(exec, label, rows.partner)};
  kept.all = std::move(all);
  kept.are_shared_out = with_terms != nullptr;
  kept.checked_terms = 0;
  list.builder->options.ghost_count = ghost_count;
  list.atom_count = count;
  list.own_count = count - ghost_count;
}

void refuse_size(const ListState& list, Index atom_count) {
  fail("cutoff: expected a pair list of at most ", list.builder->options.max_bytes, " bytes, but ",
       atom_count, " atoms need more for ", list.cutoff + list.skin, " Å with the skin");
}

void require_built(const ListState& list, const AnyPositions& positions) {
  require(list.built, "list: expected a list that is built; call build_list");
  require_size("positions", positions, 3 * list.atom_count);
}

} // namespace detail

PairList::PairList(const ExecutionSpace& exec, const PatchGrid& grid, Index atom_count,
                   const ListOptions& options)
    : state_(std::make_shared<detail::ListState>()) {
  detail::check_range(grid, options);
  require(options.max_bytes >= 0 && options.max_bytes <= Index{1} << 40,
          "max_bytes: expected 0 to 2^40, got ", options.max_bytes);
  detail::ListState& list = *state_;
  list.cutoff = options.cutoff;
  list.skin = options.skin;
  list.patch_count = grid.patch_count();
  list.streaming = options.streaming;
  list.builder = std::make_shared<detail::Builder>(
      detail::Builder{grid, grid.box(), grid.box(), {exec, 0}, options, atom_count});
  const std::vector<AtomPair> exclusions =
      detail::check_atoms(exec, list, {atom_count, options.ghost_count, options.exclusions});
  ListOptions& kept = list.builder->options;
  if (options.computes) {
    kept.computes.emplace();
  }
  std::vector<std::uint64_t> urgency(list.patch_count);
  if (!options.urgency.empty()) {
    detail::require_size("urgency", options.urgency, list.patch_count);
    urgency = to_host(exec, options.urgency);
    kept.urgency = to_device(exec, detail::list_label("urgency"), urgency);
  }
  detail::link_patches(exec, list, detail::checked_computes(exec, grid, options), urgency);
  detail::allocate_for_patches(exec, list);
  detail::change_atoms(exec, list, atom_count, options.ghost_count, exclusions);
}

void set_atoms(const ExecutionSpace& exec, const PairList& list, const AtomSet& atoms) {
  detail::ListState& state = detail::state_of(list);
  const detail::WorkspaceLock lock(exec, *state.mutex);
  detail::change_atoms(exec, state, atoms.count, atoms.ghost_count,
                       detail::check_atoms(exec, state, atoms));
  lock.release();
}

} // namespace tercet::md_sched
