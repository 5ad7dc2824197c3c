// SPDX-License-Identifier: BSD-3-Clause

// Patches, computes and their priority order. Python has a column for each member of the structs.

#include "bindings.hpp"
#include "md/cells.hpp"

namespace tercet::python {
namespace {

using EachCompute = Kokkos::RangePolicy<Kokkos::IndexType<Index>>;

/// The members pid, same_host, same_node, is_local, pe_rank and rank.
constexpr Index patch_columns = 6;

std::tuple<md::PatchGrid, std::vector<Index>>
cut_into_patches(const Stream& stream, const Array& array, const HostArray<double>& cell,
                 const HostArray<bool>& periodic, double cutoff, double skin, double padding,
                 double margin, const std::array<bool, 3>& two_away) {
  return call(stream, [&](const ExecutionSpace& exec) {
    const md::AnyPositions positions = positions_in(array);
    const md::PatchGrid grid =
        make_patch_grid(exec, box_from(cell, periodic), positions,
                        {cutoff, skin, padding, margin, {two_away[0], two_away[1], two_away[2]}});
    return std::tuple(grid, count_atoms(exec, grid, positions));
  });
}

void split_computes(const ExecutionSpace& exec, const View<md::Compute*>& computes,
                    const AnyView<int* [2]>& patches, const AnyView<double* [3]>& offsets,
                    const AnyView<int* [3]>& shifts) {
  Kokkos::parallel_for(
      "tercet::python::split_computes", EachCompute(exec, 0, computes.extent(0)),
      KOKKOS_LAMBDA(Index n) {
        patches(n, 0) = computes(n).patch0;
        patches(n, 1) = computes(n).patch1;
        for (int d = 0; d < 3; ++d) {
          offsets(n, d) = computes(n).offset[d];
          shifts(n, d) = computes(n).shift[d];
        }
      });
}

template <class Integer>
View<md::Compute*> joined_computes(const ExecutionSpace& exec, const Array& pairs,
                                   const Array& separations) {
  const auto patches = pairs.view<const Integer* [2]>({any_extent, 2});
  const Index count = patches.extent(0);
  const auto offsets = separations.view<const double* [3]>({count, 3});
  const auto computes = allocate<md::Compute*>(exec, "tercet::python::computes", count);
  Kokkos::parallel_for(
      "tercet::python::join_computes", EachCompute(exec, 0, count), KOKKOS_LAMBDA(Index n) {
        // An index that no int holds must stay out of range, so that the order refuses it.
        const auto narrowed = [](Index patch) {
          return patch == static_cast<int>(patch) ? static_cast<int>(patch) : -1;
        };
        computes(n) = {narrowed(patches(n, 0)),
                       narrowed(patches(n, 1)),
                       {offsets(n, 0), offsets(n, 1), offsets(n, 2)}};
      });
  return computes;
}

void write_computes(const md::PatchGrid& grid, const Stream& stream, const Array& patches,
                    const Array& offsets, const Array& shifts) {
  call(stream, [&](const ExecutionSpace& exec) {
    const Index count = grid.compute_count();
    const auto computes = allocate<md::Compute*>(exec, "tercet::python::computes", count);
    list_computes(exec, grid, computes);
    split_computes(exec, computes, patches.view<int* [2]>({count, 2}),
                   offsets.view<double* [3]>({count, 3}), shifts.view<int* [3]>({count, 3}));
    exec.fence("tercet::python::computes");
  });
}

NumPyArray describe_patches(const md::PatchGrid& grid, const md::Machine& machine,
                            const HostArray<int>& home_pe, const std::string& variant) {
  const auto ranks = choice<md::RankVariant>("variant", variant, {"current", "legacy"});
  const std::vector<md::Patch> patches = call({}, [&](const ExecutionSpace& exec) {
    const View<int*> homes = to_device(exec, "tercet::python::home_pe", values_of(home_pe));
    return to_host(exec, make_patches(exec, grid, machine, homes, ranks));
  });
  std::vector<int> table;
  for (const md::Patch& p : patches) {
    table.insert(table.end(),
                 {p.pid, int{p.same_host}, int{p.same_node}, int{p.is_local}, p.pe_rank, p.rank});
  }
  return to_numpy(table, {std::ssize(patches), patch_columns});
}

void order_computes(const Stream& stream, const HostArray<int>& patch_table, const Array& pairs,
                    const Array& offsets, const HostArray<double>& cell, const std::string& sort_by,
                    bool split, bool for_launch, const Array& out) {
  const md::OrderOptions options{choice<md::SortBy>("sort_by", sort_by, {"priority", "distance"}),
                                 split};
  std::vector<md::Patch> patches(patch_table.size() / patch_columns);
  for (std::size_t n = 0; n < patches.size(); ++n) {
    const int* row = patch_table.data() + patch_columns * n;
    patches[n] = {row[0], row[1] != 0, row[2] != 0, row[3] != 0, row[4], row[5]};
  }
  call(stream, [&](const ExecutionSpace& exec) {
    const View<md::Compute*> computes = pairs.holds<int>()
                                            ? joined_computes<int>(exec, pairs, offsets)
                                            : joined_computes<Index>(exec, pairs, offsets);
    const auto count = static_cast<Index>(computes.extent(0));
    const md::OrderPlan plan(exec, to_device(exec, "tercet::python::patches", patches), count,
                             options);
    (for_launch ? md::launch_order : md::sorted_order)(exec, plan, lattice_from(cell), computes,
                                                       out.view<int*>({count}));
  });
}

} // namespace

void bind_order(nb::module_& native) {
  nb::class_<md::Machine>(native, "Machine").def(nb::init<int, int, int, int>());
  nb::class_<md::PatchGrid>(native, "PatchGrid")
      .def_static("cut", cut_into_patches)
      .def_prop_ro("shape",
                   [](const md::PatchGrid& grid) {
                     return std::tuple(grid.axis(0).count, grid.axis(1).count, grid.axis(2).count);
                   })
      .def_prop_ro("compute_count", [](const md::PatchGrid& grid) { return grid.compute_count(); })
      .def("cell",
           [](const md::PatchGrid& grid) {
             const auto& [a, b, c] = grid.box().lattice();
             return to_numpy(std::vector{a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]},
                             {3, 3});
           })
      .def("computes", write_computes)
      .def("place",
           [](const md::PatchGrid& grid, const md::Machine& machine,
              const HostArray<Index>& atom_counts) {
             const Turn turn;
             return place_patches(grid, machine, values_of(atom_counts));
           })
      .def("patches", describe_patches);
  native.def("order_computes", order_computes);
}

} // namespace tercet::python
