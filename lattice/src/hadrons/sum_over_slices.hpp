// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Launches the steps of projection_kernels.hpp.

#include "field/checks.hpp"
#include "hadrons/projection_kernels.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <algorithm>

namespace tercet::lattice::detail {

using CorrelatorOutput = AnyView<Kokkos::complex<double>***>;

/// Checks that a propagator suits a plan, and that the output lies apart from it.
inline void require_input(const Plan& plan, const char* name, const ConstPropagator& input,
                          const CorrelatorOutput& out) {
  require_whole(plan, name, input.column(0, 0));
  for (int j = 0; j < 12; ++j) {
    require_outside("out", out, name, input.column(j / 3, j % 3));
  }
}

/// How a plane is cut into segments.
struct Segments {
  int rows;
  int per_row;
};

/// Sums the segments of a slab.
template <class SiteSums>
Segments sum_segments(const std::string& label, const ExecutionSpace& exec, const PlanData& plan,
                      const SiteSums& site_sums, Index first_plane, Index planes) {
  const Geometry& geometry = plan.phases.geometry;
  const Index area = Index{geometry.x} * geometry.y;
  // The other sums have so much to do at a site that a RestKernel would save them nothing.
  if constexpr (requires { &SiteSums::add_up; }) {
    if (plan.rest_rows > 0) {
      const int rows = geometry.y / plan.rest_rows;
      for_each_warp(label, exec, planes * rows,
                    RestKernel<SiteSums>{{},
                                         site_sums,
                                         first_plane * area / 2,
                                         geometry.x / 2 * plan.rest_rows,
                                         plan.segment_sums});
      return {rows, 1};
    }
  }
  const SegmentKernel<SiteSums> kernel{{},
                                       site_sums,
                                       plan.phases,
                                       plan.x_waves,
                                       plan.segment,
                                       first_plane * area,
                                       (first_plane + planes) * area,
                                       planes * area / plan.segment * plan.x_waves * sum_size,
                                       plan.segment_sums};
  for_each_warp(label, exec,
                site_sums.rounds * ceil_div<Index>(planes * area, kernel.tile_length()), kernel);
  return {geometry.y, geometry.x / plan.segment};
}

/// Adds a slab's segment sums to its slices.
inline void add_slab(const std::string& label, const ExecutionSpace& exec, const PlanData& plan,
                     Segments segments, Index first_plane, Index planes, int rounds, int parts) {
  const Index per_plane = Index{rounds} * plan.momenta * parts;
  Kokkos::parallel_for(label + "::planes", RangePolicy<>(exec, 0, planes * per_plane),
                       PlaneKernel{plan.phases, plan.momenta, plan.x_waves, segments.rows,
                                   segments.per_row, parts, plan.segment_sums, plan.plane_sums});
  Kokkos::parallel_for(label + "::slices", RangePolicy<>(exec, 0, plan.local_slices() * per_plane),
                       SliceKernel{plan.phases, plan.along, plan.momenta, parts,
                                   plan.local_slices(), first_plane, planes, plan.plane_sums,
                                   plan.slice_sums});
}

inline void form_channels(const std::string& label, const ExecutionSpace& exec,
                          const PlanData& plan, const std::vector<Channel>& channels,
                          const CorrelatorOutput& out, Update update) {
  const SliceSums column(out.data(), {out.extent(0), 1, out.extent(1), out.extent(2)},
                         {out.stride(0), 0, out.stride(1), out.stride(2)});
  sum_over_blocks(exec, plan, column, update, [&](const SliceSums& sums, Update how) {
    constexpr Index most = ChannelKernel::most_channels;
    for (Index first = 0; first < std::ssize(channels); first += most) {
      const auto count = static_cast<int>(std::min(most, std::ssize(channels) - first));
      ChannelKernel kernel{plan.slice_sums,    sums,  how,  plan.momenta, plan.local_slices(),
                           plan.first_slice(), first, count};
      std::copy_n(channels.begin() + first, count, kernel.channels);
      Kokkos::parallel_for(
          label + "::channels",
          by_argument(RangePolicy<>(exec, 0, Index{count} * plan.momenta * plan.local_slices())),
          kernel);
    }
  });
}

/// Sums each channel over each slice, with each momentum's phase.
template <class SiteSums>
void sum_over_slices(const std::string& label, const ExecutionSpace& exec, const Plan& plan,
                     const SiteSums& site_sums, const std::vector<Channel>& channels,
                     const CorrelatorOutput& out, Update update) {
  require_valid(update);
  require(out.extent(0) == std::ssize(channels) && out.extent(1) == plan.slice_count() &&
              out.extent(2) == plan.momentum_count(),
          "out: expected the extents (", channels.size(), ", ", plan.slice_count(), ", ",
          plan.momentum_count(), ") for channels, slices and momenta, got (", out.extent(0), ", ",
          out.extent(1), ", ", out.extent(2), ")");
  const Kokkos::Profiling::ScopedRegion region(label);
  const PlanData& data = detail::state_of(plan);
  const WorkspaceLock lock(exec, *data.mutex);
  const Index all_planes = Index{plan.geometry().z} * plan.geometry().t;
  const Index slab = data.slab / site_sums.rounds;
  for (Index first = 0; first < all_planes; first += slab) {
    const Index planes = std::min(slab, all_planes - first);
    const Segments segments =
        sum_segments(label + "::segments", exec, data, site_sums, first, planes);
    add_slab(label, exec, data, segments, first, planes, site_sums.rounds,
             sum_parts(SiteSums::count));
  }
  form_channels(label, exec, data, channels, out, update);
}

} // namespace tercet::lattice::detail
