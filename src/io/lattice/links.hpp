// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Gauge links as files hold them: [site][x, y, z, t][row][column].

#include <tercet/io/lattice_header.hpp>

#include <array>
#include <complex>
#include <span>
#include <vector>

namespace tercet::io {

/// Finds the averages of a field that passes by, keeping two of its time slices.
class LinkAverager {
public:
  /// For the extents x, y, z and t.
  explicit LinkAverager(const std::array<int, 4>& dims) : dims_(dims) {}

  /// Takes the next time slice.
  void add_slice(std::span<const std::complex<double>> links);

  /// Complete after the last slice.
  [[nodiscard]] const LinkAverages& averages() const { return averages_; }

private:
  void add_plaquettes(std::span<const std::complex<double>> next);

  std::array<int, 4> dims_;
  int slices_ = 0;
  std::vector<std::complex<double>> first_;
  std::vector<std::complex<double>> current_;
  LinkAverages averages_;
};

/// Sets the third row of each link to the conjugate of the cross product of the other two.
void complete_links(std::span<std::complex<double>> links);

} // namespace tercet::io
