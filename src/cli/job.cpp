#include "cli/job.hpp"

#if defined(TERCET_HAS_MPI)
#include <tercet/mpi.hpp>
#endif

#include <Kokkos_Core.hpp>

#include <cstdlib>
#include <optional>

namespace tercet::cli {
namespace {

/// The rank that a launcher has announced. Without one, starting MPI would only cost time.
std::optional<int> launched_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const char* value = std::getenv(name)) {
      return std::atoi(value);
    }
  }
  return std::nullopt;
}

Ranks& running_ranks() {
  static Ranks ranks;
  return ranks;
}

#if defined(TERCET_HAS_MPI)
void run_on_all(const std::function<void()>& work) {
  const Kokkos::ScopeGuard kokkos(mpi::kokkos_settings(MPI_COMM_WORLD).set_disable_warnings(true));
  mpi::Options options;
  if (const char* value = std::getenv("TERCET_MPI_DEVICE_BUFFERS")) {
    options.device_buffers = std::string_view(value) != "0";
  }
  running_ranks() = mpi::ranks_of(MPI_COMM_WORLD, options);
  running_ranks().together(work);
}
#endif

} // namespace

const Ranks& ranks() {
  return running_ranks();
}

Job::Job() : rank_(launched_rank().value_or(0)) {
#if defined(TERCET_HAS_MPI)
  if (launched_rank()) {
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    has_mpi_ = true;
  }
#endif
}

Job::~Job() {
  running_ranks() = {};
#if defined(TERCET_HAS_MPI)
  if (has_mpi_) {
    MPI_Finalize();
  }
#endif
}

void Job::run([[maybe_unused]] bool parallel, const std::function<void()>& work) const {
#if defined(TERCET_HAS_MPI)
  if (parallel && has_mpi_) {
    return run_on_all(work);
  }
#endif
  if (speaks()) {
    const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
    work();
  }
}

} // namespace tercet::cli
