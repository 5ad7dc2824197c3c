// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/error.hpp>

#include <mpi.h>

namespace tercet::mpi {

inline void require_communicator(MPI_Comm communicator) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  require(started != 0 && ended == 0, "communicator: MPI is not running; call MPI_Init");
  int between_groups = 1;
  if (communicator != MPI_COMM_NULL) {
    MPI_Comm_test_inter(communicator, &between_groups);
  }
  require(between_groups == 0,
          "communicator: expected one group of ranks, got none or an intercommunicator");
}

} // namespace tercet::mpi
