// SPDX-License-Identifier: BSD-3-Clause

// Recorded answers and real structures. These tests skip where the data is absent.

#include "md_sched/helpers.hpp"

#include "support/files.hpp"
#include <tercet/io/npz.hpp>
#include <tercet/io/structure.hpp>

#include <tercet/md_sched/comparison.hpp>
#include <tercet/md_sched/reference.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::md_sched::test {
namespace {

using tercet::test::data_path;

/// One case of order_golden.npz.
class Recorded {
public:
  Recorded(const io::Npz& file, std::string name) : file_(file), prefix_(std::move(name) + '.') {}

  template <class T = int>
  [[nodiscard]] std::vector<T> get(const std::string& field) const {
    return file_.array(prefix_ + field).values<T>();
  }

  [[nodiscard]] bool has_geometry() const { return file_.contains(prefix_ + "dims"); }

  [[nodiscard]] OrderInput input(const std::string& rank_field) const {
    const auto m = get<double>("lattice");
    OrderInput input{{{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}}, {}, {}};
    const auto host = get("same_host");
    const auto node = get("same_node");
    const auto local = get("is_local");
    const auto pe_rank = get("pe_rank");
    const auto rank = get(rank_field);
    for (int i = 0; i < std::ssize(rank); ++i) {
      input.patches.push_back({i, host[i] != 0, node[i] != 0, local[i] != 0, pe_rank[i], rank[i]});
    }
    const auto pid = get("pid");
    const auto offset = get<double>("offset");
    const auto shift = has_geometry() ? get("shift") : std::vector<int>(offset.size());
    for (std::size_t i = 0; i < pid.size() / 2; ++i) {
      input.computes.push_back({pid[2 * i],
                                pid[2 * i + 1],
                                {offset[3 * i], offset[3 * i + 1], offset[3 * i + 2]},
                                {shift[3 * i], shift[3 * i + 1], shift[3 * i + 2]}});
    }
    return input;
  }

  [[nodiscard]] PatchGrid grid() const {
    Kokkos::Array<PatchAxis, 3> axes;
    AxisFlags periodic{};
    for (int d = 0; d < 3; ++d) {
      axes[d] = {get("dims")[d], get("away")[d], get<double>("length")[d],
                 get<double>("origin")[d]};
      periodic[d] = get("periodic")[d] != 0;
    }
    return {Box(input("rank").lattice, periodic), axes};
  }

private:
  const io::Npz& file_;
  std::string prefix_;
};

/// Keeps only the patches that a compute uses, in another order.
OrderInput used_patches_only(const OrderInput& input) {
  OrderInput subset{input.lattice, {}, input.computes};
  std::vector<int> new_index(input.patches.size(), -1);
  for (Compute& compute : subset.computes) {
    for (int* patch : {&compute.patch1, &compute.patch0}) {
      if (new_index[*patch] < 0) {
        new_index[*patch] = static_cast<int>(subset.patches.size());
        subset.patches.push_back(input.patches[*patch]);
      }
      *patch = new_index[*patch];
    }
  }
  return subset;
}

/// The patch at the per-axis minimum of the two unwrapped indices, whose PE runs the compute.
int owner_of(const PatchGrid& grid, const Compute& compute) {
  Indices owner = grid.indices(compute.patch0);
  const Indices other = grid.indices(compute.patch1);
  for (int d = 0; d < 3; ++d) {
    if (other[d] + compute.shift[d] * grid.axis(d).count < owner[d]) {
      owner[d] = other[d];
    }
  }
  return grid.pid(owner);
}

bool same_patch(const Patch& a, const Patch& b) {
  return a.pid == b.pid && a.same_host == b.same_host && a.same_node == b.same_node &&
         a.is_local == b.is_local && a.pe_rank == b.pe_rank && a.rank == b.rank;
}

double largest_difference(std::span<const io::Point> points, const io::Array& array) {
  const auto expected = array.values<double>({std::ssize(points), 3});
  double largest = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    largest = std::max(largest, std::abs(points[i / 3][i % 3] - expected[i]));
  }
  return largest;
}

Index pairs_in_file(const std::string& name, double cutoff) {
  const io::Structure structure = io::read_structure(data_path("md_sched/data/" + name));
  const auto vector = [](const io::Point& p) { return Vector{p[0], p[1], p[2]}; };
  std::vector<Vector> atoms(structure.positions.size());
  std::ranges::transform(structure.positions, atoms.begin(), vector);
  const Box box({vector(structure.cell[0]), vector(structure.cell[1]), vector(structure.cell[2])},
                {structure.periodic[0], structure.periodic[1], structure.periodic[2]});
  return pairs_in_computes(grid_for(box, atoms, {.cutoff = cutoff}), atoms, cutoff);
}

} // namespace

