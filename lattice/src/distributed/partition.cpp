// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/partition.hpp>

#include <algorithm>
#include <limits>

namespace tercet::lattice {
namespace detail {

inline bool leaves_even_extent(int extent, int ranks) {
  return ranks >= 1 && extent % ranks == 0 && extent / ranks % 2 == 0;
}

inline Coordinates choose_grid(const Geometry& whole, int ranks) {
  // A face across x is scattered through memory. Among equals, the longest runs of sites win.
  constexpr double weights[] = {4, 1.02, 1.01, 1};
  const Coordinates extents{whole.x, whole.y, whole.z, whole.t};
  std::vector<int> divisors;
  for (int n = 1; n <= ranks; ++n) {
    if (ranks % n == 0) {
      divisors.push_back(n);
    }
  }
  Coordinates best{};
  double least = std::numeric_limits<double>::infinity();
  for (const int x : divisors) {
    for (const int y : divisors) {
      for (const int z : divisors) {
        const Coordinates grid{x, y, z, ranks / x / y / z};
        if (Index{x} * y * z * grid[3] != ranks ||
            !std::ranges::equal(extents, grid, leaves_even_extent)) {
          continue;
        }
        double surface = 0;
        for (int mu = 0; mu < 4; ++mu) {
          surface += grid[mu] > 1 ? weights[mu] * grid[mu] / extents[mu] : 0;
        }
        best = surface < least ? grid : best;
        least = std::min(least, surface);
      }
    }
  }
  require(best[0] > 0, "ranks: expected a number that cuts ", whole,
          " into blocks with even extents, got ", ranks);
  return best;
}

} // namespace detail

Partition::Partition(Ranks ranks, const Geometry& whole, const std::optional<Coordinates>& grid)
    : ranks_(std::move(ranks)), whole_(whole) {
  validate(whole);
  grid_ = grid ? *grid : detail::choose_grid(whole, ranks_.size());
  Coordinates extents{whole.x, whole.y, whole.z, whole.t};
  const Geometry shape{grid_[0], grid_[1], grid_[2], grid_[3]};
  require(std::ranges::equal(extents, grid_, detail::leaves_even_extent),
          "process grid: expected one that cuts ", whole, " into blocks with even extents, got ",
          shape);
  require(shape.volume() == ranks_.size(), "process grid: expected one of ", ranks_.size(),
          " ranks, got ", shape);
  for (int mu = 0, rest = ranks_.rank(); mu < 4; rest /= grid_[mu++]) {
    extents[mu] /= grid_[mu];
    origin_[mu] = rest % grid_[mu] * extents[mu];
  }
  local_ = {extents[0], extents[1], extents[2], extents[3]};
}

int Partition::neighbour(int mu, int sign) const {
  require(mu >= 0 && mu < 4 && (sign == 1 || sign == -1),
          "neighbour: expected a direction from 0 to 3 and the sign 1 or -1, got ", mu, " and ",
          sign);
  int stride = 1;
  for (int nu = 0; nu < mu; ++nu) {
    stride *= grid_[nu];
  }
  const int at = ranks_.rank() / stride % grid_[mu];
  return ranks_.rank() + stride * ((at + sign + grid_[mu]) % grid_[mu] - at);
}

DotAndNorm Partition::sum(const DotAndNorm& local_sums) const {
  std::array sums{local_sums.dot.real(), local_sums.dot.imag(), local_sums.norm_squared};
  ranks_.sum_each(sums);
  return {{sums[0], sums[1]}, sums[2]};
}

} // namespace tercet::lattice
