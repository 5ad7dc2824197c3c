#pragma once

// The spinors next to the sites of a pack.

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// A site's coordinates, with x halved. A step along any direction changes the parity.
class HalfCoordinates {
public:
  struct Step {
    int cb;
    bool wraps;
  };

  KOKKOS_FORCEINLINE_FUNCTION HalfCoordinates(const Geometry& g, int parity, int cb)
      : extents_{g.x / 2, g.y, g.z, g.t}, cb_(cb) {
    auto rest = static_cast<unsigned>(cb);
    TERCET_UNROLL
    for (int mu = 0; mu < 3; ++mu) {
      at_[mu] = static_cast<int>(rest % extents_[mu]);
      rest /= extents_[mu];
    }
    at_[3] = static_cast<int>(rest);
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

  /// The sites from this one to the end of its row.
  KOKKOS_FORCEINLINE_FUNCTION int row_left() const { return extents_[0] - at_[0]; }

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
    if (mu == 0 && ahead != odd_x_) {
      return {cb_, false};
    }
    const int stride =
        (mu > 0 ? extents_[0] : 1) * (mu > 1 ? extents_[1] : 1) * (mu > 2 ? extents_[2] : 1);
    const bool wraps = at_[mu] == (ahead ? extents_[mu] - 1 : 0);
    const int distance = wraps ? stride - stride * extents_[mu] : stride;
    return {ahead ? cb_ + distance : cb_ - distance, wraps};
  }

private:
  int extents_[4];
  int at_[4];
  int cb_;
  bool odd_x_;
};

template <class Storage>
using SpinorLanes = SiteValues<RealOf<Storage>, 4>;

template <class Storage>
inline constexpr int spinor_width = default_vector_width(sizeof(Storage), 4);

/// `load` for a field of the default width. A GPU then needs no branches.
template <class Storage>
KOKKOS_FORCEINLINE_FUNCTION void load_as(const Blocks& field, SitePack sites,
                                         SpinorLanes<Storage>& values, TransferMode mode = {}) {
  if constexpr (Processor::needs_constant_indices) {
    constexpr int width = spinor_width<Storage>;
    load_sites<Storage, width, RealOf<Storage>, 1>(
        reinterpret_cast<const Vector<Storage, width>*>(field.values), field, sites.parity,
        sites.cb, values.reals);
  } else {
    load(field, sites, values, mode);
  }
}

template <class Storage>
KOKKOS_FORCEINLINE_FUNCTION void store_as(const Blocks& field, SitePack sites,
                                          const SpinorLanes<Storage>& values) {
  if constexpr (Processor::needs_constant_indices) {
    store_sites<Storage, spinor_width<Storage>, RealOf<Storage>, 1>(field, sites.parity, sites.cb,
                                                                    values.reals, {});
  } else {
    store(field, sites, values, {});
  }
}

/// A CPU's way to neighbours that are not consecutive: it first copies them side by side.
template <class Storage>
[[gnu::noinline]] void gather_neighbours(const Blocks& field, SitePack sites, HalfCoordinates site,
                                         int mu, bool ahead, SpinorLanes<Storage>& values,
                                         Lanes<RealOf<Storage>>& wraps) {
  using Real = RealOf<Storage>;
  using Stored = Vector<Storage, spinor_width<Storage>>;
  constexpr int lanes = lane_count<Real>;
  constexpr int count = 24 / spinor_width<Storage>;
  alignas(cache_line) Stored vectors[count][lanes];
  float norms[lanes];
  Real wrapping[lanes];
  const int parity = 1 - sites.parity;
  for (int lane = 0; lane < lanes; ++lane) {
    const auto step = site.step(mu, ahead);
    const auto* from =
        reinterpret_cast<const Stored*>(field.values) + parity * field.odd_vectors + step.cb;
    for (int v = 0; v < count; ++v) {
      vectors[v][lane] = from[v * field.stride];
    }
    norms[lane] = is_fixed_point<Storage> ? field.norms[parity * field.odd_norms + step.cb] : 0;
    wrapping[lane] = step.wraps ? 1 : 0;
    if (lane + 1 < sites.count) {
      site.advance();
    }
  }
  Blocks copy = field;
  copy.values = reinterpret_cast<std::byte*>(vectors);
  copy.norms = norms;
  copy.stride = lanes;
  transfer<Real>(copy, 0, 0, values, {.prefetches = false});
  wraps = load_lanes(wrapping);
}

/// Loads each site's neighbour. `wraps` becomes 1 where that lies across the boundary, else 0.
template <class Storage>
KOKKOS_FORCEINLINE_FUNCTION void
load_neighbours(const Blocks& field, SitePack sites, const HalfCoordinates& first, int mu,
                bool ahead, SpinorLanes<Storage>& values, Lanes<RealOf<Storage>>& wraps) {
  using Real = RealOf<Storage>;
  constexpr int lanes = lane_count<Real>;
  const auto step = first.step(mu, ahead);
  if constexpr (lanes > 1) {
    const bool shifted = mu == 0 && step.cb != sites.cb;
    if (first.row_left() < lanes + (shifted && ahead ? 1 : 0) || (shifted && step.wraps)) {
      return gather_neighbours<Storage>(field, sites, first, mu, ahead, values, wraps);
    }
  }
  // Only these neighbours are not in the nearer caches already.
  const TransferMode mode{.prefetches = mu >= 2};
  load_as<Storage>(field, {1 - sites.parity, step.cb, lanes}, values, mode);
  wraps = Lanes<Real>{} + (step.wraps ? Real(1) : Real(0));
}

} // namespace tercet::lattice::detail
