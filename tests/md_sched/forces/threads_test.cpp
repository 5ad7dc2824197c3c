// SPDX-License-Identifier: BSD-3-Clause

#include "md_sched/list_helpers.hpp"

#include "support/threads.hpp"

namespace tercet::md_sched::test {
namespace {

using tercet::test::print_digest;

void print_digests(const Sample& sample) {
  const ExecutionSpace exec;
  const PatchGrid grid = sample.grid();
  std::vector<int> binned;
  for (const auto& bin : bins_of(grid, sample.atoms)) {
    binned.insert(binned.end(), bin.begin(), bin.end());
    binned.push_back(-1);
  }
  print_digest("bins", binned);

  const auto computes = computes_of(grid);
  std::vector<Vector> described;
  for (const Compute& compute : computes) {
    described.insert(described.end(),
                     {compute.offset, Vector{1.0 * compute.patch0, 1.0 * compute.patch1, 0}});
  }
  print_digest("computes", described);

  std::vector<int> home_pe(grid.patch_count());
  for (int pid = 0; pid < grid.patch_count(); ++pid) {
    home_pe[pid] = pid % 8;
  }
  const auto patches = make_patches(exec, grid, {.hosts = 2, .pes_per_node = 4},
                                    to_device(exec, "home_pe", home_pe));
  print_digest("order", order_of({grid.box().lattice(), to_host(exec, patches), computes}));

  const NonbondedOptions options{.cutoff = sample.patches.cutoff, .ewald_alpha = 0.5};
  for (const bool repeatable : {false, true}) {
    PairList list = sample.list({.repeatable = repeatable});
    const Pairs pairs = export_pairs(exec, list, upload(sample.atoms), true);
    print_digest("pairs", to_host(exec, pairs.atoms));
    print_digest("separations", to_host(exec, pairs.separations));
    for (const auto& result :
         {forces_of<float>(list, sample, options), forces_of<double>(list, sample, options)}) {
      print_digest("energies", result.totals.energy);
      print_digest("virial", result.totals.virial);
      if (repeatable) {
        print_digest("forces", result.forces);
      }
    }
  }
}

} // namespace

TEST_CASE("print the digests of all that should repeat", "[.digests]") {
  tercet::test::print_thread_count();
  print_digests(block_of(24, Box({{60, 0, 0}, {5, 60, 0}, {0, 5, 60}}), {.cutoff = 5}));
  for (int seed = 0; seed < 4; ++seed) {
    RandomStream random(600 + seed);
    print_digests(random_sample(random));
  }
}

TEST_CASE("results are the same, bit for bit, for any number of threads") {
  tercet::test::check_digests_repeat("tests/test_md_lists");
}

} // namespace tercet::md_sched::test
