// SPDX-License-Identifier: BSD-3-Clause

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
//
// The sources of a batch share the links. A CPU thread prepares those of its pack once, and then
// takes the sources in turn. On a GPU, neighbouring warps take the same sites of different sources,
// so all but one find the links in the cache.

#include <tercet/core/detail/arch/warp.hpp>

#include "dirac/cpu_neighbours.hpp"
#include "dirac/dirac_data.hpp"
#include "dirac/half_spinor.hpp"

namespace tercet::lattice::detail {

/// A or its inverse: `diagonal`, plus the table's blocks if it has any.
struct SiteMatrix {
  double diagonal = 1;
  TableNumbers blocks{};
};

template <class Storage, bool Once>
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
  const TableReader<Storage, 2 * clover_block_reals, Once> table(matrix.blocks, cb);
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
  static constexpr int lanes = lane_count<Real>;

  static constexpr int min_blocks_per_sm = sizeof(Storage) == 8 ? 2 : sizeof(Storage) == 4 ? 4 : 5;
  /// Whether a thread takes all sources, or else one.
  static constexpr bool takes_all_sources = Processor::has_simd;

  Index half_volume;
  HalfExtents extents;
  PackOrder order;
  int parity;
  SourceList in;
  SourceList x;
  SourceList out;
  SiteMatrix before;
  SiteMatrix after;
  TableNumbers links;
  Real hop_factor;                  // with the links' step
  Real ahead_sign;                  // of gamma in the hop from ahead: -1, or 1 for the adjoint
  Pair<Real> third_row[4] = {};     // f / conj(f)^2, for stored links that are f times SU(3)
  Real boundary[8] = {};            // [side]
  const unsigned* listed = nullptr; // the packs to run; by default all, in their order
  Ghosts<Storage> ghosts{};

  unsigned first_pack = 0; // of a launch
  unsigned end_pack = 0;
  TransferMode output_mode{};
  Divisor sources{takes_all_sources
                      ? 1U
                      : static_cast<unsigned>(out.size())}; // that a pack's threads share out

  /// A GPU has kernels of their own for the sites that need no ghosts, and there for one source.
  template <bool HasGhosts, bool IsAlone>
  struct Case {
    static constexpr bool has_ghosts = HasGhosts;
    static constexpr bool is_alone = IsAlone;
  };
  using Anywhere = Case<true, false>;
  template <bool IsAlone>
  using Inside = std::conditional_t<Processor::has_warps, Case<false, IsAlone>, Anywhere>;

  /// What all sources need of one side.
  struct Side {
    Neighbours<Real> neighbours;
    Pair<V> link[3][3];
    TileNeighbours<Storage> in_tiles; // on a CPU
  };

