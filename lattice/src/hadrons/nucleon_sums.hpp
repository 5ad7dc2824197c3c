// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The nucleon at a site, in the form of site_sums.hpp.
//
// With the definitions of `nucleon`, it is the sum over k and n of tr(D^kn M^kn), where
// M = P S + tr(P S). In every basis, G(5) has its entries at (a, a ^ 1), with the signs
// s_a = (+, -, +, -) or their opposites. The terms of D that exchange the two quarks are then
// transposes of each other, and what remains is an antisymmetric matrix Z with six entries:
//
//   D[b][c] = s_b Z[b ^ 1][c]
//   Z[b][c] = sum over a, and l and m with eps_lmn, of s_a (S^il[a ^ 1][b] S^jm[a][c] - (b <-> c))
//
// where i and j follow k cyclically. That takes a third of the products of the definition.

#include "field/columns.hpp"

namespace tercet::lattice::detail {

/// Its numbers add up to the nucleon. On a GPU, four threads share a site, each with one a.
struct NucleonSums {
  static constexpr int parts = tuned({.gpu = 4, .cpu = 1});
  static constexpr int count = parts;
  static constexpr int rounds = 1;
  static constexpr int min_blocks_per_sm = 3;

  Columns quark;
  double projector[2][2]; // P between the upper and the lower pair of spins

  /// A GPU thread has too few registers for a propagator, so it reads through the cache.
  struct FromMemory {
    const NucleonSums& nucleon;
    SitePack site;
    int a;
    Sum& sum;

    template <class Storage>
    KOKKOS_FORCEINLINE_FUNCTION void run() const {
      sum = nucleon.sum_over(a, a + 1, [this](int component, int column) {
        return load_component<Storage>(nucleon.quark[column], site.parity, site.cb, component);
      });
    }
  };

  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(SitePack sites, int /*round*/, int part,
                                              const Put& put) const {
    Sum sum{};
    if constexpr (Processor::has_warps) {
      with_storage(quark.precision(), FromMemory{*this, sites, part, sum});
    } else {
      Column s[12];
      for (int j = 0; j < 12; ++j) {
        load(quark[j], sites, s[j]);
      }
      sum = sum_over(0, 4, [&](int component, int column) TERCET_INLINE_LAMBDA {
        return s[column][component];
      });
    }
    put(part, sum);
  }

  /// element(3 * sink spin + colour, 3 * source spin + colour) is that of S.
  template <class Element>
  KOKKOS_FORCEINLINE_FUNCTION Sum sum_over(int first_a, int end_a, const Element& element) const {
    Sum sum{};
    TERCET_NO_UNROLL
    for (int kn = 0; kn < 9; ++kn) {
      const int k = kn / 3;
      const int n = kn % 3;
      Sum z[6] = {};
      for (int a = first_a; a < end_a; ++a) {
        TERCET_UNROLL
        for (int odd = 0; odd < 2; ++odd) {
          // Exchanging the two rows gives the sign.
          const int rows[] = {3 * (a ^ 1) + (k + 1) % 3, 3 * a + (k + 2) % 3};
          const int colours[] = {(n + 1 + odd) % 3, (n + 2 - odd) % 3};
          const bool minus = a % 2 != odd;
          add_minors(z, element, minus ? rows[1] : rows[0], minus ? colours[1] : colours[0],
                     minus ? rows[0] : rows[1], minus ? colours[0] : colours[1]);
        }
      }
      add_trace(sum, z, element, k, n);
    }
    return sum;
  }

  /// Calls visit(entry, b, c) for the entries of Z, which have b < c.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_entry(const Visit& visit) {
    TERCET_UNROLL
    for (int entry = 0; entry < 6; ++entry) {
      const int c = entry < 1 ? 1 : entry < 3 ? 2 : 3;
      visit(entry, entry - c * (c - 1) / 2, c);
    }
  }

  template <class Element>
  KOKKOS_FORCEINLINE_FUNCTION static void add_minors(Sum (&z)[6], const Element& element,
                                                     int left_row, int left_colour, int right_row,
                                                     int right_colour) {
    Sum left[4];
    Sum right[4];
    TERCET_UNROLL
    for (int b = 0; b < 4; ++b) {
      left[b] = element(left_row, 3 * b + left_colour);
      right[b] = element(right_row, 3 * b + right_colour);
    }
    for_each_entry([&](int entry, int b, int c) TERCET_INLINE_LAMBDA {
      z[entry].add_product(left[b], right[c]);
      z[entry].add_product(Sum{-left[c].re, -left[c].im}, right[b]);
    });
  }

  template <class Element>
  KOKKOS_FORCEINLINE_FUNCTION void add_trace(Sum& sum, const Sum (&z)[6], const Element& element,
                                             int k, int n) const {
    Sum m[4][4];
    TERCET_UNROLL
    for (int ab = 0; ab < 8; ++ab) {
      const Sum upper = element(3 * (ab / 4) + k, 3 * (ab % 4) + n);
      const Sum lower = element(3 * (ab / 4) + 6 + k, 3 * (ab % 4) + n);
      m[ab / 4][ab % 4] = upper.times(projector[0][0]) + lower.times(projector[0][1]);
      m[ab / 4 + 2][ab % 4] = upper.times(projector[1][0]) + lower.times(projector[1][1]);
    }
    const Sum trace = m[0][0] + m[1][1] + m[2][2] + m[3][3];
    TERCET_UNROLL
    for (int a = 0; a < 4; ++a) {
      m[a][a] = m[a][a] + trace;
    }
    for_each_entry([&](int entry, int b, int c) TERCET_INLINE_LAMBDA {
      sum.add_product(m[c][b ^ 1].times(b % 2 == 0 ? -1.0 : 1.0) +
                          m[b][c ^ 1].times(c % 2 == 0 ? 1.0 : -1.0),
                      z[entry]);
    });
  }
};

} // namespace tercet::lattice::detail
