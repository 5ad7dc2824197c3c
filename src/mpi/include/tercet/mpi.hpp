// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Tercet across the processes of an MPI communicator. The caller starts and ends MPI.

#include <tercet/core/ranks.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <optional>

namespace tercet::mpi {

/// The choices of `ranks_of`.
struct Options {
  /// Whether MPI takes pointers to device memory; if not, data passes through pinned host memory.
  /// By default, Open MPI is asked, and any other MPI is assumed not to.
  std::optional<bool> device_buffers = std::nullopt;
};

/// Collective. Tercet talks on duplicates of the communicator, and only from the calling thread.
/// MPI must be running, with at least MPI_THREAD_FUNNELED where Kokkos has threads.
Ranks ranks_of(MPI_Comm communicator, const Options& options = {});

/// Collective, before Kokkos starts. Settings that deal a machine's GPUs to its ranks in turn, and
/// that share CPU cores among the ranks which may run on them. Kokkos' environment variables
/// and OMP_NUM_THREADS win; one that Kokkos would abort on is an Error.
Kokkos::InitializationSettings kokkos_settings(MPI_Comm communicator);

} // namespace tercet::mpi
