// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "dirac/dirac_kernel.hpp"
#include "field/torus.hpp"

namespace tercet::lattice::detail {

/// Projects the spinors on a block's faces for the ranks that hop from them. A neighbour's side
/// ahead is this block's first plane. A face is runs of consecutive sites, each cut into packs.
template <class Storage>
struct FaceKernel {
  using Real = RealOf<Storage>;
  static constexpr int lanes = lane_count<Real>;

  Torus block;
  Faces faces;
  SourceList in;
  int parity; // of `in`
  Real ahead_sign;
  Real* send_buffer;

  KOKKOS_FORCEINLINE_FUNCTION int run_length(int mu) const {
    return mu == 0 ? 1 : static_cast<int>(block.stride(mu) / 2);
  }

  KOKKOS_FORCEINLINE_FUNCTION int packs_of_side(int mu) const {
    return faces.size(2 * mu) / run_length(mu) * ceil_div(run_length(mu), +lanes);
  }

  /// Of one source.
  KOKKOS_FUNCTION Index count() const {
    return 2 * (Index{packs_of_side(0)} + packs_of_side(1) + packs_of_side(2) + packs_of_side(3));
  }

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const auto source = static_cast<int>(thread / count());
    Index i = thread % count();
    if (!run<0>(source, i) && !run<1>(source, i) && !run<2>(source, i)) {
      run<3>(source, i);
    }
  }

  /// Does the i-th pack if this direction has one, and otherwise counts its packs off.
  template <int Mu>
  KOKKOS_FORCEINLINE_FUNCTION bool run(int source, Index& i) const {
    const int packs = packs_of_side(Mu);
    if (i >= 2 * Index{packs}) {
      i -= 2 * Index{packs};
      return false;
    }
    const int side = i < packs ? 0 : 1;
    const int length = run_length(Mu);
    const auto pack = static_cast<int>(i) - side * packs;
    const int number = pack / ceil_div(length, +lanes);
    const int offset = pack % ceil_div(length, +lanes) * lanes;
    const int plane = side * (block.extent(Mu) - 1);
    Index cb = (Index{number} * block.extent(Mu) + plane) * length + offset;
    if constexpr (Mu == 0) {
      // Of two rows, one has a site of this parity on the face.
      const Index lex = Index{2} * number * block.geometry.x + plane;
      cb = (lex + (block.geometry.site(lex).parity == parity ? 0 : block.geometry.x)) / 2;
    }
    const SitePack sites{parity, cb, Kokkos::min(length - offset, +lanes)};
    SpinorLanes<Storage> psi;
    load_as<Storage>(in[source], sites, psi);
    TERCET_UNROLL
    for (int k = 0; k < 6; ++k) {
      const auto half = half_spinor<Mu>(psi, side == 0 ? ahead_sign : -ahead_sign, k / 3, k % 3);
      Real* to = send_buffer + faces.place(2 * Mu + side, source, 2 * k, number * length + offset);
      write(to, half.re, sites.count);
      write(to + faces.size(2 * Mu), half.im, sites.count);
    }
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void write(Real* to, Lanes<Real> value, int count) {
    if (lanes == 1 || count == lanes) {
      store_lanes<Real>(to, value);
    } else {
      for (int lane = 0; lane < count; ++lane) {
        to[lane] = lane_of(value, lane);
      }
    }
  }
};

} // namespace tercet::lattice::detail
