#pragma once

#include <tercet/core/warp.hpp>

namespace tercet::detail {

/// The teams of a kernel of for_each_warp that has about 256 bytes of scratch for each thread.
/// On NVIDIA's GPUs, registers are limited so that `Resident` teams of four warps fit. AMD's 64 KiB
/// hold only three such wavefronts, so there each is a team and has all the registers.
template <int Resident>
struct ScratchTeams {
#if defined(KOKKOS_ENABLE_CUDA)
  static constexpr int warps_per_team = 4;
  static constexpr int resident_teams = Resident;
#else
  static constexpr int warps_per_team = 1;
  static constexpr int resident_teams = 1;
#endif
};

} // namespace tercet::detail
