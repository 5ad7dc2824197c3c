// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "common/first_fault.hpp"

#include <tercet/core/detail/strided.hpp>
#include <tercet/md_sched/box.hpp>

namespace tercet::md_sched::detail {

/// Copies one atom's position to the host, for an error to show. Fences.
inline Vector read_position(const ExecutionSpace& exec, const AnyPositions& positions, Index atom) {
  Vector position{};
  for (int k = 0; k < 3; ++k) {
    position[k] = read_element(exec, column_of(positions, k), atom);
  }
  return position;
}

} // namespace tercet::md_sched::detail