  /// The threads of a launch.
  Index thread_count() const {
    const Index packs = end_pack - first_pack;
    return takes_all_sources ? packs : ceil_div<Index>(packs, warp_width) * warp_width * out.size();
  }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Where where, Index thread) const {
    const auto warp = static_cast<unsigned>(thread / warp_width);
    const unsigned pack = first_pack + (Where::is_alone ? warp : warp / sources) * warp_width +
                          static_cast<unsigned>(thread) % warp_width;
    if (pack >= end_pack) {
      return;
    }
    const Index cb = Index{listed != nullptr ? listed[pack] : order(pack)} * lanes;
    const Index left = half_volume - cb;
    const SitePack sites{parity, cb, left < lanes ? static_cast<int>(left) : lanes};
    const PackCoordinates<Real> at(extents, sites);
    Side sides[8];
    if constexpr (takes_all_sources) {
      for (int behind = 0; behind < 2 && in.size() > 1; ++behind) {
        prepare<0, Where::is_alone>(at, behind, sides[behind]);
        prepare<1, Where::is_alone>(at, behind, sides[2 + behind]);
        prepare<2, Where::is_alone>(at, behind, sides[4 + behind]);
        prepare<3, Where::is_alone>(at, behind, sides[6 + behind]);
      }
      for (int source = 0; source < out.size(); ++source) {
        compute(where, sites, at, source, sides);
      }
    } else {
      compute(where, sites, at, Where::is_alone ? 0 : static_cast<int>(warp % sources), sides);
    }
  }

  template <int Mu, bool Once>
  KOKKOS_FORCEINLINE_FUNCTION void prepare(const PackCoordinates<Real>& at, int behind,
                                           Side& side) const {
    at.template find_neighbours<Mu>(behind == 0, side.neighbours);
    prepare_link<Once>(at.first.cb(), Mu, behind, side);
  }

  template <bool Once>
  TERCET_CPU_NOINLINE void prepare_link(Index cb, int mu, int behind, Side& side) const {
    load_link(TableReader<Storage, 8 * 6 * Rows, Once>(links, cb), mu, behind,
              side.neighbours.wraps, side.link);
    if constexpr (Processor::has_simd) {
      if (in.format().width == 1) {
        side.in_tiles.find(in.format(), side.neighbours);
      }
    }
  }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void compute(Where where, SitePack sites,
                                           const PackCoordinates<Real>& at, int source,
                                           Side (&sides)[8]) const {
    // The hop has an array of its own, whose address no call sees, so that it can stay in
    // registers.
    Pair<V> hop[12] = {};
    if (in.size() > 0) {
      const Blocks field = in[source];
      add_direction<0>(where, sites, at, field, source, sides, hop);
      add_direction<1>(where, sites, at, field, source, sides, hop);
      add_direction<2>(where, sites, at, field, source, sides, hop);
      add_direction<3>(where, sites, at, field, source, sides, hop);
    }
    Values sum;
    TERCET_UNROLL
    for (int k = 0; k < 6; ++k) {
      const Real factor = is_fixed_point<Storage> ? 1 : hop_factor; // or else it is in the steps
      sum.set(k, hop[k].times(factor));
      sum.set(6 + k, hop[6 + k].times(factor));
    }
    if (x.size() > 0) {
      Values own;
      load_as<Storage>(x[source], sites, own);
      multiply<Storage, Where::is_alone>(before, sites.cb, own);
      for (int k = 0; k < Values::size; ++k) {
        sum.reals[k] += own.reals[k];
      }
    }
    if (after.diagonal != 1 || after.blocks.bytes != nullptr) {
      multiply<Storage, Where::is_alone>(after, sites.cb, sum);
    }
    store_as<Storage>(out[source], sites, sum, output_mode);
  }

  // (1 + s g) psi = (h, s B^+ h), so only h meets the link.
  template <int Mu, class Where>
  KOKKOS_FORCEINLINE_FUNCTION void
  add_direction(Where /*where*/, SitePack sites, const PackCoordinates<Real>& at,
                const Blocks& field, int source, Side (&sides)[8], Pair<V> (&sum)[12]) const {
    TERCET_GPU_UNROLL
    for (int behind = 0; behind < 2; ++behind) {
      Side& side = sides[2 * Mu + behind];
      // With one source, the links' loads overlap the arithmetic of the sides before.
      if (!takes_all_sources || in.size() == 1) {
        prepare<Mu, Where::is_alone>(at, behind, side);
      }
      const Real sign = behind == 0 ? ahead_sign : -ahead_sign;
      HalfSpinor<Real> half;
      if (Where::has_ghosts && ghosts.are_all(at.first, Mu, behind)) {
        ghosts.load(at.first, Mu, behind, source, half);
      } else {
        project_neighbours<Mu>(field, side, sign, half);
        if constexpr (lanes > 1) {
          if (ghosts.may_be_some(at.first, Mu)) {
            half = ghosts.replace_lanes(sites.count, at.first, Mu, behind, source, half);
          }
        }
      }
      [[maybe_unused]] const V step = hop_factor * half.step;
      TERCET_UNROLL
      for (int k = 0; k < 6; ++k) {
        const GammaRow gamma(Mu, k / 3);
        const int lower = 6 + 3 * gamma.column + k % 3;
        const Pair<V>* row = side.link[k % 3];
        Pair<V> moved = row[0] * half.at[k / 3 * 3];
        moved.add_product(row[1], half.at[k / 3 * 3 + 1]);
        moved.add_product(row[2], half.at[k / 3 * 3 + 2]);
        if constexpr (is_fixed_point<Storage>) {
          sum[k] = add_turned(sum[k], step, 0, moved);
          sum[lower] = add_turned(sum[lower], sign * step, (4 - gamma.turns) % 4, moved);
        } else {
          sum[k] = sum[k] + moved;
          sum[lower] = add_turned(sum[lower], sign, (4 - gamma.turns) % 4, moved);
        }
      }
    }
  }

  template <int Mu>
  KOKKOS_FORCEINLINE_FUNCTION static void project_neighbours(const Blocks& field, const Side& side,
                                                             Real sign, HalfSpinor<Real>& half) {
    const Neighbours<Real>& at = side.neighbours;
    if constexpr (Processor::has_simd) {
      // Only the neighbours along z and t are not in the nearer caches already.
      if (field.width > 1) {
        Values psi;
        load_neighbours<Storage>(field, at, Mu >= 2, psi);
        return half.template project<Mu>(psi, sign);
      }
      if constexpr (Mu >= 2) {
        side.in_tiles.prefetch_next(field);
      }
      side.in_tiles.read(field, at, [&](const auto& psi) TERCET_INLINE_LAMBDA {
        half.template project<Mu>(psi, sign);
      });
    } else if constexpr (is_fixed_point<Storage>) {
      half.template project<Mu>(PackedSpinor(field, at.parity, at.cb[0]), sign);
    } else {
      Values psi;
      constexpr int width = spinor_width<Storage>;
      using Stored = Vector<Storage, width>;
      load_sites<Storage, width, Real, 1>(
          ReadOnlyArray<Stored>{reinterpret_cast<const Stored*>(field.values)}, field, at.parity,
          at.cb[0], psi.reals);
      half.template project<Mu>(psi, sign);
    }
    if constexpr (is_fixed_point<Storage>) {
      const float* norms = field.norms + at.parity * field.odd_norms;
      half.step = step_of<Storage>(
          at.are_consecutive ? load_lanes(norms + at.cb[0])
                             : make_lanes<float>([&](int lane) { return norms[at.cb[lane]]; }),
          field.norm_is_step);
    }
  }

  template <class LinkReader>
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
