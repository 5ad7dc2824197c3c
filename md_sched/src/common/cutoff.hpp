// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/error.hpp>
#include <tercet/md_sched/box.hpp>

namespace tercet::md_sched::detail {

/// Patch grids, lists and terms accept the same cutoffs.
inline void require_cutoff(double cutoff) {
  require(cutoff >= 1 / max_length && cutoff <= max_length, "cutoff: expected ", 1 / max_length,
          " to ", max_length, " Å, got ", cutoff);
}

} // namespace tercet::md_sched::detail
