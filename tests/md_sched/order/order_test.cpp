// SPDX-License-Identifier: BSD-3-Clause

#include "md_sched/helpers.hpp"

#include "support/listener.hpp"

#include <tercet/core/detail/launch.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/md_sched/comparison.hpp>
#include <tercet/md_sched/reference.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tercet::md_sched::test {
namespace {

using detail::RandomStream;

const OrderOptions all_options[] = {
    {}, {.split = true}, {.sort_by = SortBy::distance}, {SortBy::distance, true}};

/// A shuffled subset of a large system's patches, and computes with many ties and near ties.
OrderInput random_input(int seed, int patch_count, int compute_count) {
  RandomStream random(seed);
  const auto coin = [&] { return random.integer(0, 1) == 0; };
  OrderInput input{{{61.3, 0, 0}, {20.1, 58.7, 0}, {20.1, -20.1, 61.3}}, {}, {}};
  for (int i = 0; i < patch_count; ++i) {
    input.patches.push_back({.pid = 1000 * i + random.integer(0, 999),
                             .same_host = coin(),
                             .same_node = coin(),
                             .is_local = coin(),
                             .pe_rank = i << (seed % 12),
                             .rank = coin() ? random.integer(0, 3) : max_rank});
    std::swap(input.patches.back(), input.patches[random.integer(0, i)]);
  }
  const auto offset = [&] {
    const int i = random.integer(0, 12);
    return ((i + 0.5) / 13 - 0.5) - ((i + random.integer(-1, 1) + 0.5) / 13 - 0.5);
  };
  for (int i = 0; i < compute_count; ++i) {
    input.computes.push_back({random.integer(0, patch_count - 1),
                              random.integer(0, patch_count - 1),
                              {offset(), offset(), offset()}});
  }
  return input;
}

template <class Comparison>
std::vector<int> order_by(const std::vector<Compute>& computes, const Comparison& before) {
  std::vector<int> order(computes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int i, int j) { return before(computes[i], computes[j]); });
  return order;
}

struct CompareNeighbours {
  ReversePriorityComparison before;
  View<const Compute*> computes;
  View<const int*> order;

  KOKKOS_FUNCTION void operator()(Index i, int& misplaced) const {
    const int a = order(i - 1);
    const int b = order(i);
    const bool in_order =
        a < b ? !before(computes(b), computes(a)) : before(computes(a), computes(b));
    misplaced += in_order ? 0 : 1;
  }
};

} // namespace

TEST_CASE("the order equals the reference and the comparisons") {
  int seed = 0;
  for (const auto& [patches, computes] : {std::pair{1, 0},
                                          {1, 1},
                                          {1, 14},
                                          {2, 33},
                                          {64, 500},
                                          {65, 2000},
                                          {900, 20},
                                          {9000, 40000}}) {
    CAPTURE(patches, computes);
    const OrderInput input = random_input(++seed, patches, computes);
    for (const OrderOptions& options : all_options) {
      CAPTURE(options.sort_by, options.split);
      CHECK((order_of(input, options) ==
             reference::sorted_order(input.patches, input.lattice, input.computes, options)));
    }
    CHECK((order_of(input) == order_by(input.computes, ReversePriorityComparison{
                                                           input.lattice, input.patches.data()})));
    CHECK((order_of(input, {.sort_by = SortBy::distance}) ==
           order_by(input.computes, DistanceComparison{input.lattice})));
  }
  CHECK(order_of({}).empty());
}

TEST_CASE("the comparison agrees with the order inside a kernel") {
  const ExecutionSpace exec;
  const OrderInput input = random_input(20, 30, 5000);
  const auto patches = to_device(exec, "patches", input.patches);
  const CompareNeighbours kernel{
      {input.lattice, patches.data()},
      to_device(exec, "computes", input.computes),
      to_device(exec, "order",
                reference::sorted_order(input.patches, input.lattice, input.computes))};
  int misplaced = -1;
  Kokkos::parallel_reduce("compare", detail::RangePolicy<>(exec, 1, 5000), kernel, misplaced);
  CHECK(misplaced == 0);
}

