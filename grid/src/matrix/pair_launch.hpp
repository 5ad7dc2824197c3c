// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Runs a kernel on every task with a group of threads and some scratch memory each.

#include "plan/plan_data.hpp"

#include <tercet/core/detail/arch/warp.hpp>
#include <tercet/grid/polynomial.hpp>

#include <algorithm>

namespace tercet::grid::detail {

/// The loop of polynomial.hpp, shared among a GPU thread's vector lanes.
struct VectorLoop {
  const Team& team;

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int count, const F& f) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, count), f);
    sync_vector_lanes();
  }
};

template <int Count>
struct Sums {
  double at[Count]{};

  KOKKOS_FORCEINLINE_FUNCTION Sums& operator+=(const Sums& other) {
    for (int c = 0; c < Count; ++c) {
      at[c] += other.at[c];
    }
    return *this;
  }
};

/// The sums that add(0, sums) ... add(count - 1, sums) make, in a fixed order.
template <int Count, class Loop, class Add>
KOKKOS_FORCEINLINE_FUNCTION Sums<Count> sum_over(const Loop& loop, int count, const Add& add) {
  Sums<Count> sums;
  if constexpr (std::is_same_v<Loop, SerialLoop>) {
    loop(count, [&](int i) { add(i, sums); });
  } else {
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(loop.team, count), add, sums);
    loop(0, [](int /*none*/) {}); // Only to order these reads before the next loop's writes.
  }
  return sums;
}

/// Whether a CPU's threads would take longer to start and to stop than a step of the matrix side.
inline bool is_brief(const Summary& summary) {
  return summary.tasks <= 64 && summary.matrix_size <= 1 << 15;
}

template <class Kernel>
struct PairLauncher {
  Kernel kernel;
  Index first_task, end_task;
  Index scratch_size; ///< Doubles per task.
  Index slots;        ///< Tasks in flight.
  double* spill;      ///< The slots' memory, or null for the team's scratch.

  KOKKOS_FUNCTION void operator()(Index slot) const {
    constexpr Index run = 64;
    for (Index first = first_task + slot * run; first < end_task; first += slots * run) {
      for (Index task = first; task < first + run && task < end_task; ++task) {
        kernel(SerialLoop{}, task, spill + slot * scratch_size);
      }
    }
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index slot = Index{team.league_rank()} * team.team_size() + team.team_rank();
    double* scratch =
        spill != nullptr
            ? spill + slot * scratch_size
            : static_cast<double*>(team.thread_scratch(0).get_shmem(scratch_size * sizeof(double)));
    for (Index task = first_task + slot; task < end_task; task += slots) {
      kernel(VectorLoop{team}, task, scratch);
    }
  }
};

/// Calls kernel(loop, task, scratch) for the tasks of a piece, where `scratch` holds `scratch_size`
/// doubles.
template <class Kernel>
void for_each_pair(const std::string& label, const ExecutionSpace& exec, const PlanData& plan,
                   const MatrixPiece& piece, Index scratch_size, const Kernel& kernel) {
  const Index tasks = piece.end_pair - piece.first_pair;
  if (tasks == 0) {
    return;
  }
  const Index spill_slots = static_cast<Index>(plan.pair_scratch.size()) / scratch_size;
  PairLauncher<Kernel> launcher{kernel,       piece.first_pair, piece.end_pair,
                                scratch_size, spill_slots,      plan.pair_scratch.data()};
  if constexpr (Processor::has_warps) {
    // Small tasks share a warp. Every backend grants this much scratch, the host's too.
    constexpr int team_threads = 64;
    constexpr Index team_scratch_bytes = 32768;
    static_assert(Occupancy<team_threads, 1, team_scratch_bytes>::teams == 1);
    const Index bytes = scratch_size * Index{sizeof(double)};
    const int lanes = bytes <= 2048 ? 8 : bytes <= 6144 ? 16 : 32;
    const int team_size = has_device && 2 * bytes <= team_scratch_bytes ? team_threads / lanes : 1;
    const bool fits = bytes * team_size <= team_scratch_bytes;
    const Index teams = fits ? ceil_div<Index>(tasks, team_size) : std::min(tasks, spill_slots);
    launcher.slots = teams * team_size;
    // The usual low degrees need little scratch, so ten teams fit if the rare high degrees are kept
    // from taking the registers.
    TeamPolicy<Occupancy<team_threads, 10>::TeamBounds> policy(exec, static_cast<int>(teams),
                                                               team_size, lanes);
    if (fits) {
      launcher.spill = nullptr;
      policy.set_scratch_size(0, Kokkos::PerThread(bytes));
    }
    Kokkos::parallel_for(label, by_argument(policy), launcher);
  } else if (is_brief(plan.summary)) {
    launcher.slots = 1;
    launcher(0);
  } else {
    launcher.slots = std::min<Index>(exec.concurrency(), spill_slots);
    launcher.scratch_size = static_cast<Index>(plan.pair_scratch.size()) / launcher.slots;
    Kokkos::parallel_for(label, RangePolicy<>(exec, 0, launcher.slots), launcher);
  }
}

} // namespace tercet::grid::detail
