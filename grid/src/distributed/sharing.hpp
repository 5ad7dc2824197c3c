// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/grid/plan.hpp>

namespace tercet::grid::detail {

/// The list in which the other ranks' tasks have the radius 0, so that all ranks have the same
/// blocks. The shares have an equal estimated cost, and are slabs, which keeps their boxes small.
TaskList share_of(const TaskList& list, int rank, int ranks);

/// own_blocks for any rank.
TaskList blocks_of(const TaskList& list, int rank, int ranks);

/// Collective. Checks that all ranks share in the same way, and have the same number of atoms and
/// the same grids, so that their sums match.
void require_same_on_all_ranks(const Ranks& ranks, Sharing sharing, const TaskList& list);

} // namespace tercet::grid::detail
