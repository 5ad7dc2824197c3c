#pragma once

// The one kernel behind every form of the Wilson-clover operator, on the sites of one parity.
//
// The hop D brings the spinors of a site's eight neighbours to it, each times its link and a spin
// projector 1 +- g_mu. The projector has rank two, so only two of the four spins are multiplied by
// the link, and the other two follow from them: the half-spinor trick of Clark et al., Comput.
// Phys. Commun. 181, 1517 (2010). A link in SU(3) may be stored as two rows, since the third is the
// conjugate of their cross product. A thread owns a pack of output sites and gathers, so there are
// no atomics. Memory binds the kernel, so the site-diagonal term A, or its inverse, is applied in
// the same pass.

#include <tercet/core/detail/arch/warp.hpp>

#include "dirac/dirac_data.hpp"

namespace tercet::lattice::detail {

/// In the DeGrand-Rossi basis, g_mu = [[0, B], [B^+, 0]], and row a of B is i^turns in one column.
struct GammaRow {
  int column;
  int turns;

  KOKKOS_FORCEINLINE_FUNCTION constexpr GammaRow(int mu, int a)
      : column(mu < 2 ? 1 - a : a), turns(mu == 0   ? 1
                                          : mu == 1 ? 2 - 2 * a
                                          : mu == 2 ? 1 + 2 * a
                                                    : 0) {}
};

/// x + sign * i^turns * y
template <class V, class Real>
KOKKOS_FORCEINLINE_FUNCTION Pair<V> add_turned(const Pair<V>& x, Real sign, int turns,
                                               const Pair<V>& y) {
  const Real s = turns < 2 ? sign : -sign;
  if (turns % 2 == 0) {
    return {x.re + s * y.re, x.im + s * y.im};
  }
  return {x.re - s * y.im, x.im + s * y.re};
}

/// Spin a and colour c of h = psi_upper + s B psi_lower.
template <int Mu, class Values, class Real>
KOKKOS_FORCEINLINE_FUNCTION auto half_spinor(const Values& psi, Real s, int a, int c) {
  const GammaRow gamma(Mu, a);
  return add_turned(psi[3 * a + c], s, gamma.turns, psi[6 + 3 * gamma.column + c]);
}

/// A or its inverse: `diagonal`, plus the table's blocks if it has any.
struct SiteMatrix {
  double diagonal = 1;
  TableNumbers blocks{};
};

template <class Storage>
TERCET_CPU_NOINLINE void multiply(const SiteMatrix& matrix, Index cb,
                                  SpinorLanes<Storage>& values) {
  using Real = RealOf<Storage>;
  using V = Lanes<Real>;
  const auto diagonal = static_cast<Real>(matrix.diagonal);
  if (matrix.blocks.bytes == nullptr) {
    for (V& real : values.reals) {
      real *= diagonal;
    }
    return;
  }
  const TableReader<Storage, 2 * clover_block_reals> table(matrix.blocks, cb);
  const auto step = static_cast<Real>(matrix.blocks.step);
  TERCET_GPU_UNROLL
  for (int b = 0; b < 2; ++b) {
    V block[clover_block_reals];
    table.read(b * clover_block_reals, block);
    Pair<V> sums[6];
    TERCET_UNROLL
    for (int row = 0; row < 6; ++row) {
      sums[row] = values[6 * b + row].times(block[row]);
      TERCET_UNROLL
      for (int column = 0; column < row; ++column) {
        const int place = clover_place(row, column);
        const Pair<V> element{block[place], block[place + 1]};
        sums[row].add_product(element, values[6 * b + column]);
        sums[column].add_conjugate_product(element, values[6 * b + row]);
      }
    }
    TERCET_UNROLL
    for (int row = 0; row < 6; ++row) {
      values.set(6 * b + row, values[6 * b + row].times(diagonal) + sums[row].times(step));
    }
  }
}

/// out = after * (before * x + hop_factor * D in). Either `in` or `x` may be absent, and only one
/// of the matrices has blocks.
template <class Storage, int Rows>
struct DiracKernel {
  using Real = RealOf<Storage>;
  using V = Lanes<Real>;
  using Values = SpinorLanes<Storage>;
  using LinkReader = TableReader<Storage, 8 * 6 * Rows>;
  static constexpr int lanes = lane_count<Real>;

  Geometry geometry;
  PackOrder order;
  int parity;
  Blocks in;
  Blocks x;
  Blocks out;
  SiteMatrix before;
  SiteMatrix after;
  TableNumbers links;
  Real hop_factor;                  // with the links' step
  Real ahead_sign;                  // of gamma in the hop from ahead: -1, or 1 for the adjoint
  Pair<Real> third_row[4] = {};     // f / conj(f)^2, for stored links that are f times SU(3)
  Real boundary[8] = {};            // [side]
  const unsigned* listed = nullptr; // the packs to run; by default all, in their order
  Ghosts<Storage> ghosts{};

