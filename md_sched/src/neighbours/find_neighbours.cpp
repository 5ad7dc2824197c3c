// SPDX-License-Identifier: BSD-3-Clause

#include "common/cutoff.hpp"
#include "common/first_fault.hpp"
#include "common/read_position.hpp"
#include "common/text.hpp"
#include "decomposition/reduced_cell.hpp"
#include "neighbours/workspace.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <bit>

namespace tercet::md_sched {
namespace detail {
namespace {

/// Shear brings a cell's faces together, so that the search would visit many images in vain.
bool is_strongly_sheared(const Box& box) {
  const auto& [a, b, c] = box.lattice();
  const double room = box.width(0) * box.width(1) * box.width(2);
  return 16 * room * room < dot(a, a) * dot(b, b) * dot(c, c);
}

/// `most_bins` is a power of two, for each axis.
Bins choose_bins(const Box& box, Index atoms, double cutoff, int most_bins) {
  Bins bins{};
  bins.cell = is_strongly_sheared(box) ? reduced_cell(box) : box;
  const Vector vectors[] = {bins.cell.lattice().a, bins.cell.lattice().b, bins.cell.lattice().c};
  for (int d = 0; d < 3; ++d) {
    if (!box.periodic(d)) {
      // A small molecule is searched as one bin. Atoms that hang together fill at most a bin each.
      const bool small = atoms <= 64;
      const auto enough = std::bit_ceil(static_cast<std::uint64_t>(atoms));
      bins.count[d] = small ? 1 : static_cast<int>(std::min<std::uint64_t>(enough, most_bins));
      bins.reach[d] = small ? 0 : 1;
      bins.per_unit[d] = 1 / cutoff;
      continue;
    }
    bins.basis[d] = rounded(box.fractional(vectors[d]));
    const double width = bins.cell.width(d);
    require(cutoff <= max_reach * width, "cutoff: expected at most ", max_reach * width,
            " Å, for a cell ", width, " Å wide along ", axis_names[d], ", got ", cutoff);
    bins.per_unit[d] = std::clamp<double>(std::floor(width / cutoff), 1, most_bins);
    bins.count[d] = static_cast<int>(bins.per_unit[d]);
    bins.reach[d] = static_cast<int>(std::ceil(cutoff / width));
  }
  return bins;
}

/// Structures on the host.
struct BinnedStructures {
  std::vector<Bins> bins;
  std::vector<Index> first_atom;
  int key_bits;
};

BinnedStructures bin_structures(std::span<const Box> boxes, std::span<const Index> atom_counts,
                                Index atom_count, double cutoff) {
  require_size("atom_counts", atom_counts, std::ssize(boxes));
  // All keys fit in 63 bits.
  const int most_bins = 1 << (63 - static_cast<int>(std::bit_width(boxes.size()))) / 3;
  std::vector<Bins> all(boxes.size());
  std::vector<Index> first_atom(boxes.size() + 1);
  std::uint64_t keys = 0;
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    require(atom_counts[k] >= 0 && atom_counts[k] <= atom_count - first_atom[k],
            "atom_counts: expected counts from 0 that add up to the ", atom_count,
            " positions, got ", atom_counts[k], " for structure ", k, " after ", first_atom[k]);
    first_atom[k + 1] = first_atom[k] + atom_counts[k];
    try {
      all[k] = choose_bins(boxes[k], atom_counts[k], cutoff, most_bins);
    } catch (const Error& error) {
      fail(error.what(), boxes.size() > 1 ? " in structure " + std::to_string(k) : "");
    }
    all[k].first_key = keys;
    keys = all[k].key({0, 0, all[k].count[2]});
  }
  require(first_atom.back() == atom_count, "atom_counts: expected counts that add up to the ",
          atom_count, " positions, got ", first_atom.back());
  return {std::move(all), std::move(first_atom),
          static_cast<int>(std::bit_width(std::max<std::uint64_t>(keys, 1) - 1))};
}

struct KeyAtoms {
  Structures structures;
  AnyPositions positions;
  View<std::uint64_t*> keys;
  View<int*> atoms;
  View<Tally*> tally;

