#include "cli/md_split.hpp"

#include "cli/machine.hpp"
#include "cli/md_pipeline.hpp"

#include <tercet/md_sched/placement.hpp>

namespace tercet::cli {
namespace {

md_sched::PatchOptions with_patch_for_each_rank(md_sched::PatchOptions options) {
  options.min_patches = ranks().size();
  return options;
}

} // namespace

SplitSystem::SplitSystem(const ExecutionSpace& exec, const md_sched::Box& box,
                         const std::vector<io::Point>& points, md_sched::PatchOptions options)
    : exec_(exec), atom_count_(std::ssize(points)), positions_(upload_positions(exec, points)),
      grid_(make_patch_grid(exec, box, positions_, with_patch_for_each_rank(options))) {
  const auto binned = detail::allocate<int*>(exec, "tercet::md_sched::atoms", atom_count_);
  const auto starts =
      detail::allocate<Index*>(exec, "tercet::md_sched::first", grid_.patch_count() + 1);
  md_sched::BinningPlan binning(exec, atom_count_);
  bin_atoms(exec, binning, grid_, positions_, binned, starts);
  const auto first = to_host(exec, starts);
  home_rank_ = place_patches(grid_, {.hosts = ranks().size()}, atoms_per_patch(first));

  const auto atoms = to_host(exec, binned);
  std::vector<io::Point> own_points;
  for (Index pid = 0; pid < grid_.patch_count(); ++pid) {
    for (Index k = first[pid]; k < first[pid + 1] && home_rank_[pid] == ranks().rank(); ++k) {
      own_atoms_.push_back(atoms[k]);
      own_points.push_back(points[atoms[k]]);
    }
  }
  positions_ = upload_positions(exec, own_points);
}

md_sched::SplitList SplitSystem::make_list(const md_sched::ListOptions& options,
                                           md_sched::WorkOrder order) const {
  return {exec_, ranks(), grid_, {home_rank_, own_atoms_, order}, positions_, options};
}

template <class Real>
std::vector<Real> SplitSystem::gather(const std::vector<Real>& own) const {
  const auto atoms = ranks().gather(own_atoms_);
  const auto forces = ranks().gather(own);
  std::vector<Real> all(3 * atom_count_);
  for (std::size_t r = 0; r < atoms.size(); ++r) {
    for (std::size_t k = 0; k < forces[r].size(); ++k) {
      all[k / atoms[r].size() * atom_count_ + atoms[r][k % atoms[r].size()]] = forces[r][k];
    }
  }
  return all;
}

template std::vector<float> SplitSystem::gather(const std::vector<float>&) const;
template std::vector<double> SplitSystem::gather(const std::vector<double>&) const;

PassTimes time_passes(const md_sched::SplitList& list, const std::function<void()>& pass) {
  constexpr int passes = 9;
  pass();
  PassTimes mean;
  for (int k = 0; k < passes; ++k) {
    mean.seconds += seconds_of(pass) / passes;
    mean.wait_seconds += ranks().sum(list.wait_seconds()) / ranks().size() / passes;
  }
  return mean;
}

} // namespace tercet::cli
