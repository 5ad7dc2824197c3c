// SPDX-License-Identifier: BSD-3-Clause

// Neighbour lists and pair lists.

#include "bindings.hpp"
#include "md/cells.hpp"

namespace tercet::python {
namespace {

/// Makes the arrays for a number of pairs: i, j and shift, and with the geometry also the vectors
/// and distances. It is Python's, because CuPy and PyTorch allocate much faster than a GPU's
/// driver.
using Allocator = nb::typed<nb::callable, std::vector<Array>(Index)>;

template <class Row, class Number>
View<Row*> rows_in(const Array& array, const Shape& shape) {
  return View<Row*>(reinterpret_cast<Row*>(array.flat<Number>(shape).data()), shape[0]);
}

md::NeighbourForm form_of(bool full, bool with_geometry, Index max_bytes,
                          const Allocator& allocator) {
  const auto allocate = [&allocator, with_geometry](Index pairs) {
    const nb::gil_scoped_acquire gil;
    const auto arrays = nb::cast<std::vector<Array>>(allocator(pairs));
    md::Neighbours views;
    views.i = rows_in<int, int>(arrays.at(0), {pairs});
    views.j = rows_in<int, int>(arrays.at(1), {pairs});
    views.shift = rows_in<md::Indices, int>(arrays.at(2), {pairs, 3});
    if (with_geometry) {
      views.vectors = rows_in<md::Vector, double>(arrays.at(3), {pairs, 3});
      views.distances = rows_in<double, double>(arrays.at(4), {pairs});
    }
    return views;
  };
  return {.full = full,
          .vectors = with_geometry,
          .distances = with_geometry,
          .max_bytes = max_bytes,
          .allocate = allocate};
}

Array starts_of_rows(const md::Neighbours& list) {
  return {"first", list.first, dtype_of<Index>, {static_cast<Index>(list.first.extent(0))}};
}

/// Returns where the rows start, if the caller wants the geometry.
std::optional<Array> find_pairs(const Stream& stream, const Array& positions,
                                const HostArray<double>& cell, const HostArray<bool>& periodic,
                                const std::optional<HostArray<Index>>& atom_counts, double cutoff,
                                bool full, bool with_geometry, Index max_bytes,
                                const Allocator& allocator) {
  const md::NeighbourForm form = form_of(full, with_geometry, max_bytes, allocator);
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
  return with_geometry ? std::optional(starts_of_rows(list)) : std::nullopt;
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

Array export_list(const md::PairList& list, const Stream& stream, const Array& positions,
                  const HostArray<double>& cell, const HostArray<bool>& periodic, bool full,
                  Index max_bytes, const Allocator& allocator) {
  return starts_of_rows(call(stream, [&](const ExecutionSpace& exec) {
    return export_neighbours(exec, list, box_from(cell, periodic), positions_in(positions),
                             form_of(full, true, max_bytes, allocator));
  }));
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
