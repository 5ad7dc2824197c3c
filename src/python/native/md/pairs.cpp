// SPDX-License-Identifier: BSD-3-Clause

// Neighbour lists and pair lists.

#include "bindings.hpp"
#include "md/cells.hpp"

namespace tercet::python {
namespace {

/// i, j and shift, and then first, vectors and distances if the caller wants more than those.
std::vector<Array> arrays_of(const md::Neighbours& list, bool with_geometry) {
  const Index pairs = list.size();
  std::vector<Array> arrays{{"i", list.i, dtype_of<int>, {pairs}},
                            {"j", list.j, dtype_of<int>, {pairs}},
                            {"shift", list.shift, dtype_of<int>, {pairs, 3}}};
  if (with_geometry) {
    arrays.emplace_back("first", list.first, dtype_of<Index>,
                        Shape{static_cast<Index>(list.first.extent(0))});
    arrays.emplace_back("vectors", list.vectors, dtype_of<double>, Shape{pairs, 3});
    arrays.emplace_back("distances", list.distances, dtype_of<double>, Shape{pairs});
  }
  return arrays;
}

md::NeighbourForm form_of(bool full, bool with_geometry, Index max_bytes) {
  return {
      .full = full, .vectors = with_geometry, .distances = with_geometry, .max_bytes = max_bytes};
}

std::vector<Array> find_pairs(const Stream& stream, const Array& positions,
                              const HostArray<double>& cell, const HostArray<bool>& periodic,
                              const std::optional<HostArray<Index>>& atom_counts, double cutoff,
                              bool full, bool with_geometry, Index max_bytes) {
  const md::NeighbourForm form = form_of(full, with_geometry, max_bytes);
  const md::Neighbours list = call(stream, [&](const ExecutionSpace& exec) {
    if (!atom_counts) {
      return find_neighbours(exec, box_from(cell, periodic), positions_in(positions), cutoff, form);
    }
    std::vector<md::Box> boxes(atom_counts->size());
    for (std::size_t structure = 0; structure < boxes.size(); ++structure) {
      boxes[structure] = box_from(cell, periodic, structure);
    }
    return find_neighbours(exec, boxes, values_of(*atom_counts), positions_in(positions), cutoff,
                           form);
  });
  return arrays_of(list, with_geometry);
}

md::PairList make_list(const Stream& stream, const Array& array, const HostArray<double>& cell,
                       const HostArray<bool>& periodic, double cutoff, double skin,
                       const HostArray<int>& exclusions, Index ghost_count, bool repeatable,
                       Index max_bytes) {
  std::vector<md::AtomPair> excluded(exclusions.size() / 2);
  for (std::size_t pair = 0; pair < excluded.size(); ++pair) {
    excluded[pair] = {exclusions.data()[2 * pair], exclusions.data()[2 * pair + 1]};
  }
  return call(stream, [&](const ExecutionSpace& exec) {
    const md::AnyPositions positions = positions_in(array);
    const md::PatchGrid grid = make_patch_grid(exec, box_from(cell, periodic), positions,
                                               {.cutoff = cutoff, .skin = skin});
    const md::PairList list(exec, grid, positions.extent(0),
                            {.cutoff = cutoff,
                             .skin = skin,
                             .exclusions = to_device(exec, "tercet::python::exclusions", excluded),
                             .repeatable = repeatable,
                             .max_bytes = max_bytes,
                             .ghost_count = ghost_count});
    build_list(exec, list, positions);
    return list;
  });
}

void change_cell(const md::PairList& list, const HostArray<double>& cell) {
  call({}, [&](const ExecutionSpace& exec) {
    about("cell", [&] { set_cell(exec, list, lattice_from(cell)); });
  });
}

bool update_list(const md::PairList& list, const Stream& stream, const Array& positions) {
  return call(stream, [&](const ExecutionSpace& exec) {
    const bool is_stale = needs_rebuild(exec, list, positions_in(positions));
    if (is_stale) {
      build_list(exec, list, positions_in(positions));
    }
    return is_stale;
  });
}

std::vector<Array> export_list(const md::PairList& list, const Stream& stream,
                               const Array& positions, const HostArray<double>& cell,
                               const HostArray<bool>& periodic, bool full, Index max_bytes) {
  const md::Neighbours pairs = call(stream, [&](const ExecutionSpace& exec) {
    return export_neighbours(exec, list, box_from(cell, periodic), positions_in(positions),
                             form_of(full, true, max_bytes));
  });
  return arrays_of(pairs, true);
}

} // namespace

void bind_pairs(nb::module_& native) {
  native.def("find_neighbours", find_pairs);
  nb::class_<md::PairList>(native, "PairList")
      .def(nb::new_(&make_list))
      .def("set_cell", change_cell)
      .def("update", update_list)
      .def("neighbours", export_list)
      .def("count", [](const md::PairList& list, const Stream& stream, const Array& positions) {
        return call(stream, [&](const ExecutionSpace& exec) {
          return count_pairs(exec, list, positions_in(positions));
        });
      });
}

} // namespace tercet::python
