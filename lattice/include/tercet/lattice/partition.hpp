// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/ranks.hpp>
#include <tercet/lattice/blas.hpp>

#include <array>
#include <optional>

namespace tercet::lattice {

/// A number for each of x, y, z and t.
using Coordinates = std::array<int, 4>;

/// A lattice cut into equal blocks, one for each rank, with x fastest in the order of the ranks.
/// A rank's fields have the geometry `local()`. Calls that take a Partition, or an object made from
/// one, are collective, and their sites and slices count in the whole lattice.
class Partition {
public:
  /// The whole lattice, in this process alone.
  explicit Partition(const Geometry& whole) : Partition(Ranks(), whole) {}

  /// `grid` is the number of ranks along each direction, and must leave even extents. By default
  /// it is the one with the least surface, where a cut across x counts four times.
  /// @throws Error if the lattice cannot be cut so.
  Partition(Ranks ranks, const Geometry& whole,
            const std::optional<Coordinates>& grid = std::nullopt);

  /// The processes.
  const Ranks& ranks() const { return ranks_; }

  /// The lattice of all ranks together.
  const Geometry& whole() const { return whole_; }

  /// The block of each rank.
  const Geometry& local() const { return local_; }

  /// The number of ranks along each direction.
  const Coordinates& grid() const { return grid_; }

  /// The first site of this rank's block.
  const Coordinates& origin() const { return origin_; }

  /// The rank one block ahead (`sign` 1) or behind (-1) along the direction mu, periodically.
  int neighbour(int mu, int sign) const;

  /// Collective. Turns a BLAS call's sum over this rank's block into that over the lattice.
  double sum(double local_sum) const { return ranks_.sum(local_sum); }

  /// The same for a dot product.
  Kokkos::complex<double> sum(Kokkos::complex<double> local_sum) const {
    return sum(DotAndNorm{local_sum}).dot;
  }

  /// The same for both, in one step.
  DotAndNorm sum(const DotAndNorm& local_sums) const;

private:
  Ranks ranks_;
  Geometry whole_;
  Geometry local_;
  Coordinates grid_{};
  Coordinates origin_{};
};

} // namespace tercet::lattice
