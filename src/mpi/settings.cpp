// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/mpi.hpp>

#include "mpi/communicator.hpp"

#include <tercet/core/startup.hpp>

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#if defined(KOKKOS_ENABLE_OPENMP)
#include <omp.h>
#endif

namespace tercet::mpi {
namespace {

#if defined(__linux__)

// nvcc fails on a vector of the unnamed struct behind cpu_set_t.
struct Cores {
  cpu_set_t set;
};

/// Under OMP_PROC_BIND, OpenMP has already bound the calling thread to one core. Its places then
/// hold the cores that the process started with.
cpu_set_t cores_of_process() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof(cores), &cores);
#if defined(KOKKOS_ENABLE_OPENMP)
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) {
      CPU_SET(id, &cores);
    }
  }
#endif
  return cores;
}

/// This rank's cores, divided by the ranks of its machine that may run on some of them.
int share_of_cores(MPI_Comm machine) {
  int size = 0;
  MPI_Comm_size(machine, &size);
  cpu_set_t own = cores_of_process();
  std::vector<Cores> all(size);
  MPI_Allgather(&own, sizeof(own), MPI_BYTE, all.data(), sizeof(own), MPI_BYTE, machine);
  const auto sharing = std::ranges::count_if(all, [&](Cores other) {
    CPU_AND(&other.set, &other.set, &own);
    return CPU_COUNT(&other.set) > 0;
  });
  return sharing == 0 ? 1 : std::max(1, CPU_COUNT(&own) / static_cast<int>(sharing));
}

#else

/// Where processes are not bound to cores, as on macOS, the ranks of a machine share all of them.
int share_of_cores(MPI_Comm machine) {
  int size = 0;
  MPI_Comm_size(machine, &size);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()) / size);
}

#endif

} // namespace

Kokkos::InitializationSettings kokkos_settings(MPI_Comm communicator) {
  require_communicator(communicator);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int place = 0;
  MPI_Comm_rank(machine, &place);
  const int cores = share_of_cores(machine);
  MPI_Comm_free(&machine);

  Kokkos::InitializationSettings settings = checked_settings(cores);
  const bool user_chose_gpu = std::getenv("KOKKOS_DEVICE_ID") != nullptr ||
                              std::getenv("KOKKOS_MAP_DEVICE_ID_BY") != nullptr;
  if (const int devices = Kokkos::num_devices(); devices > 0 && !user_chose_gpu) {
    settings.set_device_id(place % devices);
  }
  return settings;
}

} // namespace tercet::mpi