TEST_CASE("all four orders equal NAMD's in the recorded cases") {
  const io::Npz file(data_path("md_sched/data/order_golden.npz"));
  const auto names = file.array("cases").values<std::string>();
  CHECK(names.size() == 9);
  for (const std::string& name : names) {
    CAPTURE(name);
    const Recorded recorded(file, name);
    const auto check = [&](const char* field, const OrderInput& input,
                           const OrderOptions& options) {
      CAPTURE(field);
      const auto expected = recorded.get(field);
      CHECK(order_of(input, options) == expected);
      CHECK(order_of(used_patches_only(input), options) == expected);
      CHECK(reference::sorted_order(input.patches, input.lattice, input.computes, options) ==
            expected);
    };
    const OrderInput current = recorded.input("rank");
    check("order", current, {});
    check("order_distance", current, {.sort_by = SortBy::distance});
    check("order_legacy", recorded.input("rank_legacy"), {});
    check("order_legacy_split", recorded.input("rank_legacy"), {.split = true});

    CHECK(std::ranges::equal(current.patches, recorded.get<std::uint64_t>("patch_key"), {},
                             [](const Patch& patch) { return urgency_key(patch); }));
    CHECK(std::ranges::equal(
        current.computes, recorded.get<double>("dist2"), {},
        [&](const Compute& compute) { return distance_squared(current.lattice, compute); }));
    CHECK(
        std::ranges::equal(current.computes, recorded.get("lead"), {}, [&](const Compute& compute) {
          return lead_patch(current.patches.data(), compute);
        }));
  }
}

TEST_CASE("patches, ranks and computes equal the recorded ones bit for bit") {
  const ExecutionSpace exec;
  const io::Npz file(data_path("md_sched/data/order_golden.npz"));
  int checked = 0;
  for (const std::string& name : file.array("cases").values<std::string>()) {
    CAPTURE(name);
    const Recorded recorded(file, name);
    if (!recorded.has_geometry()) {
      continue;
    }
    const PatchGrid grid = recorded.grid();
    const auto sizes = recorded.get("machine");
    const auto patches = [&](RankVariant variant) {
      return to_host(exec, make_patches(exec, grid, {sizes[0], sizes[1], sizes[2], sizes[3]},
                                        to_device(exec, "home", recorded.get("home_pe")), variant));
    };
    const OrderInput expected = recorded.input("rank");
    CHECK(std::ranges::equal(patches(RankVariant::current), expected.patches, same_patch));
    CHECK(std::ranges::equal(patches(RankVariant::legacy), recorded.input("rank_legacy").patches,
                             same_patch));

    auto computes = computes_of(grid);
    std::erase_if(computes, [&](const Compute& compute) {
      return !expected.patches[owner_of(grid, compute)].same_node;
    });
    CHECK(same_computes(computes, expected.computes));
    ++checked;
  }
  CHECK(checked == 8);
}

TEST_CASE("real structure files give the recorded positions, cells and pair counts") {
  for (const std::string name :
       {"spc216.gro", "tip3p.pdb", "trpzip2_truncoct.pdb.gz", "dhfr_vacuum.pdb.gz", "dhfr.pdb.gz",
        "adk_dodecahedron.gro.gz", "apoa1.pdb.gz"}) {
    CAPTURE(name);
    const io::Npz system(data_path("md_sched/data/" + name.substr(0, name.find('.')) + ".npz"));
    const io::Structure structure = io::read_structure(data_path("md_sched/data/" + name));
    CHECK(largest_difference(structure.positions, system.array("pos")) < 1e-12);
    CHECK(largest_difference(structure.cell, system.array("box")) < 1e-12);
    CHECK(std::ranges::equal(structure.periodic, system.array("periodic").values<int>()));
    CHECK(pairs_in_file(name, system.array("cutoff").scalar<double>()) ==
          system.array("n_pairs").scalar<Index>());
  }
  CHECK(pairs_in_file("cd2i4o12.xyz", 5) == 218);
  CHECK(pairs_in_file("cd2i4o12.xyz", 12) == 1954);
  CHECK(pairs_in_file("hybrid36_water.pdb.gz", 5) == 62471);
  CHECK(pairs_in_file("alanine_8decimals.gro.gz", 5) == 52911);
}

} // namespace tercet::md_sched::test
