// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/md_sched/partition.hpp>

#include <tercet/core/detail/strided.hpp>
#include <tercet/md_sched/binning.hpp>
#include <tercet/md_sched/placement.hpp>

#include <algorithm>

namespace tercet::md_sched {
namespace {

PatchOptions with_patch_for_each_rank(PatchOptions options, const Ranks& ranks) {
  options.min_patches = std::max(options.min_patches, ranks.size());
  return options;
}

struct PickPositions {
  AnyPositions all;
  View<const int*> atoms;
  View<double* [3]> picked;

  KOKKOS_FUNCTION void operator()(Index k) const {
    for (int c = 0; c < 3; ++c) {
      picked(k, c) = all(atoms(k), c);
    }
  }
};

} // namespace

Partition::Partition(const ExecutionSpace& exec, Ranks ranks, const Box& box,
                     const AnyPositions& positions, PatchOptions options)
    : ranks_(std::move(ranks)),
      grid_(make_patch_grid(exec, box, positions, with_patch_for_each_rank(options, ranks_))),
      atom_count_(positions.extent(0)) {
  const auto binned = allocate<int*>(exec, "tercet::md_sched::partition::atoms", atom_count_);
  const auto starts =
      allocate<Index*>(exec, "tercet::md_sched::partition::first", grid_.patch_count() + 1);
  bin_atoms(exec, BinningPlan(exec, atom_count_), grid_, positions, binned, starts);
  const std::vector<int> atoms = to_host(exec, binned);
  const std::vector<Index> first = to_host(exec, starts);
  std::vector<Index> counts(grid_.patch_count());
  std::transform(first.begin() + 1, first.end(), first.begin(), counts.begin(), std::minus());
  home_ranks_ = place_patches(grid_, {.hosts = ranks_.size()}, counts);
  for (Index pid = 0; pid < grid_.patch_count(); ++pid) {
    if (home_ranks_[pid] == ranks_.rank()) {
      own_atoms_.insert(own_atoms_.end(), atoms.begin() + first[pid],
                        atoms.begin() + first[pid + 1]);
    }
  }
}

View<double* [3]> Partition::own_positions(const ExecutionSpace& exec,
                                           const AnyPositions& positions) const {
  detail::require_size("positions", positions, 3 * atom_count_);
  const char* label = "tercet::md_sched::partition::positions";
  const PickPositions kernel{positions, to_device(exec, label, own_atoms_),
                             allocate<double* [3]>(exec, label, own_atoms_.size())};
  Kokkos::parallel_for(label, detail::RangePolicy<>(exec, 0, std::ssize(own_atoms_)), kernel);
  exec.fence(label);
  return kernel.picked;
}

template <class Real>
std::vector<Real> Partition::gather_as(const ExecutionSpace& exec,
                                       const AnyView<const Real* [3]>& forces) const {
  std::vector<Real> all(3 * atom_count_);
  ranks_.together([&] {
    detail::require_size("forces", forces, 3 * std::ssize(own_atoms_));
    const auto atoms = ranks_.gather(own_atoms_);
    for (int c = 0; c < 3; ++c) {
      const auto parts = ranks_.gather(detail::elements_of(exec, detail::column_of(forces, c)));
      for (std::size_t rank = 0; rank < parts.size(); ++rank) {
        for (std::size_t k = 0; k < parts[rank].size(); ++k) {
          all[Index{3} * atoms[rank][k] + c] = parts[rank][k];
        }
      }
    }
  });
  return all;
}

template std::vector<float> Partition::gather_as(const ExecutionSpace&,
                                                 const AnyView<const float* [3]>&) const;
template std::vector<double> Partition::gather_as(const ExecutionSpace&,
                                                  const AnyView<const double* [3]>&) const;

} // namespace tercet::md_sched
