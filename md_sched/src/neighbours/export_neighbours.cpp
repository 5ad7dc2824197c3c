// SPDX-License-Identifier: BSD-3-Clause

// A pair list's pairs as rows: export_pairs finds them, and a stable sort groups them by atom.

#include "neighbours/outputs.hpp"
#include "pair_list/builder.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::md_sched {
namespace detail {
namespace {

/// In a full list, entries 2k and 2k + 1 are pair k and its mirror image.
struct KeyEntries {
  View<const AtomPair*> pairs;
  int copies;
  View<std::uint32_t*> rows;
  View<int*> entries;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    const AtomPair pair = pairs(entry / copies);
    rows(entry) = entry % copies == 0 ? pair.i : pair.j;
    entries(entry) = static_cast<int>(entry);
  }
};

/// Runs over the entries, or the starts of the rows if they are more.
struct WriteRows {
  Pairs pairs;
  int copies;
  View<const std::uint32_t*> rows;
  View<const int*> entries;
  Box box;
  AnyPositions positions;
  View<Index*> first;
  PairWriter writer;
  FirstFault fault;

  KOKKOS_FUNCTION void operator()(Index at) const {
    const auto count = static_cast<Index>(rows.size());
    if (at < static_cast<Index>(first.size())) {
      first(at) = lower_bound(rows.data(), count, static_cast<std::uint32_t>(at));
    }
    if (at >= count) {
      return;
    }
    const auto [i, j] = pairs.atoms(entries(at) / copies);
    const Vector d = pairs.separations(entries(at) / copies); // x_i - x_j - S cell
    const Vector cells = box.fractional({positions(i, 0) - positions(j, 0) - d[0],
                                         positions(i, 1) - positions(j, 1) - d[1],
                                         positions(i, 2) - positions(j, 2) - d[2]});
    if (dot(cells, cells) > 4 * max_cells * max_cells) {
      return fault.report(i);
    }
    const Indices shift = rounded(cells);
    const bool mirrored = (entries(at) % copies == 1) != (i == j && !is_positive(shift));
    const int sign = mirrored ? -1 : 1;
    writer(at, mirrored ? j : i, mirrored ? i : j,
           {sign * shift[0], sign * shift[1], sign * shift[2]}, [&] {
             return Vector{-sign * d[0], -sign * d[1], -sign * d[2]};
           });
  }
};

/// Whether each periodic vector of `inner` is a sum of those of `outer`.
bool lies_on_lattice(const Box& inner, const Box& outer) {
  const Vector vectors[] = {inner.lattice().a, inner.lattice().b, inner.lattice().c};
  bool all = true;
  for (int d = 0; d < 3; ++d) {
    const double length = std::sqrt(dot(vectors[d], vectors[d]));
    all = all &&
          (!inner.periodic(d) || is_shorter(without_whole_cells(outer, vectors[d]), 1e-9 * length));
  }
  return all;
}

} // namespace
} // namespace detail

Neighbours export_neighbours(const ExecutionSpace& exec, const PairList& list, const Box& box,
                             const AnyPositions& positions, const NeighbourForm& form) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::export_neighbours");
  const std::string label = "tercet::md_sched::neighbours::";
  const detail::WorkspaceLock lock(exec, *detail::state_of(list).mutex);
  const Box& cell = detail::state_of(list).builder->cell;
  require(detail::lies_on_lattice(box, cell) && detail::lies_on_lattice(cell, box),
          "box: expected the list's present cell, or one with the same periodic images");
  const Index atoms = positions.extent(0);
  const int copies = form.full ? 2 : 1;
  const Index count = copies * count_pairs(exec, list, positions);
  Neighbours found = detail::allocate_neighbours(
      exec, allocate<Index*>(exec, label + "first", atoms + 1), count, form);
  detail::RadixSorter<std::uint32_t> sorter(exec, label + "sort", count);
  const Pairs pairs = export_pairs(exec, list, positions, true);
  Kokkos::parallel_for(label + "keys", detail::RangePolicy<>(exec, 0, count),
                       detail::KeyEntries{pairs.atoms, copies, sorter.keys(), sorter.values()});
  sorter.sort(exec, count, static_cast<int>(std::bit_width(static_cast<std::uint32_t>(atoms))));
  const detail::FirstFault fault(exec, label + "fault");
  Kokkos::parallel_for(
      label + "write",
      detail::by_argument(detail::RangePolicy<>(exec, 0, std::max(count, atoms + 1))),
      detail::WriteRows{pairs, copies, sorter.keys(), sorter.values(), box, positions, found.first,
                        detail::PairWriter(found), fault});
  if (const auto atom = fault.take(exec)) {
    fail("positions: expected atoms within ", detail::max_cells, " cells, but atom ", *atom,
         " or its neighbour is not");
  }
  return found;
}

} // namespace tercet::md_sched
