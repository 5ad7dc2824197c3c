// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What a multiprocessor of each GPU can hold, and the launch bounds that follow from it.

#include <tercet/core/detail/launch.hpp>

#include <algorithm>
#include <cstddef>

namespace tercet::detail {

/// The limits of one multiprocessor, which AMD calls a compute unit.
struct GpuTraits {
  int compute_capability; ///< NVIDIA's number without its dot, or 0.
  int shared_kib;         ///< Shared memory for all resident teams together.
  int reserved_kib;       ///< What the driver takes from it for each team.
  int team_shared_kib;    ///< The most shared memory that one team may ask for.
  int max_threads;        ///< Resident threads.
  int max_teams;          ///< Resident teams.
};

/// The first row serves every card that has no row of its own. It has the least of each resource.
inline constexpr GpuTraits nvidia_gpus[] = {
    {0, 64, 1, 48, 1024, 16},    // any other
    {70, 96, 0, 48, 2048, 32},   // V100
    {75, 64, 0, 48, 1024, 16},   // T4, RTX 20
    {80, 164, 1, 48, 2048, 32},  // A100
    {86, 100, 1, 48, 1536, 16},  // A40, RTX 30
    {87, 164, 1, 48, 1536, 16},  // Jetson Orin
    {89, 100, 1, 48, 1536, 24},  // L40, RTX 40
    {90, 228, 1, 48, 2048, 32},  // H100, H200, GH200
    {100, 228, 1, 48, 2048, 32}, // B200
    {103, 228, 1, 48, 2048, 32}, // B300
    {120, 100, 1, 48, 1536, 24}, // RTX 50
    {121, 100, 1, 48, 1536, 24}, // GB10
};

/// AMD's cards have at least this much. It is also the limit for emulated warps.
inline constexpr GpuTraits amd_gpu{0, 64, 0, 64, 2048, 16};

constexpr GpuTraits nvidia_gpu(int compute_capability) {
  for (const GpuTraits& row : nvidia_gpus) {
    if (row.compute_capability == compute_capability) {
      return row;
    }
  }
  return nvidia_gpus[0];
}

// `gpu` is the card that the kernels are compiled for.
#if defined(KOKKOS_ENABLE_CUDA)
static_assert(KOKKOS_IMPL_ARCH_NVIDIA_GPU >= 70, "Tercet needs compute capability 7.0 or later");
inline constexpr GpuTraits gpu = nvidia_gpu(KOKKOS_IMPL_ARCH_NVIDIA_GPU);
#else
inline constexpr GpuTraits gpu = amd_gpu;
#endif

/// The shared memory of a team, with the words that Kokkos adds: two, and one for each member.
constexpr std::size_t team_shared_bytes(int threads, std::size_t scratch_bytes) {
  return scratch_bytes + sizeof(double) * (2 + threads);
}

/// How many of `wanted` teams fit on a multiprocessor together. It is 0 if one team is too large.
constexpr int teams_that_fit(const GpuTraits& card, int wanted, int threads,
                             std::size_t scratch_bytes) {
  constexpr std::size_t kib = 1024;
  const std::size_t bytes = team_shared_bytes(threads, scratch_bytes);
  if (bytes > card.team_shared_kib * kib) {
    return 0;
  }
  const auto by_memory =
      static_cast<int>(card.shared_kib * kib / (bytes + card.reserved_kib * kib));
  return std::min({wanted, by_memory, card.max_threads / threads, card.max_teams});
}

/// A kernel's teams have `Threads` threads and `ScratchBytes` of shared memory each. It runs best
/// if its registers are limited so that `Wanted` teams are resident on a multiprocessor.
template <int Threads, int Wanted, std::size_t ScratchBytes = 0>
struct Occupancy {
  /// As many of those teams as the card has room for.
  static constexpr int teams = teams_that_fit(gpu, Wanted, Threads, ScratchBytes);
  static_assert(teams >= 1, "a team of this kernel needs more than the GPU's multiprocessor has");

#if defined(KOKKOS_ENABLE_HIP)
  // HIP reads the second bound as wavefronts per SIMD unit, so there the compiler decides.
  using RangeBounds = Kokkos::LaunchBounds<Threads, 1>;
  using TeamBounds = RangeBounds;
#else
  /// For a RangePolicy, which takes the size of its teams from the first bound.
  using RangeBounds = Kokkos::LaunchBounds<Threads, teams>;

  /// For a TeamPolicy. Kokkos refuses a launch unless as many teams fit as the second bound says,
  /// and a binary for an A100 also runs on cards with less shared memory. One team of all the
  /// threads puts the same limit on registers, and fits on every card.
  using TeamBounds = Kokkos::LaunchBounds<std::min(Threads* teams, 1024), 1>;
#endif
};

} // namespace tercet::detail
