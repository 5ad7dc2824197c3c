// SPDX-License-Identifier: BSD-3-Clause

// The C++ side of python_calls.py: the same calls on the same tiny problems. It prints each call's
// name and its time in microseconds, which is the least median among short rounds of calls.

#include <tercet/grid.hpp>
#include <tercet/lattice.hpp>
#include <tercet/md_sched.hpp>

#include <algorithm>
#include <cstdio>

namespace {

using namespace tercet;

/// The wait for a call that only enqueues is not timed.
template <class Call>
void time_call(const ExecutionSpace& exec, const char* name, const Call& call) {
  std::vector<double> medians(40);
  for (double& median : medians) {
    std::vector<double> seconds(50);
    for (double& each : seconds) {
      const Kokkos::Timer timer;
      call();
      each = timer.seconds();
      exec.fence();
    }
    std::ranges::sort(seconds);
    median = seconds[seconds.size() / 2];
  }
  std::printf("%s %.2f\n", name, 1e6 * std::ranges::min(medians));
}

void time_grid(const ExecutionSpace& exec) {
  const grid::Mat3 cell{{{9, 0, 0}, {0, 9, 0}, {0, 0, 9}}};
  const grid::System system{cell, {{grid::spherical_shell(0, {1}, {1})}}, {{}}};
  const grid::Plan plan(exec, find_tasks(system, grid::periodic_level(cell, {8, 8, 8}), 1e-10));
  const View<double**> square("square", 1, 1);
  const View<double*> blocks("blocks", 1);
  const View<double*> values("values", plan.grid_size());
  time_call(exec, "collocate", [&] {
    pack_matrix(exec, plan, square, blocks);
    collocate(exec, plan, blocks, values);
  });
  time_call(exec, "integrate", [&] {
    integrate(exec, plan, values, blocks);
    unpack_matrix(exec, plan, blocks, square);
  });
}

void time_lattice(const ExecutionSpace& exec) {
  const lattice::SpinorField<double> field(exec, "field", {2, 2, 2, 2});
  const lattice::ContractionView<double> out("out", 16);
  time_call(exec, "contract", [&] { contract(exec, field, field, out); });
}

void time_md(const ExecutionSpace& exec) {
  namespace md = md_sched;
  const View<double*> memory =
      to_device(exec, "positions", std::vector{0.0, 0.0, 0.0, 3.0, 0.0, 0.0});
  const md::AnyPositions positions(memory.data(), {2, 3}, {3, 1});
  const md::Box box({{20, 0, 0}, {0, 20, 0}, {0, 0, 20}});
  time_call(exec, "neighbor_list",
            [&] { find_neighbours(exec, box, positions, 5, {.full = true}); });

  const md::PairList list(exec, make_patch_grid(exec, box, positions, {.cutoff = 5}), 2,
                          {.cutoff = 5});
  build_list(exec, list, positions);
  const std::vector<double> one{1};
  const md::Nonbonded terms(exec, {std::vector{0.0, 0.0}, std::vector{0, 0}, one, one},
                            {.cutoff = 5});
  const View<double* [3]> forces("forces", 2);
  time_call(exec, "compute_forces", [&] { compute_forces(exec, list, positions, terms, forces); });
}

} // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const ExecutionSpace exec;
  time_grid(exec);
  time_lattice(exec);
  time_md(exec);
}
