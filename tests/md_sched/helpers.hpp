// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/views.hpp>
#include <tercet/md_sched/binning.hpp>
#include <tercet/md_sched/order.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <vector>

/// Runs the device calls on host data.
namespace tercet::md_sched::test {

using Catch::Matchers::ContainsSubstring;

inline View<double* [3]> upload(const std::vector<Vector>& atoms) {
  const ExecutionSpace exec;
  const View<double* [3]> positions("positions", atoms.size());
  const auto host = Kokkos::create_mirror_view(positions);
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    for (int k = 0; k < 3; ++k) {
      host(i, k) = atoms[i][k];
    }
  }
  Kokkos::deep_copy(positions, host);
  return positions;
}

inline PatchGrid
    grid_for(const Box& box, const std::vector<Vector>& atoms, const PatchOptions& options) {
  return make_patch_grid(ExecutionSpace(), box, upload(atoms), options);
}

inline std::vector<int> counts_of(const PatchGrid& grid) {
  return {grid.axis(0).count, grid.axis(1).count, grid.axis(2).count};
}

/// The atoms of each patch.
inline std::vector<std::vector<int>> bins_of(const PatchGrid& grid,
                                             const std::vector<Vector>& positions) {
  const ExecutionSpace exec;
  BinningPlan plan(exec, std::ssize(positions));
  const View<int*> atoms_view("atoms", positions.size());
  const View<Index*> first_view("first", grid.patch_count() + 1);
  bin_atoms(exec, plan, grid, upload(positions), atoms_view, first_view);
  const auto atoms = to_host(exec, atoms_view);
  const auto first = to_host(exec, first_view);
  REQUIRE(first.front() == 0);
  REQUIRE(first.back() == std::ssize(positions));
  std::vector<std::vector<int>> bins(grid.patch_count());
  for (Index pid = 0; pid < grid.patch_count(); ++pid) {
    bins[pid].assign(atoms.begin() + first[pid], atoms.begin() + first[pid + 1]);
  }
  return bins;
}

inline std::vector<Compute> computes_of(const PatchGrid& grid) {
  const ExecutionSpace exec;
  const View<Compute*> computes("computes", grid.compute_count());
  list_computes(exec, grid, computes);
  return to_host(exec, computes);
}

inline bool same_computes(const std::vector<Compute>& a, const std::vector<Compute>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const Compute& x, const Compute& y) {
    return x.patch0 == y.patch0 && x.patch1 == y.patch1 && x.offset == y.offset &&
           x.shift == y.shift;
  });
}

/// The pairs within the cutoff that a force kernel would meet by running every compute.
inline Index pairs_in_computes(const PatchGrid& grid, const std::vector<Vector>& atoms,
                               double cutoff) {
  std::vector<std::vector<Vector>> patches;
  for (const auto& bin : bins_of(grid, atoms)) {
    patches.emplace_back();
    for (const int atom : bin) {
      patches.back().push_back(grid.locate(atoms[atom]).relative);
    }
  }
  const double limit = (cutoff - 1e-9) * (cutoff - 1e-9);
  Index pairs = 0;
  for (const Compute& compute : computes_of(grid)) {
    const Vector offset = grid.box().lattice().cartesian(compute.offset);
    const auto& left = patches[compute.patch0];
    const auto& right = patches[compute.patch1];
    for (std::size_t i = 0; i < left.size(); ++i) {
      for (std::size_t j = is_self(compute) ? i + 1 : 0; j < right.size(); ++j) {
        const double x = left[i][0] + offset[0] - right[j][0];
        const double y = left[i][1] + offset[1] - right[j][1];
        const double z = left[i][2] + offset[2] - right[j][2];
        pairs += x * x + y * y + z * z < limit ? 1 : 0;
      }
    }
  }
  return pairs;
}

/// Everything that an order depends on.
struct OrderInput {
  Lattice lattice;
  std::vector<Patch> patches;
  std::vector<Compute> computes;
};

inline std::vector<int> order_of(const OrderInput& input, const OrderOptions& options = {},
                                 decltype(&sorted_order) write = sorted_order) {
  const ExecutionSpace exec;
  OrderPlan plan(exec, to_device(exec, "patches", input.patches), std::ssize(input.computes),
                 options);
  const View<int*> order("order", input.computes.size());
  write(exec, plan, input.lattice, to_device(exec, "computes", input.computes), order);
  return to_host(exec, order);
}

} // namespace tercet::md_sched::test
