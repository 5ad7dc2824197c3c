// SPDX-License-Identifier: BSD-3-Clause

// The clover term and its inverse.

#include "dirac/dirac_data.hpp"
#include "gauge/links.hpp"

namespace tercet::lattice::detail {

using CloverBlock = Complex[6][6];

/// Gauss-Jordan elimination with row pivots, since A need not be positive. Destroys `a`.
KOKKOS_INLINE_FUNCTION void invert(CloverBlock& a, CloverBlock& inverse) {
  for (int i = 0; i < 36; ++i) {
    inverse[i / 6][i % 6] = i % 7 == 0 ? 1 : 0;
  }
  const auto size = [](Complex z) { return Kokkos::abs(z.real()) + Kokkos::abs(z.imag()); };
  TERCET_NO_UNROLL
  for (int column = 0; column < 6; ++column) {
    int pivot = column;
    for (int row = column + 1; row < 6; ++row) {
      pivot = size(a[row][column]) > size(a[pivot][column]) ? row : pivot;
    }
    const Complex scale = 1.0 / a[pivot][column];
    for (int k = 0; k < 6; ++k) {
      Kokkos::kokkos_swap(a[pivot][k], a[column][k]);
      Kokkos::kokkos_swap(inverse[pivot][k], inverse[column][k]);
      a[column][k] *= scale;
      inverse[column][k] *= scale;
    }
    TERCET_NO_UNROLL
    for (int row = 0; row < 6; ++row) {
      const Complex factor = row == column ? Complex(0) : a[row][column];
      for (int k = 0; k < 6; ++k) {
        a[row][k] -= factor * a[column][k];
        inverse[row][k] -= factor * inverse[column][k];
      }
    }
  }
}

struct CloverKernel {
  Links links;
  Window window;
  int parity;
  double diagonal;
  Complex spin[6][2][2][2]; // -c g_mu g_nu / 8, as [plane][block][row][column]
  View<double**> term;
  View<double**> inverse; // may be empty

  /// The planes are xy, xz, yz, xt, yt and zt.
  KOKKOS_FUNCTION static int nu_of(int plane) { return plane == 0 ? 1 : plane < 3 ? 2 : 3; }
  KOKKOS_FUNCTION static int mu_of(int plane) { return plane - (plane < 3 ? nu_of(plane) - 1 : 3); }

  /// Q - Q^+. Each plaquette is the one before, turned by a right angle.
  KOKKOS_FUNCTION ColourMatrix leaves(Index lex, int plane) const {
    ColourMatrix q{};
    TERCET_NO_UNROLL
    for (int leaf = 0; leaf < 4; ++leaf) {
      const int first = leaf % 2 == 0 ? mu_of(plane) : nu_of(plane);
      const int second = leaf % 2 == 0 ? nu_of(plane) : mu_of(plane);
      const int second_sign = leaf == 0 || leaf == 3 ? 1 : -1;
      Index site = lex;
      const ColourMatrix staple = links.staple(site, first, leaf < 2 ? 1 : -1, second, second_sign);
      q.add(1, staple * links.walk(site, second, -second_sign));
    }
    q.add(-1, q.adjoint());
    return q;
  }

  KOKKOS_FUNCTION static void write(const CloverBlock& block, double less, double* to) {
    for (int row = 0; row < 6; ++row) {
      to[row] = block[row][row].real() - less;
      for (int column = 0; column < row; ++column) {
        to[clover_place(row, column)] = block[row][column].real();
        to[clover_place(row, column) + 1] = block[row][column].imag();
      }
    }
  }

  KOKKOS_FUNCTION void operator()(Index cb) const {
    const Index lex = window(window.inner.geometry.lex({parity, cb}));
    CloverBlock blocks[2];
    // nvcc 13.0 constructs only the first block, even with "= {}".
    for (int i = 0; i < 72; ++i) {
      blocks[i / 36][i / 6 % 6][i % 6] = 0;
    }
    TERCET_NO_UNROLL
    for (int plane = 0; plane < 6; ++plane) {
      const ColourMatrix f = leaves(lex, plane);
      for (int i = 0; i < 72; ++i) {
        const int row = i / 6 % 6;
        const int column = i % 6;
        blocks[i / 36][row][column] +=
            spin[plane][i / 36][row / 3][column / 3] * f.at[row % 3][column % 3];
      }
    }
    TERCET_NO_UNROLL
    for (int b = 0; b < 2; ++b) {
      write(blocks[b], 0, &term(clover_block_reals * b, cb));
      if (inverse.span() > 0) {
        for (int k = 0; k < 6; ++k) {
          blocks[b][k][k] += diagonal;
        }
        CloverBlock inverted;
        invert(blocks[b], inverted);
        write(inverted, 1 / diagonal, &inverse(clover_block_reals * b, cb));
      }
    }
  }
};

void make_clover_tables(const ExecutionSpace& exec, const PaddedLinks& gauge, DiracData& data) {
  const Index sites = data.partition.local().half_volume();
  const auto room = [&] {
    return allocate<double**>(exec, "tercet::lattice::clover", 2 * clover_block_reals, sites);
  };
  CloverKernel kernel{gauge.links, gauge.window, 0, data.parameters.diagonal, {}, room(), {}};
  for (int plane = 0; plane < 6; ++plane) {
    const SpinMatrix product = gamma_matrix(
        Basis::degrand_rossi, 1 << CloverKernel::mu_of(plane) | 1 << CloverKernel::nu_of(plane));
    const double c = plane < 3 ? data.parameters.spatial_clover : data.parameters.temporal_clover;
    for (int i = 0; i < 8; ++i) {
      kernel.spin[plane][i / 4][i / 2 % 2][i % 2] = -c / 8 * product[i / 2][i / 4 * 2 + i % 2];
    }
  }
  for (int parity = 0; parity < 2; ++parity) {
    kernel.parity = parity;
    kernel.inverse = parity == 1 ? room() : View<double**>();
    Kokkos::parallel_for("tercet::lattice::clover", RangePolicy<>(exec, 0, sites), kernel);
    data.clover[parity] = make_table(exec, "clover term", kernel.term, data.precision);
  }
  data.odd_inverse = make_table(exec, "inverse of the clover term", kernel.inverse, data.precision);
}

} // namespace tercet::lattice::detail
