#pragma once

#include <tercet/grid/task.hpp>

namespace tercet::grid::detail {

/// The list in which the other ranks' tasks have the radius 0, so that all ranks have the same
/// blocks. The shares have an equal estimated cost, and are slabs, which keeps their boxes small.
TaskList share_of(const TaskList& list, int rank, int ranks);

} // namespace tercet::grid::detail
