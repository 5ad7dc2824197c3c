// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A warp is the threads that share one work item: 32 or 64 on a GPU, where AMD says wavefront, and
// a single thread on a CPU. Each of them is a lane. Kokkos' teams offer reductions and scans over
// vector lanes, but neither ballots nor shuffles, which the kernels need to filter and to
// transpose.
//
// Warp::lane() numbers the threads of a warp, whereas Lanes<T> (simd.hpp) holds the SIMD elements
// of one thread. A GPU has warp_width threads with one element each, and a CPU has one thread with
// lane_count<T> elements. Where a kernel says "each lane", it means whichever the processor has.

#include <tercet/core/detail/arch/gpu_occupancy.hpp>
#include <tercet/core/detail/arch/memory.hpp>

#include <Kokkos_BitManipulation.hpp>

#include <string>

#if defined(TERCET_EMULATED_WARP)
#include <emulation/warp.hpp>
#endif

namespace tercet::detail {

#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr int warp_width = 32;
#elif defined(KOKKOS_ENABLE_HIP)
inline constexpr int warp_width = Kokkos::Impl::HIPTraits::WarpSize;
#elif defined(TERCET_EMULATED_WARP)
inline constexpr int warp_width = TERCET_EMULATED_WARP;
#else
inline constexpr int warp_width = 1;
#endif

/// One thread's handle on its warp. All threads of the warp must make the same calls.
struct Warp {
  using Votes = std::conditional_t<(warp_width > 32), std::uint64_t, std::uint32_t>;

  /// This thread's lane, from 0 to warp_width - 1.
  KOKKOS_FORCEINLINE_FUNCTION static int lane() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    return static_cast<int>(threadIdx.x);
#elif defined(TERCET_EMULATED_WARP)
    return emulation::lane();
#else
    return 0;
#endif
  }

  /// Makes each thread's writes visible to the others.
  KOKKOS_FORCEINLINE_FUNCTION static void sync() {
#if defined(__CUDA_ARCH__)
    __syncwarp();
#elif defined(__HIP_DEVICE_COMPILE__)
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#elif defined(TERCET_EMULATED_WARP)
    emulation::ballot(false);
#endif
  }

  /// Bit i is the vote of lane i.
  KOKKOS_FORCEINLINE_FUNCTION static Votes ballot(bool vote) {
#if defined(__CUDA_ARCH__)
    return __ballot_sync(~0U, vote);
#elif defined(__HIP_DEVICE_COMPILE__)
    return static_cast<Votes>(__ballot(vote));
#elif defined(TERCET_EMULATED_WARP)
    return static_cast<Votes>(emulation::ballot(vote));
#else
    return vote ? 1U : 0U;
#endif
  }

  /// The first lane that voted; there must be one.
  KOKKOS_FORCEINLINE_FUNCTION static int first(Votes votes) {
    return Kokkos::Experimental::countr_zero_builtin(votes);
  }

  /// The value that the lane `source` holds.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T shuffle(T value, [[maybe_unused]] int source) {
#if defined(__CUDA_ARCH__)
    return __shfl_sync(~0U, value, source);
#elif defined(__HIP_DEVICE_COMPILE__)
    return __shfl(value, source);
#elif defined(TERCET_EMULATED_WARP)
    return emulation::shuffle(value, source);
#else
    return value;
#endif
  }

  /// The sum over the lanes that are equal modulo `Period`.
  template <int Period, class T>
  KOKKOS_FORCEINLINE_FUNCTION static T sum_every(T value) {
    for (int distance = warp_width / 2; distance >= Period; distance /= 2) {
      value += shuffle(value, lane() ^ distance);
    }
    return value;
  }

  KOKKOS_FORCEINLINE_FUNCTION static int max(int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0U, value);
#else
    for (int distance = warp_width / 2; distance > 0; distance /= 2) {
      const int other = shuffle(value, lane() ^ distance);
      value = other > value ? other : value;
    }
    return value;
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION static int min(int value) {
    return -max(-value);
  }
};

/// Makes the writes of a loop over a thread's vector lanes visible to all of them. Kokkos ends such
/// a loop with a barrier on CUDA, but not on HIP.
KOKKOS_FORCEINLINE_FUNCTION void sync_vector_lanes() {
#if defined(__HIP_DEVICE_COMPILE__)
  Warp::sync();
#endif
}

/// Makes Kokkos pass the functor as a launch argument. A large functor would otherwise go through
/// constant memory, which makes the host wait for the previous kernel that used it.
template <class Policy>
auto by_argument(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Kernel>
struct WarpLauncher {
  Kernel kernel;
  Index count;

  KOKKOS_FUNCTION void operator()(Index item) const {
    typename Kernel::Scratch scratch; // NOLINT(*-member-init): kernels write before they read
#if defined(TERCET_EMULATED_WARP)
    emulation::run_warp(&scratch, sizeof(scratch), [&] { kernel(item, scratch); });
#else
    kernel(item, scratch);
#endif
  }

  KOKKOS_FUNCTION void operator()([[maybe_unused]] const Team& team) const {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    __shared__ typename Kernel::Scratch scratch[Kernel::warps_per_team];
    const int warp = Kernel::warps_per_team == 1 ? 0 : team.team_rank();
    const Index item = Index{team.league_rank()} * Kernel::warps_per_team + warp;
    if (item < count) {
      kernel(item, scratch[warp]);
    }
#endif
  }
};

/// Calls kernel(item, scratch) with one warp for each item in [0, count). The kernel states:
/// - `Scratch`: a trivial type, private to the warp and in its fastest memory.
/// - `warps_per_team`: on a GPU, how many consecutive items form a thread block and share a cache.
/// - `min_blocks_per_sm`: on a GPU, how many blocks should fit on a multiprocessor. On CUDA this
///   limits the registers. It is lowered if shared memory holds fewer.
/// - `chunk_size`: on a CPU, how many consecutive items a thread takes at a time.
template <class Kernel>
void for_each_warp(const std::string& label, const ExecutionSpace& exec, Index count,
                   const Kernel& kernel) {
  if (count == 0) {
    return;
  }
  const WarpLauncher<Kernel> launcher{kernel, count};
  if constexpr (has_device) {
    using Bounds =
        typename Occupancy<Kernel::warps_per_team * warp_width, Kernel::min_blocks_per_sm,
                           sizeof(typename Kernel::Scratch) * Kernel::warps_per_team>::TeamBounds;
    const auto teams = static_cast<int>(ceil_div<Index>(count, Kernel::warps_per_team));
    Kokkos::parallel_for(
        label, by_argument(TeamPolicy<Bounds>(exec, teams, Kernel::warps_per_team, warp_width)),
        launcher);
  } else {
    Kokkos::parallel_for(label,
                         RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>>(
                             exec, 0, count, Kokkos::ChunkSize(Kernel::chunk_size)),
                         launcher);
  }
}

/// Defaults for a kernel of for_each_warp that is short and needs no scratch.
struct LightWarpKernel {
  struct Scratch {};
  static constexpr int warps_per_team = 4;
  static constexpr int min_blocks_per_sm = 1;
  static constexpr int chunk_size = 64;
};

} // namespace tercet::detail
