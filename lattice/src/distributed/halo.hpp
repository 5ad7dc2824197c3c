#pragma once

// What a hop needs of the neighbouring ranks. Side 2 mu is ahead along mu, and 2 mu + 1 behind.

#include <tercet/core/detail/exchange.hpp>
#include <tercet/lattice/partition.hpp>

#include "dirac/neighbours.hpp"

namespace tercet::lattice::detail {

/// Packs run through all t for one tile of a time slice, and then the next tile, so that a spinor
/// stays in the cache until its last neighbour has read it.
class PackOrder {
public:
  PackOrder(const Geometry& geometry, int lanes);

  KOKKOS_FUNCTION Index count() const { return count_; }

  /// The i-th pack, counted in the order of memory.
  KOKKOS_FORCEINLINE_FUNCTION unsigned operator()(unsigned i) const {
    const unsigned run = i / tile_packs_;
    return run % slices_ * slice_packs_ + run / slices_ * tile_packs_ + i % tile_packs_;
  }

private:
  Index count_;
  unsigned slices_;
  unsigned slice_packs_;
  unsigned tile_packs_;
};

/// A hop needs only two spins of a neighbour's projected spinor.
inline constexpr int ghost_reals = 12;

/// The sites of one parity on the faces that are cut. Each side's buffer is [real][site].
struct Faces {
  int first[9] = {}; // [side], counted in sites

  KOKKOS_FORCEINLINE_FUNCTION int size(int side) const { return first[side + 1] - first[side]; }

  /// Where a real of a site on a face is.
  KOKKOS_FORCEINLINE_FUNCTION Index place(int side, int real, int site) const {
    return Index{ghost_reals} * first[side] + Index{real} * size(side) + site;
  }
};

struct Halo {
  /// For kernels that compute in reals of `real_bytes`, on packs of `lanes` sites.
  Halo(const ExecutionSpace& exec, const Partition& partition, int real_bytes, int lanes);

  Faces faces;
  Exchange exchange;
  View<unsigned*> packs; // those of the interior, and then those that touch a face
  Index interior = 0;
};

/// The other ranks' spinors. A projection psi_upper + s B psi_lower arrives as the spinor (h, 0),
/// which the hop projects to the same.
template <class Storage>
struct Ghosts {
  using Real = RealOf<Storage>;
  static constexpr int lanes = lane_count<Real>;

  Faces faces;
  const Real* reals = nullptr;

  /// `load_neighbours` across the ranks.
  KOKKOS_FORCEINLINE_FUNCTION void load(const Blocks& field, SitePack sites,
                                        const HalfCoordinates& first, int mu, int side,
                                        SpinorLanes<Storage>& values, Lanes<Real>& wraps) const {
    const bool cut = faces.size(2 * mu) > 0;
    const bool in_step = lanes == 1 || (mu > 0 && first.row_left() >= lanes);
    if (cut && in_step && first.step(mu, side == 0).wraps) {
      const int site = first.face_index(mu);
      for (int k = 0; k < ghost_reals; ++k) {
        values.reals[k] = load_lanes(reals + faces.place(2 * mu + side, k, site));
        values.reals[ghost_reals + k] = Lanes<Real>{};
      }
      wraps = Lanes<Real>{} + 1;
      return;
    }
    load_neighbours<Storage>(field, sites, first, mu, side == 0, values, wraps);
    if constexpr (lanes > 1) {
      if (cut && !in_step) {
        replace_lanes(sites.count, first, mu, side, values);
      }
    }
  }

  [[gnu::noinline]] void replace_lanes(int count, HalfCoordinates site, int mu, int side,
                                       SpinorLanes<Storage>& values) const {
    for (int lane = 0; lane < count; ++lane, site.advance()) {
      if (site.step(mu, side == 0).wraps) {
        const int index = site.face_index(mu);
        for (int k = 0; k < ghost_reals; ++k) {
          values.reals[k][lane] = reals[faces.place(2 * mu + side, k, index)];
          values.reals[ghost_reals + k][lane] = 0;
        }
      }
    }
  }
};

} // namespace tercet::lattice::detail
