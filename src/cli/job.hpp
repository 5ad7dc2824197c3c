#pragma once

#include <tercet/core/ranks.hpp>

namespace tercet::cli {

/// This process's part in a run. If a launcher such as mpirun started it, MPI runs while it lives.
class Job {
public:
  Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// Whether this process prints and sets the exit status. Exactly one does.
  [[nodiscard]] bool speaks() const { return rank_ == 0; }

  /// Runs `work` with Kokkos started: on all ranks together if it is parallel and the program has
  /// MPI, and otherwise once.
  void run(bool parallel, const std::function<void()>& work) const;

private:
  int rank_ = 0;
  [[maybe_unused]] bool has_mpi_ = false;
};

/// The ranks of the work that a Job is running.
const Ranks& ranks();

} // namespace tercet::cli