TEST_CASE("urgency follows host, node, pid % 251, rank and bit-reversed pe_rank") {
  OrderInput input;
  input.patches = {{.pid = 251, .same_host = false, .same_node = false},
                   {.pid = 1, .same_host = false, .same_node = false},
                   {.pid = 252, .same_host = false, .same_node = false},
                   {.pid = 0, .same_node = false, .pe_rank = -1, .rank = -1},
                   {.pid = 9, .pe_rank = 7, .rank = 1}};
  for (const int pe_rank : {0, 4, 2, 6, 1, 5, 3, 7}) {
    input.patches.push_back({.pid = 10 + pe_rank, .pe_rank = pe_rank});
  }
  std::vector<int> most_urgent_first;
  for (int i = 0; i < std::ssize(input.patches); ++i) {
    input.computes.push_back({i, i});
    most_urgent_first.push_back(i);
  }
  CHECK(order_of(input, {}, launch_order) == most_urgent_first);
  CHECK(lead_patch(input.patches.data(), {1, 2}) == 1);
  CHECK(lead_patch(input.patches.data(), {3, 2}) == 2);
}

TEST_CASE("distances are free of fused multiply-add") {
  // x * x = 1 + 2^-26 + 2^-54 rounds to 1 + 2^-26; fused with the sum, 2^-54 would survive.
  const volatile double unknown_to_the_compiler = 1 + 0x1p-27;
  const double x = unknown_to_the_compiler;
  const double y = -(1 + 0x1p-26);
  const Lattice lattice{{x, 0, 0}, {1, 0, 0}, {x, 0, 0}};
  const OrderInput input{lattice, {Patch{}}, {{0, 0, {x, y, 0}}, {0, 0, {0, y, x}}, {0, 0}}};
  CHECK(distance_squared(lattice, input.computes[0]) == 0);
  CHECK(distance_squared(lattice, input.computes[1]) == 0);
  CHECK(order_of(input, {.sort_by = SortBy::distance}) == std::vector{0, 1, 2});
}

TEST_CASE("the launch order reverses each group of the sorted order") {
  const ExecutionSpace exec;
  for (const int patch_count : {1, 2, 50}) {
    const OrderInput input = random_input(30 + patch_count, patch_count, 700);
    const auto remote = std::ranges::count_if(
        input.computes, [&](const Compute& c) { return !input.patches[c.patch0].is_local; });
    for (const OrderOptions& options : all_options) {
      auto expected = order_of(input, options);
      const Index first_group = options.split ? remote : 0;
      std::reverse(expected.begin(), expected.begin() + first_group);
      std::reverse(expected.begin() + first_group, expected.end());

      OrderPlan plan(exec, to_device(exec, "patches", input.patches), 1000, options);
      const auto computes = to_device(exec, "computes", input.computes);
      const View<int*> order("order", 700);
      CHECK(sorted_order(exec, plan, input.lattice, computes, order).remote_count == first_group);
      CHECK(launch_order(exec, plan, input.lattice, computes, order).remote_count == first_group);
      CHECK(to_host(exec, order) == expected);
    }
  }
}

TEST_CASE("ranks equal the reference in both variants") {
  const ExecutionSpace exec;
  const Machine machine{.hosts = 2, .nodes_per_host = 2, .pes_per_node = 5, .master_pe = 13};
  for (const int count : {0, 1, 300, 10000}) {
    auto patches = random_input(40, count, 0).patches;
    for (Patch& patch : patches) {
      patch.pe_rank = patch.pid % 5;
      patch.pid = std::numeric_limits<int>::max() - 200 * patch.pid;
      patch.rank = -1;
    }
    for (const RankVariant variant : {RankVariant::current, RankVariant::legacy}) {
      const auto view = to_device(exec, "patches", patches);
      assign_ranks(exec, machine, view, variant);
      CHECK(std::ranges::equal(to_host(exec, view), reference::ranks(machine, patches, variant), {},
                               &Patch::rank));
    }
  }
}

TEST_CASE("patches are described as the master sees them") {
  const ExecutionSpace exec;
  const PatchGrid grid(Box(Lattice{}), {PatchAxis{.count = 2}, PatchAxis{.count = 2}, PatchAxis{}});
  const auto describe = [&](const Machine& machine, const std::vector<int>& home_pe) {
    std::vector<std::vector<int>> rows;
    for (const Patch& p :
         to_host(exec, make_patches(exec, grid, machine, to_device(exec, "home_pe", home_pe),
                                    RankVariant::legacy))) {
      rows.push_back(
          {p.pid, int{p.same_host}, int{p.same_node}, int{p.is_local}, p.pe_rank, p.rank});
    }
    return rows;
  };
  using Rows = std::vector<std::vector<int>>;
  CHECK(describe({2, 2, 2, 5}, {3, 4, 5, 6}) ==
        Rows{{0, 0, 0, 0, 1, 0}, {1, 1, 1, 1, 0, 0}, {2, 1, 1, 1, 1, 2}, {3, 1, 0, 0, 0, 0}});
  CHECK(describe({}, {0, 0, 0, 0}) ==
        Rows{{0, 1, 1, 1, 0, 5}, {1, 1, 1, 0, 0, 4}, {2, 1, 1, 0, 0, 3}, {3, 1, 1, 1, 0, 2}});
  CHECK_THROWS_WITH(describe({2, 2, 2, 5}, {3, 4, 8, 6}), ContainsSubstring("got 8 for patch 2"));
  CHECK_THROWS_WITH(describe({2, 2, 2, 8}, {3, 4, 5, 6}), ContainsSubstring("master_pe"));
  CHECK_THROWS_WITH(describe({0, 2, 2, 0}, {3, 4, 5, 6}), ContainsSubstring("machine"));
}

