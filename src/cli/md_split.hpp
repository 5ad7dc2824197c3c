#pragma once

// A system that every rank has read, shared out for a force pass.

#include "io/structure.hpp"

#include <tercet/md_sched/split_list.hpp>

namespace tercet::cli {

/// Each rank owns the atoms of its home patches.
class SplitSystem {
public:
  SplitSystem(const ExecutionSpace& exec, const md_sched::Box& box,
              const std::vector<io::Point>& points, md_sched::PatchOptions options);

  /// Those of the own atoms.
  [[nodiscard]] const md_sched::Positions& positions() const { return positions_; }

  [[nodiscard]] md_sched::SplitList
  make_list(const md_sched::ListOptions& options,
            md_sched::WorkOrder order = md_sched::WorkOrder::priority) const;

  /// From each rank's forces on its own atoms, those on all atoms. Both are indexed [xyz][atom].
  template <class Real>
  [[nodiscard]] std::vector<Real> gather(const std::vector<Real>& own) const;

private:
  ExecutionSpace exec_;
  Index atom_count_;
  md_sched::Positions positions_;
  md_sched::PatchGrid grid_;
  std::vector<int> home_rank_;
  std::vector<int> own_atoms_;
};

/// Means over passes and ranks.
struct PassTimes {
  double seconds = 0;
  double wait_seconds = 0; ///< For other ranks' forces, after a rank's own work.
};

/// Times `pass`, which computes the forces of `list`.
PassTimes time_passes(const md_sched::SplitList& list, const std::function<void()>& pass);

} // namespace tercet::cli
