// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/ranks.hpp>

namespace tercet::cli {

/// This process's part in a run. If a launcher such as mpirun started it with others, MPI runs
/// while it lives.
class Job {
public:
  /// A launcher lets each rank start MPI only once. So that a job script can run `tercet info`
  /// before its real work, a run that `has_arguments` to compare is the only kind that does.
  explicit Job(bool has_arguments);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// Whether this process prints. Exactly one does.
  [[nodiscard]] bool speaks() const { return rank_ == 0; }

  /// Collective. Throws on all ranks unless they were given the same arguments.
  void require_same(const std::vector<std::string>& arguments) const;

  /// Runs `work` with Kokkos started: on all ranks together if it is parallel and they share MPI,
  /// and otherwise once.
  void run(bool parallel, const std::function<void()>& work) const;

  /// Collective. The exit status of the rank that speaks.
  [[nodiscard]] int shared_status(int status) const;

private:
  int rank_ = 0;
  [[maybe_unused]] bool has_mpi_ = false;
  Ranks world_;
};

/// The ranks of the work that a Job is running.
const Ranks& ranks();

} // namespace tercet::cli
