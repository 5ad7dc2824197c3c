// SPDX-License-Identifier: BSD-3-Clause

#include "cli/shell/job.hpp"

#include <tercet/core/config.hpp>
#include <tercet/core/error.hpp>
#include <tercet/core/startup.hpp>

#if TERCET_HAS_MPI
#include <tercet/mpi.hpp>
#endif

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <thread>

namespace tercet::cli {
namespace {

/// The number in the first of these environment variables that is set.
std::optional<int> announced(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) {
      return std::atoi(value);
    }
  }
  return std::nullopt;
}

/// The rank from a launcher that also tells MPI how to reach the other ranks.
std::optional<int> mpi_launcher_rank() {
  return announced({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID"});
}

Ranks& running_ranks() {
  static Ranks ranks;
  return ranks;
}

#if TERCET_HAS_MPI
bool mpi_may_find_other_ranks() {
  const auto size = announced({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
  if (mpi_launcher_rank()) {
    return size != 1;
  }
#if defined(OPEN_MPI)
  return false; // It would abort.
#else
  return size > 1; // Cray's MPICH asks Slurm itself.
#endif
}

mpi::Options mpi_options() {
  mpi::Options options;
  if (const char* value = std::getenv("TERCET_MPI_DEVICE_BUFFERS")) {
    options.device_buffers = std::string_view(value) != "0";
  }
  return options;
}

void run_on_all(const Ranks& world, const std::function<void()>& work) {
  Kokkos::InitializationSettings settings;
  world.together([&] { settings = mpi::kokkos_settings(MPI_COMM_WORLD); });
  const Kokkos::ScopeGuard kokkos(settings.set_disable_warnings(true));
  running_ranks() = mpi::ranks_of(MPI_COMM_WORLD, mpi_options());
  running_ranks().together(work);
}
#endif

} // namespace

const Ranks& ranks() {
  return running_ranks();
}

Job::Job(bool has_arguments)
    : rank_(mpi_launcher_rank().value_or(announced({"SLURM_PROCID"}).value_or(0))) {
#if TERCET_HAS_MPI
  // `mpirun a : b` starts several command lines, of which another may need MPI.
  if (mpi_may_find_other_ranks() && (has_arguments || announced({"OMPI_NUM_APP_CTX"}) > 1)) {
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
    has_mpi_ = true;
    world_ = mpi::ranks_of(MPI_COMM_WORLD, {.device_buffers = false});
  }
#endif
  if (world_.size() > 1) {
    rank_ = world_.rank();
  } else if (rank_ == 1 && has_arguments) {
    std::cerr << "tercet: no MPI joins the ranks of this job, so rank 0 does all the work\n";
  }
}

Job::~Job() {
  running_ranks() = {};
  world_ = {};
#if TERCET_HAS_MPI
  if (has_mpi_) {
    MPI_Finalize();
  }
#endif
}

void Job::require_same(const std::vector<std::string>& arguments) const {
  std::string line;
  for (const std::string& word : arguments) {
    line += " '" + word + "'";
  }
  const auto lines = world_.gather(std::vector(line.begin(), line.end()));
  const auto of_rank = [&](int rank) {
    return std::string(lines[rank].begin(), lines[rank].end());
  };
  for (int rank = 1; rank < world_.size(); ++rank) {
    require(lines[rank] == lines[0], "expected the same arguments on all ranks, but rank 0 has",
            of_rank(0), " and rank ", rank, " has", of_rank(rank));
  }
}

void Job::run([[maybe_unused]] bool parallel, const std::function<void()>& work) const {
#if TERCET_HAS_MPI
  if (parallel && world_.size() > 1) {
    return run_on_all(world_, work);
  }
#endif
  if (speaks()) {
    const Kokkos::ScopeGuard kokkos(checked_settings().set_disable_warnings(true));
    work();
  }
}

int Job::shared_status(int status) const {
#if TERCET_HAS_MPI
  if (world_.size() > 1) {
    // A blocking call would spin on the cores that the first rank may still need.
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
#endif
  return status;
}

} // namespace tercet::cli
