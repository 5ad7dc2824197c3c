// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/patch_grid.hpp>

#include <cstdint>

namespace tercet::md_sched {

/// The largest Patch::rank.
inline constexpr int max_rank = (1 << 30) - 1;

/// A patch as the master PE (the worker thread that drives the GPU) sees it.
struct Patch {
  int pid = 0;           ///< Its number in the whole system, from 0.
  bool same_host = true; ///< Whether its home PE runs on the master's machine.
  bool same_node = true; ///< Whether its home PE is in the master's process.
  bool is_local = true;  ///< Its group in the legacy split order.
  int pe_rank = 0;       ///< The home PE's index in its node; read only if `same_node`.
  int rank = 0;          ///< NAMD's reversePriorityRankInPe; read only if `same_node`.
};

namespace detail {

inline constexpr std::uint32_t priority_levels = 251;

/// NAMD's PATCH_PRIORITY, less one.
KOKKOS_INLINE_FUNCTION std::uint32_t patch_priority(int pid) {
  return static_cast<std::uint32_t>(pid) % priority_levels;
}

KOKKOS_INLINE_FUNCTION std::uint32_t reverse_bits(std::uint32_t x) {
  x = (x & 0x55555555U) << 1U | (x >> 1U & 0x55555555U);
  x = (x & 0x33333333U) << 2U | (x >> 2U & 0x33333333U);
  x = (x & 0x0f0f0f0fU) << 4U | (x >> 4U & 0x0f0f0f0fU);
  x = (x & 0x00ff00ffU) << 8U | (x >> 8U & 0x00ff00ffU);
  return x << 16U | x >> 16U;
}

} // namespace detail

/// NAMD's urgency as one number; smaller is more urgent. Other hosts come first, then other nodes.
/// Off the node, the smaller (pid % 251, pid) wins; on it, the larger rank and then the smaller
/// bit-reversed pe_rank.
KOKKOS_INLINE_FUNCTION std::uint64_t urgency_key(const Patch& patch) {
  const std::uint64_t place = (patch.same_host ? 2U : 0U) | (patch.same_node ? 1U : 0U);
  const std::uint64_t middle = patch.same_node ? max_rank - static_cast<std::uint32_t>(patch.rank)
                                               : detail::patch_priority(patch.pid);
  const std::uint64_t low = patch.same_node
                                ? detail::reverse_bits(static_cast<std::uint32_t>(patch.pe_rank))
                                : static_cast<std::uint32_t>(patch.pid);
  return place << 62U | middle << 32U | low;
}

/// Whether the forces of `a` are awaited strictly more urgently than those of `b`.
KOKKOS_INLINE_FUNCTION bool more_urgent(const Patch& a, const Patch& b) {
  return urgency_key(a) < urgency_key(b);
}

/// The job's processors. PEs are numbered consecutively, node by node and host by host.
struct Machine {
  int hosts = 1;          ///< Machines.
  int nodes_per_host = 1; ///< Processes on each machine.
  int pes_per_node = 1;   ///< Worker threads in each process.
  int master_pe = 0;      ///< The PE that drives this GPU.
};

/// NAMD's two ways to rank patches.
enum class RankVariant {
  current, ///< CudaComputeNonbonded: every PE's ranks start at 2.
  legacy   ///< ComputeNonbondedCUDA: the master PE's ranks start at 2, the others' at 0.
};

/// Sets the rank of each patch: a PE's patches are numbered by descending (pid % 251, pid), and
/// patches off the node get 0. Allocates, and fences `exec`.
/// @param patches Those that this GPU uses.
/// @throws Error for a machine that is not valid, or a pid that is negative or repeated.
void assign_ranks(const ExecutionSpace& exec, const Machine& machine,
                  const AnyView<Patch*>& patches, RankVariant variant = RankVariant::current);

/// Describes and ranks all patches of a grid, given the home PE of each pid. A patch is local if it
/// is on the master's node or, on a machine of one node, if ia + ib + ic is even. Allocates, and
/// fences `exec`.
/// @throws Error for a wrong size, or a PE that the machine lacks.
View<Patch*> make_patches(const ExecutionSpace& exec, const PatchGrid& grid, const Machine& machine,
                          const AnyView<const int*>& home_pe,
                          RankVariant variant = RankVariant::current);

} // namespace tercet::md_sched