  KOKKOS_FUNCTION void operator()(Index atom) const {
    const Bins& bins = structures.bins(structures.of_atom(atom));
    const Vector position{positions(atom, 0), positions(atom, 1), positions(atom, 2)};
    const Bins::Place place = bins.locate(in_range(position) ? position : Vector{});
    const Vector cells = bins.in_given_basis(place.cells);
    if (!in_range(position) || dot(cells, cells) > max_cells * max_cells) {
      tally(0).report(atom);
    }
    keys(atom) = bins.key(place.bin);
    atoms(atom) = static_cast<int>(atom);
  }
};

/// Runs over the slots and their padding. It also clears the rows' counts, so that they can be
/// summed even where the search has stopped early.
struct FillSlots {
  Structures structures;
  AnyPositions positions;
  View<const int*> atoms;
  SortedAtoms sorted;
  View<Index*> first;
  View<const Tally*> tally;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    if (slot < static_cast<Index>(first.size())) {
      first(slot) = 0;
    }
    if (tally(0).bad_atom != Tally::none) {
      return;
    }
    Vector wrapped{};
    int atom = 0;
    if (slot < static_cast<Index>(atoms.size())) {
      atom = atoms(slot);
      const Bins& bins = structures.bins(structures.of_atom(slot));
      const Vector position{positions(atom, 0), positions(atom, 1), positions(atom, 2)};
      const Bins::Place place = bins.locate(position);
      const Vector cells = bins.in_given_basis(place.cells);
      wrapped = difference(position, bins.cell.lattice().cartesian(place.cells));
      sorted.bins(slot) = place.bin;
      sorted.atoms(slot) = {atom, rounded(cells)};
    }
    for (int c = 0; c < 3; ++c) {
      sorted.places(slot, c) = wrapped[c];
    }
    sorted.places(slot, 3) = atom;
  }
};

/// Turns counts into the places where the rows start.
struct StartRows {
  using value_type = Index;

  View<Index*> first;

  KOKKOS_FUNCTION void operator()(Index atom, Index& before, bool final) const {
    const Index count = first(atom);
    if (final) {
      first(atom) = before;
    }
    before += count;
  }
};

} // namespace
} // namespace detail

Neighbours find_neighbours(const ExecutionSpace& exec, std::span<const Box> boxes,
                           std::span<const Index> atom_counts, const AnyPositions& positions,
                           double cutoff, const NeighbourForm& form) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::find_neighbours");
  const std::string label = "tercet::md_sched::neighbours::";
  detail::require_cutoff(cutoff);
  const Index atoms = positions.extent(0);
  const Index most_pairs = detail::most_pairs(form);
  const auto binned = detail::bin_structures(boxes, atom_counts, atoms, cutoff);
  const detail::Tally no_pairs;

  auto work = detail::allocate_workspace(exec, label, std::ssize(boxes), atoms);
  const auto first = allocate<Index*>(exec, label + "first", atoms + 1);
  const auto enqueue_copy = [&]<class T>(const T* from, const View<T*>& to) {
    Kokkos::deep_copy(exec, to, detail::HostSpan<const T>(from, to.size()));
  };
  enqueue_copy(binned.bins.data(), work.bins);
  enqueue_copy(binned.first_atom.data(), work.first_atom);
  enqueue_copy(&no_pairs, work.tally);

  const detail::Structures structures{work.bins, work.first_atom};
  Kokkos::parallel_for(label + "keys", detail::RangePolicy<>(exec, 0, atoms),
                       detail::KeyAtoms{structures, positions, work.sorter.keys(),
                                        work.sorter.values(), work.tally});
  work.sorter.sort(exec, atoms, binned.key_bits);
  const detail::SortedAtoms sorted{work.sorter.keys(), work.slot_atoms, work.slot_bins,
                                   work.slot_places};
  Kokkos::parallel_for(
      label + "slots", detail::RangePolicy<>(exec, 0, sorted.places.extent(0)),
      detail::FillSlots{structures, positions, work.sorter.values(), sorted, first, work.tally});

  const Index items = detail::ceil_div<Index>(atoms, detail::SearchRows::slots_per_item);
  const double limit = cutoff - cutoff_tie;
  detail::SearchRows search{structures,    sorted,    first, work.tally, most_pairs,
                            limit * limit, form.full, false, {}};
  detail::for_each_warp(label + "count", exec, items, search);
  Kokkos::parallel_scan(label + "rows", detail::RangePolicy<>(exec, 0, atoms + 1),
                        detail::StartRows{first});
  const auto [bad_atom, pairs] = detail::read_element(exec, work.tally, 0);
  if (bad_atom != detail::Tally::none) {
    fail("positions: expected finite coordinates within ", max_length, " Å and ", detail::max_cells,
         " cells, got ", detail::to_text(detail::read_position(exec, positions, bad_atom)),
         " for atom ", bad_atom);
  }
  Neighbours found = detail::allocate_neighbours(exec, first, pairs, form);
  search.writing = true;
  search.writer = detail::PairWriter(found);
  detail::for_each_warp(label + "write", exec, items, search);
  exec.fence("tercet::md_sched::find_neighbours");
  return found;
}

Neighbours find_neighbours(const ExecutionSpace& exec, const Box& box,
                           const AnyPositions& positions, double cutoff,
                           const NeighbourForm& form) {
  const Index atoms = positions.extent(0);
  return find_neighbours(exec, {&box, 1}, {&atoms, 1}, positions, cutoff, form);
}

} // namespace tercet::md_sched