  KOKKOS_FORCEINLINE_FUNCTION SitePack sites_of(unsigned i) const {
    const Index cb = Index{listed != nullptr ? listed[i] : order(i)} * lanes;
    const Index left = geometry.half_volume() - cb;
    return {parity, cb, left < lanes ? static_cast<int>(left) : lanes};
  }

  /// A GPU has a kernel of its own for the sites that may need ghosts.
  struct Anywhere {};
  struct WithoutGhosts {};
  using Inside = std::conditional_t<Processor::has_warps, WithoutGhosts, Anywhere>;

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Where where, Index i) const {
    const SitePack sites = sites_of(static_cast<unsigned>(i));
    Values sum{};
    if (in.values != nullptr) {
      const HalfCoordinates first(geometry, parity, static_cast<int>(sites.cb));
      const LinkReader reader(links, sites.cb);
      add_direction<0>(where, sites, first, reader, sum);
      add_direction<1>(where, sites, first, reader, sum);
      add_direction<2>(where, sites, first, reader, sum);
      add_direction<3>(where, sites, first, reader, sum);
      for (V& real : sum.reals) {
        real *= hop_factor;
      }
    }
    if (x.values != nullptr) {
      Values own;
      load_as<Storage>(x, sites, own);
      multiply<Storage>(before, sites.cb, own);
      for (int k = 0; k < Values::size; ++k) {
        sum.reals[k] += own.reals[k];
      }
    }
    if (after.diagonal != 1 || after.blocks.bytes != nullptr) {
      multiply<Storage>(after, sites.cb, sum);
    }
    store_as<Storage>(out, sites, sum);
  }

  // (1 + s g) psi = (h, s B^+ h), so only h meets the link.
  template <int Mu, class Where>
  KOKKOS_FORCEINLINE_FUNCTION void add_direction(Where /*where*/, SitePack sites,
                                                 const HalfCoordinates& first,
                                                 const LinkReader& reader, Values& sum) const {
    TERCET_GPU_UNROLL
    for (int side = 0; side < 2; ++side) {
      Values psi;
      V wraps;
      if constexpr (std::is_same_v<Where, WithoutGhosts>) {
        load_neighbours<Storage>(in, sites, first, Mu, side == 0, psi, wraps);
      } else {
        ghosts.load(in, sites, first, Mu, side, psi, wraps);
      }
      Pair<V> link[3][3];
      load_link(reader, Mu, side, wraps, link);
      const Real sign = side == 0 ? ahead_sign : -ahead_sign;
      TERCET_UNROLL
      for (int a = 0; a < 2; ++a) {
        const GammaRow gamma(Mu, a);
        const int lower = 6 + 3 * gamma.column;
        Pair<V> half[3];
        TERCET_UNROLL
        for (int c = 0; c < 3; ++c) {
          half[c] = half_spinor<Mu>(psi, sign, a, c);
        }
        TERCET_UNROLL
        for (int c = 0; c < 3; ++c) {
          Pair<V> moved = link[c][0] * half[0];
          moved.add_product(link[c][1], half[1]);
          moved.add_product(link[c][2], half[2]);
          sum.set(3 * a + c, sum[3 * a + c] + moved);
          sum.set(lower + c, add_turned(sum[lower + c], sign, (4 - gamma.turns) % 4, moved));
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_link(const LinkReader& reader, int mu, int side,
                                             [[maybe_unused]] V wraps,
                                             Pair<V> (&link)[3][3]) const {
    V reals[6 * Rows];
    reader.read((2 * mu + side) * 6 * Rows, reals);
    TERCET_UNROLL
    for (int k = 0; k < 3 * Rows; ++k) {
      link[k / 3][k % 3] = {reals[2 * k], reals[2 * k + 1]};
    }
    if constexpr (Rows == 2) {
      const V sign = wraps != 0 ? V{} + boundary[2 * mu + side] : V{} + 1;
      const Pair<V> factor{sign * third_row[mu].re,
                           sign * (side == 0 ? third_row[mu].im : -third_row[mu].im)};
      TERCET_UNROLL
      for (int k = 0; k < 3; ++k) {
        const int i = (k + 1) % 3;
        const int j = (k + 2) % 3;
        Pair<V> cross = link[0][i] * link[1][j];
        cross.add_product(Pair<V>{-link[0][j].re, -link[0][j].im}, link[1][i]);
        link[2][k] = Pair<V>{cross.re, -cross.im} * factor;
      }
    }
  }
};

} // namespace tercet::lattice::detail