TEST_CASE("patches that leave the order undefined are refused") {
  const auto with = [](const Patch& patch) {
    return OrderInput{{}, {{.pid = 7, .pe_rank = 3, .rank = 2}, {.pid = 8}, patch}, {{0, 2}}};
  };
  const Patch clash{.pid = 9, .pe_rank = 3, .rank = 2};
  CHECK_THROWS_WITH(order_of(with(clash)), ContainsSubstring("patches 0 and 2"));
  CHECK_NOTHROW(order_of(with(clash), {.sort_by = SortBy::distance}));
  CHECK_NOTHROW(order_of(with({.pid = 9, .same_host = false, .pe_rank = 3, .rank = 2})));
  CHECK_THROWS_WITH(order_of(with({.pid = 7, .rank = 1})), ContainsSubstring("got 7 again"));
  CHECK_THROWS_WITH(order_of(with({.pid = -1, .rank = 1})), ContainsSubstring("pid of 0 or more"));
  CHECK_THROWS_WITH(order_of(with({.rank = -1})), ContainsSubstring("patch 2: expected a rank"));
  CHECK_THROWS_WITH(order_of(with({.rank = max_rank + 1})), ContainsSubstring("a rank"));
  CHECK_THROWS_WITH(order_of(with({.pe_rank = -1})), ContainsSubstring("a pe_rank"));
}

TEST_CASE("bad computes are refused, the output is untouched and the plan lives on") {
  const ExecutionSpace exec;
  const OrderInput good = random_input(50, 10, 100);
  OrderPlan plan(exec, to_device(exec, "patches", good.patches), 100);
  const View<int*> order("order", 100);
  const auto apply = [&](const Lattice& lattice, const std::vector<Compute>& computes) {
    sorted_order(exec, plan, lattice, to_device(exec, "computes", computes), order);
  };
  for (const Compute& compute : {Compute{10, 0}, Compute{0, -1}, Compute{0, 0, {0, NAN, 0}},
                                 Compute{0, 0, {0, -NAN, 0}}, Compute{0, 0, {HUGE_VAL, 0, 0}}}) {
    auto computes = good.computes;
    computes[31] = computes[90] = compute;
    Kokkos::deep_copy(order, -1);
    CHECK_THROWS_WITH(apply(good.lattice, computes), ContainsSubstring("compute 31"));
    CHECK(to_host(exec, order) == std::vector<int>(100, -1));
    apply(good.lattice, good.computes);
    CHECK(to_host(exec, order) == order_of(good));
  }
  CHECK_THROWS_WITH(apply({.b = {0, NAN, 0}}, good.computes), ContainsSubstring("lattice"));
  CHECK_THROWS_WITH(apply({}, std::vector<Compute>(101)), ContainsSubstring("computes"));
  CHECK_THROWS_WITH(apply({}, std::vector<Compute>(99)), ContainsSubstring("order"));
}

TEST_CASE("applying a plan neither allocates nor fences globally") {
  const ExecutionSpace exec;
  const OrderInput input = random_input(60, 500, 40000);
  const auto computes = to_device(exec, "computes", input.computes);
  const auto positions = upload(std::vector<Vector>(40000));
  const PatchGrid grid = make_patch_grid(exec, Box(input.lattice), positions, {.cutoff = 9});
  OrderPlan order_plan(exec, to_device(exec, "patches", input.patches), 40000, {.split = true});
  BinningPlan binning_plan(exec, 40000);
  const View<int*> indices("indices", 40000);
  const View<Index*> first("first", grid.patch_count() + 1);

  using tercet::test::Listener;
  const Listener listener;
  launch_order(exec, order_plan, input.lattice, computes, indices);
  bin_atoms(exec, binning_plan, grid, positions, indices, first);
  CHECK(Listener::allocations == 0);
  CHECK(Listener::global_fences == 0);

  const View<int*> heard("heard", 1);
  Kokkos::fence("a global fence");
  CHECK(Listener::allocations > 0);
  CHECK(Listener::global_fences > 0);
}

} // namespace tercet::md_sched::test
