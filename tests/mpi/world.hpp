// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/mpi.hpp>

namespace tercet::test {

/// All processes. `staged` sends device data through pinned buffers, which a CPU can test too.
inline Ranks world(bool staged = false) {
  return mpi::ranks_of(MPI_COMM_WORLD, staged ? mpi::Options{false} : mpi::Options{});
}

} // namespace tercet::test
