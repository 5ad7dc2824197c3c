// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/correlators.hpp>

#include "field/transpose_buffer.hpp"
#include <tercet/core/detail/workspace_lock.hpp>

namespace tercet::lattice::detail {

/// A phase is a product of one factor for each direction, so a sum can take one direction at a
/// time.
struct Phases {
  View<const Pair<double>*> along_x; // [wave][x], for the different waves among the momenta
  View<const int*> x_wave;           // [momentum]
  View<const Pair<double>*> others;  // [momentum][y, then z, then t]
  Geometry geometry;

  KOKKOS_FORCEINLINE_FUNCTION Pair<double> x(int wave, int i) const {
    return along_x(Index{wave} * geometry.x + i);
  }

  KOKKOS_FORCEINLINE_FUNCTION Pair<double> y(Index momentum, Index i) const {
    return others(momentum * (Index{geometry.y} + geometry.z + geometry.t) + i);
  }

  KOKKOS_FORCEINLINE_FUNCTION Pair<double> zt(Index momentum, int z, int t) const {
    Pair<double> product{};
    product.add_product(y(momentum, Index{geometry.y} + z),
                        y(momentum, Index{geometry.y} + geometry.z + t));
    return product;
  }

  /// The whole phase at a site of an xy plane.
  KOKKOS_FORCEINLINE_FUNCTION Pair<double> at(Index momentum, Index in_plane, int z, int t) const {
    return x(x_wave(momentum), static_cast<int>(in_plane % geometry.x)) *
           y(momentum, in_plane / geometry.x) * zt(momentum, z, t);
  }
};

/// The sites that a warp sums at once.
inline constexpr int tile_sites = tuned({.gpu = warp_width, .cpu = 128});

/// A partial sum is 16 real parts and then 16 imaginary parts.
inline constexpr int sum_size = 32;

/// A call that needs more than 16 numbers of a site computes them in rounds of 16, while the site
/// is in the cache.
inline constexpr int most_rounds = 16;

struct PlanData {
  Partition partition;
  Phases phases{};
  std::vector<Momentum> wanted{};
  Along along{};
  int momenta = 0;
  int x_waves = 0;
  int segment = 0;   // the sites of a piece of a row; it divides the extent in x
  int rest_rows = 0; // the rows of a RestKernel's segment, or 0 if a phase depends on x or y
  Index slab = 0;    // the xy planes whose sums fit in the workspace, for one round
  View<double*> segment_sums{}; // [round][segment of the slab][x wave][sum_size]
  View<double*> plane_sums{};   // [round][plane of the slab][momentum][sum_size]
  View<double*> slice_sums{};   // [round][slice][momentum][sum_size]
  std::unique_ptr<WorkspaceMutex> mutex = std::make_unique<WorkspaceMutex>();

  /// This rank's slices.
  int first_slice() const { return partition.origin()[along == Along::t ? 3 : 2]; }
  int local_slices() const { return along == Along::t ? partition.local().t : partition.local().z; }
};

/// Sums over slices, indexed (row, column, slice, momentum). Correlators have a row for each
/// channel.
using SliceSums = AnyView<Kokkos::complex<double>****>;

/// Collective. Calls work(sums, update), which must put this rank's part into its own slices of
/// `sums`. That is `out` itself for one rank; several ranks add their parts up for `out`.
void sum_over_blocks(const ExecutionSpace& exec, const PlanData& plan, const SliceSums& out,
                     Update update, const std::function<void(const SliceSums&, Update)>& work);

/// Checks that a field holds the whole lattice of a plan.
inline void require_whole(const Plan& plan, const char* name, const ConstField& field) {
  require(field.geometry() == plan.geometry(), name, ": expected the geometry of the plan, ",
          plan.geometry(), ", got ", field.geometry());
  require(field.sites() == Sites::all, name, ": expected all sites, got ", field.sites());
}

} // namespace tercet::lattice::detail
