// SPDX-License-Identifier: BSD-3-Clause

#include "c_api/md_handles.hpp"

#include <tercet/md_sched/neighbours.hpp>

using namespace tercet::c_api;
namespace md = tercet::md_sched;
using tercet::ExecutionSpace;
using tercet::Index;

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct tercet_neighbours : Object {
  static constexpr const char* name = "neighbour list";
  tercet_neighbours(md::Neighbours found, const md::NeighbourForm& asked)
      : list(std::move(found)), form(asked) {}

  md::Neighbours list;
  md::NeighbourForm form;
};

namespace {

/// Checks the arguments that both searches share, and keeps what `search(form)` finds.
template <class Search>
void keep_neighbours(int flags, tercet_neighbours** neighbours, int64_t* pairs,
                     const Search& search) {
  non_null("neighbours", neighbours);
  non_null("pairs", pairs);
  tercet::require((flags & ~(TERCET_FULL | TERCET_VECTORS | TERCET_DISTANCES)) == 0,
                  "form: expected a sum of TERCET_FULL, TERCET_VECTORS and TERCET_DISTANCES, got ",
                  flags);
  const md::NeighbourForm form{.full = (flags & TERCET_FULL) != 0,
                               .vectors = (flags & TERCET_VECTORS) != 0,
                               .distances = (flags & TERCET_DISTANCES) != 0};
  create("neighbours", neighbours, search(form), form);
  *pairs = (*neighbours)->list.size();
}

} // namespace

int tercet_find_neighbours(int structures, const int* atom_counts, const double* cells,
                           const int* periodic, const double* positions, double cutoff, int form,
                           tercet_neighbours** neighbours, int64_t* pairs) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const auto counts = host_copy<int>(exec, "atom_counts", atom_counts, structures);
    const auto vectors = host_copy<double>(exec, "cells", cells, Index{9} * structures);
    const auto flags = host_copy<int>(exec, "periodic", periodic, Index{3} * structures);
    std::vector<md::Box> boxes;
    Index atoms = 0;
    for (Index k = 0; k < structures; ++k) {
      tercet::require(counts[k] >= 0, "atom_counts: expected 0 or more, got ", counts[k]);
      try {
        boxes.push_back(box_of(&vectors[9 * k], &flags[3 * k]));
      } catch (const tercet::Error& error) {
        tercet::fail(error.what(), " in structure ", k);
      }
      atoms += counts[k];
    }
    keep_neighbours(form, neighbours, pairs, [&](const md::NeighbourForm& asked) {
      return md::find_neighbours(exec, boxes, std::vector<Index>(counts.begin(), counts.end()),
                                 CallerPositions(exec, positions, atoms).view(), cutoff, asked);
    });
  });
}

int tercet_list_neighbours(tercet_pair_list* list, const double* positions, int form,
                           tercet_neighbours** neighbours, int64_t* pairs) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const tercet_pair_list& state = find("list", list);
    keep_neighbours(form, neighbours, pairs, [&](const md::NeighbourForm& asked) {
      return md::export_neighbours(exec, state.list, state.box,
                                   move_atoms(exec, state, positions).view(), asked);
    });
  });
}

int tercet_read_neighbours(const tercet_neighbours* neighbours, int64_t* first, int* i, int* j,
                           int* shifts, double* vectors, double* distances) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const tercet_neighbours& kept = find("neighbours", neighbours);
    tercet::require(vectors == nullptr || kept.form.vectors,
                    "vectors: expected a list that was made with TERCET_VECTORS");
    tercet::require(distances == nullptr || kept.form.distances,
                    "distances: expected a list that was made with TERCET_DISTANCES");
    const auto copy = [&](const char* name, void* to, const auto& from) {
      using T = typename std::remove_cvref_t<decltype(from)>::value_type;
      if (to != nullptr) {
        const CallerArray<T> array(exec, name, to, static_cast<Index>(from.size()));
        Kokkos::deep_copy(exec, array.room(), from);
        array.store();
      }
    };
    copy("first", first, kept.list.first);
    copy("i", i, kept.list.i);
    copy("j", j, kept.list.j);
    copy("shifts", shifts, kept.list.shift);
    copy("vectors", vectors, kept.list.vectors);
    copy("distances", distances, kept.list.distances);
  });
}
