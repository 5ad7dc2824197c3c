// SPDX-License-Identifier: BSD-3-Clause

// Forces that reach the host patch by patch, in the order of their urgency.

#include "md_sched/forces/samples.hpp"

#include <tercet/md_sched/detail/list_state.hpp>
#include <tercet/md_sched/placement.hpp>

namespace tercet::md_sched::test {

TEST_CASE("streaming reports every patch once, with its final forces") {
  for (int seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    RandomStream random(300 + seed);
    const Sample sample = random_sample(random);
    PairList list =
        sample.list({.urgency = random_urgency(sample.grid(), random), .streaming = true});
    const auto expected = reference::forces(sample.expected_pairs(), sample.field(),
                                            terms_for(0, sample.patches.cutoff));
    for (int pass = 0; pass < 2; ++pass) {
      CHECK(relative_error(stream(list, sample).forces, expected.forces) < 1e-9);
    }
  }
}

TEST_CASE("untouched patches are reported afresh after a build or a change of precision") {
  const ExecutionSpace exec;
  Sample sample = liquid();
  PairList list = sample.list(
      {.computes = to_device(exec, "share", std::vector{Compute{}}), .streaming = true});
  const auto stream_as = [&]<class Real>(const Sample& state, Real /*precision*/) {
    compute_forces(exec, list, upload(state.atoms), Nonbonded(exec, state.field(), terms_for(0, 5)),
                   View<Real* [3]>("forces", state.atoms.size()), { .on_ready = [](int, auto) {} });
  };
  Sample stale = sample;
  stale.atoms[7][0] += 1;
  CHECK_THROWS_WITH(stream_as(stale, 0.0), ContainsSubstring("needs rebuilding"));
  const Streamed first = stream(list, sample);
  CHECK(std::ranges::count(first.forces, Vector{}) ==
        std::ssize(sample.atoms) - std::ssize(bins_of(sample.grid(), sample.atoms)[0]));
  stream_as(sample, 0.0F);
  CHECK(relative_error(stream(list, sample).forces, first.forces) < 1e-14);
  std::ranges::reverse(sample.atoms);
  build_list(exec, list, upload(sample.atoms));
  stream(list, sample);
}

TEST_CASE("the nodes' shares add up, and other hosts' patches come first") {
  const ExecutionSpace exec;
  const Sample sample = liquid();
  const PatchGrid grid = sample.grid();
  Machine machine{.hosts = 3, .nodes_per_host = 1, .pes_per_node = 2};
  const auto home_pe = place_patches(grid, machine, std::vector<Index>(27, 37));
  std::vector<Vector> sum(1000);
  for (; machine.master_pe < 6; machine.master_pe += 2) {
    const auto patches = make_patches(exec, grid, machine, to_device(exec, "home", home_pe));
    PairList list = sample.list({.urgency = urgency_keys(exec, patches),
                                 .computes = computes_of_node(exec, grid, machine, home_pe),
                                 .streaming = true});
    const Streamed share = stream(list, sample);
    for (int k = 0; k < 3000; ++k) {
      sum[k / 3][k % 3] += share.forces[k / 3][k % 3];
    }
    // The order of the launch is exact, unlike that in which threads finish.
    const auto runs = to_host(exec, tercet::detail::state_of(list).pages.of_patch);
    const auto described = to_host(exec, patches);
    bool in_order = true;
    for (const Patch& a : described) {
      for (const Patch& b : described) {
        in_order &=
            !more_urgent(a, b) || runs[a.pid].first + runs[a.pid].count <= runs[b.pid].first;
      }
    }
    CHECK(in_order);
    if (exec.concurrency() == 1) {
      CHECK(std::ranges::is_partitioned(share.pids,
                                        [&](int pid) { return !described[pid].same_host; }));
    }
  }
  const auto whole = reference::forces(sample.expected_pairs(), sample.field(), terms_for(0, 5));
  CHECK(relative_error(sum, whole.forces) < 1e-9);
}

TEST_CASE("placement bisects hosts and deals a serpentine walk") {
  const PatchGrid grid(Box({{20, 0, 0}, {0, 40, 0}, {0, 0, 10}}),
                       {PatchAxis{.count = 2}, PatchAxis{.count = 4}, PatchAxis{}});
  const std::vector<Index> even(8, 90);
  CHECK(place_patches(grid, {.hosts = 2}, even) == std::vector{0, 0, 0, 0, 1, 1, 1, 1});
  CHECK(place_patches(grid, {.pes_per_node = 4}, even) == std::vector{0, 3, 0, 3, 1, 2, 1, 2});
  CHECK(place_patches(grid, {.hosts = 2}, std::vector<Index>{290, 290, 90, 90, 90, 90, 90, 90}) ==
        std::vector{0, 0, 1, 1, 1, 1, 1, 1});
  CHECK(std::ranges::max(place_patches(grid, {.hosts = 1000000}, even)) < 1000000);
  CHECK_THROWS_WITH(place_patches(grid, {.hosts = 0}, even), ContainsSubstring("machine"));
}

} // namespace tercet::md_sched::test
