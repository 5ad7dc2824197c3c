// SPDX-License-Identifier: BSD-3-Clause

#include "solver/source_sums.hpp"

namespace tercet::lattice::detail {

/// A team for each sum of each source.
struct AddParts {
  const double* partial_sums;
  Index parts;
  int count;
  double* totals; // from the first slot on
  double* on_host;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const auto sum = static_cast<int>(team.league_rank());
    const double* terms = partial_sums + sum * parts;
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, parts),
        [&](Index part, double& running) { running += terms[part]; }, total);
    if (team.team_rank() == 0) {
      const int slot = sum / count * total_slots + sum % count;
      totals[slot] = total;
      on_host[slot] = total;
    }
  }
};

SourceSums::SourceSums(const ExecutionSpace& exec, const Partition& partition)
    : ranks_(partition.ranks()),
      partial_sums_(
          allocate<double*>(exec, "tercet::lattice::solver::sums",
                            most_sources * total_slots * most_parts_of(partition.local()))),
      totals_(allocate<double*>(exec, "tercet::lattice::solver::sums", most_sources * total_slots)),
      on_host_(allocate_pinned<double>("tercet::lattice::solver::sums", totals_.size())) {
  std::fill_n(on_host_.data(), on_host_.size(), 0.0);
}

void SourceSums::add_parts(const ExecutionSpace& exec, int sources, int count, Index parts,
                           int first_slot) const {
  const char* label = "tercet::lattice::solver::add_parts";
  Kokkos::parallel_for(label, TeamPolicy<>(exec, sources * count, has_device ? 256 : 1),
                       AddParts{partial_sums_.data(), parts, count, totals_.data() + first_slot,
                                on_host_.data() + first_slot});
  if (ranks_.size() == 1) {
    return;
  }
  // The message has one length for any number of sources, so MPI takes one algorithm.
  exec.fence(label);
  const auto slot = [&](int sum) -> double& {
    return on_host_(sum / count * total_slots + first_slot + sum % count);
  };
  std::vector<double> sums(static_cast<std::size_t>(most_sources) * count);
  for (int sum = 0; sum < sources * count; ++sum) {
    sums[sum] = slot(sum);
  }
  ranks_.sum_each(sums);
  for (int sum = 0; sum < sources * count; ++sum) {
    slot(sum) = sums[sum];
  }
  Kokkos::deep_copy(exec, totals_, on_host_);
}

} // namespace tercet::lattice::detail
