// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "plan/checks.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tercet::grid::detail {

/// Finds the atoms near an atom, with all their periodic images, through a grid of bins.
class Neighbours {
public:
  struct Image {
    int atom;
    Vec3 separation;
  };

  Neighbours(const System& system, double range)
      : cell_(system.cell ? *system.cell : isolating_cell(system.atoms, range)), range_(range) {
    images_within(range, cell_);
    const Mat3 inverse_cell = inverse(cell_);
    const Vec3 planes = planes_per_length(inverse_cell);
    const double most = 1 + 2 * std::cbrt(static_cast<double>(system.atoms.size()));
    for (int d = 0; d < 3; ++d) {
      bins_[d] = static_cast<int>(std::clamp(2 / (range * planes[d]), 1.0, most));
      reach_[d] = static_cast<int>(std::ceil(range * planes[d] * bins_[d]));
    }
    members_.resize(static_cast<std::size_t>(bins_[0]) * bins_[1] * bins_[2]);
    for (const Atom& atom : system.atoms) {
      const Vec3 g = coordinates_of(atom.position, inverse_cell);
      Vec3 position = atom.position;
      Int3 bin{};
      for (int d = 0; d < 3; ++d) {
        position = displaced(position, -std::floor(g[d]), cell_[d]);
        bin[d] = std::min(bins_[d] - 1, static_cast<int>((g[d] - std::floor(g[d])) * bins_[d]));
      }
      members_[flat(bin)].push_back(static_cast<int>(positions_.size()));
      positions_.push_back(position);
      bin_of_.push_back(bin);
    }
  }

  /// The images within range of the atoms from `atom` on, itself included, ordered by atom.
  [[nodiscard]] std::vector<Image> of(int atom) const {
    std::vector<Image> found;
    for (int k = -reach_[2]; k <= reach_[2]; ++k) {
      for (int j = -reach_[1]; j <= reach_[1]; ++j) {
        for (int i = -reach_[0]; i <= reach_[0]; ++i) {
          collect(atom, {i, j, k}, found);
        }
      }
    }
    std::ranges::stable_sort(found, {}, &Image::atom);
    return found;
  }

private:
  /// A cube so large that no image comes within range.
  static Mat3 isolating_cell(const std::vector<Atom>& atoms, double range) {
    double extent = 0;
    for (const Atom& atom : atoms) {
      extent = std::max(extent, length(displaced(atom.position, -1, atoms[0].position)));
    }
    const double edge = 2 * (extent + range) + 1;
    return {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}};
  }

  [[nodiscard]] std::size_t flat(const Int3& bin) const {
    return (static_cast<std::size_t>(bin[2]) * bins_[1] + bin[1]) * bins_[0] + bin[0];
  }

  void collect(int atom, const Int3& step, std::vector<Image>& found) const {
    Int3 bin{};
    Vec3 shift{};
    for (int d = 0; d < 3; ++d) {
      const int unwrapped = bin_of_[atom][d] + step[d];
      bin[d] = wrap(unwrapped, bins_[d]);
      const int cells = (unwrapped - bin[d]) / bins_[d];
      shift = displaced(shift, cells, cell_[d]);
    }
    for (const int other : members_[flat(bin)]) {
      const Vec3 separation =
          displaced(displaced(positions_[other], -1, positions_[atom]), 1, shift);
      if (other >= atom && dot(separation, separation) <= range_ * range_) {
        found.push_back({other, separation});
      }
    }
  }

  Mat3 cell_;
  double range_;
  Int3 bins_{}, reach_{};
  std::vector<Vec3> positions_; ///< Wrapped into the cell.
  std::vector<Int3> bin_of_;
  std::vector<std::vector<int>> members_;
};

} // namespace tercet::grid::detail
