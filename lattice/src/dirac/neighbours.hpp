// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The sites next to the sites of a pack.

#include <tercet/core/detail/divisor.hpp>

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// A lattice's extents, with x halved.
struct HalfExtents {
  Divisor along[4];

  explicit HalfExtents(const Geometry& g)
      : along{Divisor(g.x / 2), Divisor(g.y), Divisor(g.z), Divisor(g.t)} {}
};

/// A site's coordinates, with x halved. A step along any direction changes the parity.
class HalfCoordinates {
public:
  struct Step {
    int cb;
    bool wraps;
  };

  KOKKOS_FORCEINLINE_FUNCTION HalfCoordinates(const HalfExtents& extents, int parity, int cb)
      : cb_(cb) {
    auto rest = static_cast<std::uint32_t>(cb);
    TERCET_UNROLL
    for (int mu = 0; mu < 4; ++mu) {
      extents_[mu] = static_cast<int>(extents.along[mu].value());
      at_[mu] = static_cast<int>(mu < 3 ? rest % extents.along[mu] : rest);
      rest = rest / extents.along[mu];
    }
    odd_x_ = ((parity + at_[1] + at_[2] + at_[3]) & 1) != 0;
  }

  /// Moves on to the next cb.
  KOKKOS_FORCEINLINE_FUNCTION void advance() {
    ++cb_;
    for (int mu = 0; mu < 4 && ++at_[mu] == extents_[mu]; ++mu) {
      at_[mu] = 0;
      odd_x_ = !odd_x_; // the next coordinate changes its parity, whether or not it wraps
    }
  }

  /// The sites from this one on whose steps along mu have the same length: to the end of its row,
  /// or for z and t of its plane.
  KOKKOS_FORCEINLINE_FUNCTION int run_left(int mu) const {
    return extents_[0] - at_[0] + (mu >= 2 ? (extents_[1] - 1 - at_[1]) * extents_[0] : 0);
  }

  /// Whether a step along mu can wrap, from this site or from that of the other parity.
  KOKKOS_FORCEINLINE_FUNCTION bool is_at_edge(int mu) const {
    return at_[mu] == 0 || at_[mu] == extents_[mu] - 1;
  }

  /// The site's number among those of its parity in its plane across mu.
  KOKKOS_FORCEINLINE_FUNCTION int face_index(int mu) const {
    int index = 0;
    TERCET_UNROLL
    for (int nu = 3; nu >= 0; --nu) {
      index = nu == mu ? index : index * extents_[nu] + at_[nu];
    }
    return mu == 0 ? index / 2 : index;
  }

  KOKKOS_FORCEINLINE_FUNCTION Step step(int mu, bool ahead) const {
    return step(mu, ahead, cb_, at_[mu], odd_x_);
  }

  /// The same from another site, which has the coordinate `at` along mu.
  KOKKOS_FORCEINLINE_FUNCTION Step step(int mu, bool ahead, int cb, int at, bool odd_x) const {
    const int stride =
        (mu > 0 ? extents_[0] : 1) * (mu > 1 ? extents_[1] : 1) * (mu > 2 ? extents_[2] : 1);
    const bool moves = mu > 0 || ahead == odd_x;
    const bool wraps = moves & (at == (ahead ? extents_[mu] - 1 : 0));
    const int distance = (moves ? stride : 0) - (wraps ? stride * extents_[mu] : 0);
    return {ahead ? cb + distance : cb - distance, wraps};
  }

  KOKKOS_FORCEINLINE_FUNCTION int cb() const { return cb_; }
  KOKKOS_FORCEINLINE_FUNCTION int at(int mu) const { return at_[mu]; }
  KOKKOS_FORCEINLINE_FUNCTION bool has_odd_x() const { return odd_x_; }

private:
  int extents_[4];
  int at_[4];
  int cb_;
  bool odd_x_;
};

/// The neighbours of a pack's sites on one side.
template <class Real>
struct Neighbours {
  int parity;
  int cb[lane_count<Real>];
  bool are_consecutive;
  Lanes<Real> wraps; // 1 where the neighbour lies across the boundary, and otherwise 0
};

/// The coordinates of a pack's sites. Lanes without a site repeat the last one's.
template <class Real>
class PackCoordinates {
  static constexpr int lanes = lane_count<Real>;

public:
  KOKKOS_FORCEINLINE_FUNCTION PackCoordinates(const HalfExtents& extents, SitePack sites)
      : first(extents, sites.parity, static_cast<int>(sites.cb)), parity_(sites.parity) {
    HalfCoordinates site = first;
    TERCET_GPU_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      cb_[lane] = site.cb();
      odd_x_[lane] = site.has_odd_x() ? 1 : 0;
      for (int mu = 0; mu < 4; ++mu) {
        at_[mu][lane] = site.at(mu);
      }
      if (lanes > 1 && lane + 1 < sites.count) {
        site.advance();
      }
    }
  }

  template <int Mu>
  KOKKOS_FORCEINLINE_FUNCTION void find_neighbours(bool ahead, Neighbours<Real>& neighbours) const {
    Real wraps[lanes];
    TERCET_GPU_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      const HalfCoordinates::Step step =
          first.step(Mu, ahead, cb_[lane], at_[Mu][lane], odd_x_[lane] != 0);
      neighbours.cb[lane] = step.cb;
      wraps[lane] = step.wraps ? 1 : 0;
    }
    int gaps = 0;
    TERCET_GPU_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      gaps |= neighbours.cb[lane] - lane - neighbours.cb[0];
    }
    neighbours.parity = 1 - parity_;
    neighbours.are_consecutive = gaps == 0;
    neighbours.wraps = load_lanes(wraps);
  }

  HalfCoordinates first;

private:
  int parity_;
  int cb_[lanes];
  int odd_x_[lanes];
  int at_[4][lanes];
};

} // namespace tercet::lattice::detail
