// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Work on the sites of a field while they stream by.

#include <tercet/io/lattice_file.hpp>

namespace tercet::io {

/// A real matrix in spin, indexed [row][column].
using SpinRotation = std::array<std::array<double, 4>, 4>;

/// Replaces each site S of a propagator by R S R^T, which changes the basis of both spin indices.
void rotate_spins(const SpinRotation& r, std::span<std::complex<double>> numbers);

/// Tells from its numbers whether a propagator can have its source where the reader takes it to be.
/// The sum of |S|^2 at a site is by far the largest at a point source, and a wall has no peak.
class PeakFinder {
public:
  /// For this rank's block of a lattice. Only x, y and z of `origin` count.
  PeakFinder(const Dims& dims, LatticeBlock block, const std::array<int, 4>& origin);

  /// Takes consecutive sites of the block.
  void add(std::int64_t first, std::span<const std::complex<double>> numbers);

  /// Collective. The site x, y, z, t with the largest sum, if that is more than four times the sum
  /// at the origin on the same time slice.
  [[nodiscard]] std::optional<std::array<int, 4>> distant_peak() const;

private:
  struct Site {
    double size = 0;
    std::int64_t index = 0;
  };

  Dims dims_;
  LatticeBlock block_;
  std::int64_t origin_; // within a slice
  Site peak_;
  std::vector<Site> at_origin_;
};

/// Measures each time slice of a field while its sites stream by, before any storage rounds them.
class SliceMeter {
public:
  SliceMeter(const Dims& dims, LatticeBlock block, int numbers_per_site);

  /// Takes consecutive sites of the block.
  void add(std::int64_t first, std::span<const std::complex<double>> numbers);

  /// Collective. The mean magnitude of the reals on each slice.
  [[nodiscard]] std::vector<double> sizes() const;

private:
  LatticeBlock block_;
  std::int64_t per_site_;
  double reals_per_slice_;
  std::vector<double> sums_;
};

} // namespace tercet::io
