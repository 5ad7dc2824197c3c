// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/arch/warp.hpp>

namespace tercet::detail {

/// The teams of a kernel of for_each_warp that has about 256 bytes of scratch for each thread, and
/// wants four times `Resident` warps on a multiprocessor. A multiprocessor with 64 KiB of shared
/// memory would hold only one team of four such warps, so there each warp is a team.
template <int Resident>
struct ScratchTeams {
  static constexpr int warps_per_team = gpu.shared_kib > 64 ? 4 : 1;
  static constexpr int min_blocks_per_sm = Resident * 4 / warps_per_team;
};

} // namespace tercet::detail
