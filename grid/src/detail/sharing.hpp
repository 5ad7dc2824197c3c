#pragma once

#include <tercet/grid/task.hpp>

namespace tercet::grid::detail {

/// The list in which the other ranks' tasks have the radius 0, so that all ranks have the same
/// blocks. Each rank gets a run of blocks, cut between tasks, with an equal estimated cost.
TaskList share_of(const TaskList& list, int rank, int ranks);

} // namespace tercet::grid::detail
