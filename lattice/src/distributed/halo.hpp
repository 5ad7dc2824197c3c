// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What a hop needs of the neighbouring ranks. Side 2 mu is ahead along mu, and 2 mu + 1 behind.

#include <tercet/core/detail/exchange.hpp>
#include <tercet/lattice/partition.hpp>

#include "dirac/half_spinor.hpp"
#include "dirac/neighbours.hpp"

namespace tercet::lattice::detail {

/// Packs run through all t for one tile of a time slice, and then the next tile, so that a spinor
/// stays in the cache until its last neighbour has read it.
class PackOrder {
public:
  PackOrder(const Geometry& geometry, int lanes, int sources);

  KOKKOS_FUNCTION Index count() const { return count_; }

  /// The i-th pack, counted in the order of memory.
  KOKKOS_FORCEINLINE_FUNCTION unsigned operator()(unsigned i) const {
    const unsigned run = i / tile_packs_;
    return run % slices_ * slice_packs_ + run / slices_ * tile_packs_.value() + i % tile_packs_;
  }

private:
  Index count_;
  Divisor slices_;
  unsigned slice_packs_;
  Divisor tile_packs_;
};

/// A hop needs only two spins of a neighbour's projected spinor.
inline constexpr int ghost_reals = 12;

/// The sites of one parity on the faces that are cut. Each side's buffer is [source][real][site].
struct Faces {
  int first[9] = {}; // [side], counted in sites
  int sources = 1;   // that the buffers have room for

  KOKKOS_FORCEINLINE_FUNCTION int size(int side) const { return first[side + 1] - first[side]; }

  /// Where a real of a site on a face is.
  KOKKOS_FORCEINLINE_FUNCTION Index place(int side, int source, int real, int site) const {
    return Index{ghost_reals} * sources * first[side] +
           Index{ghost_reals * source + real} * size(side) + site;
  }
};

class Halo {
public:
  /// For kernels that compute in reals of `real_bytes`, on packs of `lanes` sites.
  Halo(const ExecutionSpace& exec, const Partition& partition, int real_bytes, int lanes);

  /// Enlarges the buffers, if they lack room for so many sources.
  void reserve(const ExecutionSpace& exec, int sources);

  Faces faces;
  Exchange exchange;
  View<unsigned*> packs; // those of the interior, and then those that touch a face
  Index interior = 0;

private:
  void make_room(const ExecutionSpace& exec, int sources);

  Partition partition_;
  int real_bytes_;
  int lanes_;
};

/// The other ranks' spinors, which arrive projected.
template <class Storage>
struct Ghosts {
  using Real = RealOf<Storage>;
  static constexpr int lanes = lane_count<Real>;

  Faces faces;
  const Real* reals = nullptr;

  /// Whether all neighbours of a pack on one side are ghosts, which then are consecutive.
  KOKKOS_FORCEINLINE_FUNCTION bool are_all(const HalfCoordinates& first, int mu, int behind) const {
    return faces.size(2 * mu) > 0 && is_in_step(first, mu) && first.step(mu, behind == 0).wraps;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool may_be_some(const HalfCoordinates& first, int mu) const {
    return faces.size(2 * mu) > 0 && !is_in_step(first, mu);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const HalfCoordinates& first, int mu, int behind,
                                        int source, HalfSpinor<Real>& half) const {
    const int side = 2 * mu + behind;
    const int site = first.face_index(mu);
    TERCET_UNROLL
    for (int k = 0; k < 6; ++k) {
      half.at[k] = {load_lanes(reals + faces.place(side, source, 2 * k, site)),
                    load_lanes(reals + faces.place(side, source, 2 * k + 1, site))};
    }
    half.step = Lanes<Real>{} + 1;
  }

  /// It takes a copy, so that the caller's can stay in registers.
  [[gnu::noinline]] HalfSpinor<Real> replace_lanes(int count, HalfCoordinates site, int mu,
                                                   int behind, int source,
                                                   HalfSpinor<Real> half) const {
    const int side = 2 * mu + behind;
    for (int lane = 0; lane < count; ++lane, site.advance()) {
      if (site.step(mu, behind == 0).wraps) {
        const int index = site.face_index(mu);
        for (int k = 0; k < 6; ++k) {
          half.at[k].re[lane] = reals[faces.place(side, source, 2 * k, index)];
          half.at[k].im[lane] = reals[faces.place(side, source, 2 * k + 1, index)];
        }
        half.step[lane] = 1;
      }
    }
    return half;
  }

private:
  KOKKOS_FORCEINLINE_FUNCTION static bool is_in_step(const HalfCoordinates& first, int mu) {
    return lanes == 1 || (mu > 0 && first.run_left(mu) >= lanes);
  }
};

} // namespace tercet::lattice::detail
