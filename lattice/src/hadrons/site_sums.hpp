// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What each correlator adds up at a site: numbers from which, in any basis, its channels are linear
// combinations. In each of its `rounds`, it calls put(n, value) for the numbers n < count. `parts`
// threads share a site.

#include "field/columns.hpp"
#include "hadrons/cpu_components.hpp"
#include "hadrons/plan_data.hpp"

namespace tercet::lattice::detail {

/// Adds sign * C[mu][nu] of two fields to number 4 * mu + nu.
template <int Spins>
struct OpenProduct {
  const Blocks& x;
  const Blocks& y;
  SitePack sites;
  float sign;
  Sum (&sums)[Spins * Spins];

  /// In one default format, a GPU issues all loads together, and holds floats until it needs them.
  KOKKOS_FORCEINLINE_FUNCTION void add() const {
    if constexpr (Processor::needs_constant_indices && Spins == 4) {
      if (x.precision == y.precision && x.width == y.width &&
          x.width == default_vector_width(bytes_per_real(x.precision), 4)) {
        return with_storage(x.precision, *this);
      }
    }
    SiteValues<double, Spins> a;
    SiteValues<double, Spins> b;
    load(x, sites, a);
    load(y, sites, b);
    add(a, b);
  }

  template <class Storage>
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    SpinorLanes<Storage> a;
    SpinorLanes<Storage> b;
    prefetch_later<Storage, spinor_width<Storage>, 24>(x, sites.parity,
                                                       sites.cb + gpu_prefetch_sites);
    prefetch_later<Storage, spinor_width<Storage>, 24>(y, sites.parity,
                                                       sites.cb + gpu_prefetch_sites);
    load_as<Storage>(x, sites, a);
    load_as<Storage>(y, sites, b);
    add(a, b);
  }

private:
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void add(const SiteValues<Real, Spins>& a,
                                       const SiteValues<Real, Spins>& b) const {
    TERCET_UNROLL
    for (int colour = 0; colour < 3; ++colour) {
      TERCET_UNROLL
      for (int nu = 0; nu < Spins; ++nu) {
        const auto right = b[3 * nu + colour].times(static_cast<Real>(sign));
        TERCET_UNROLL
        for (int mu = 0; mu < Spins; ++mu) {
          const auto left = a[3 * mu + colour];
          sums[Spins * mu + nu].add_conjugate_product({left.re, left.im}, {right.re, right.im});
        }
      }
    }
  }
};

/// C[mu][nu] of two fields, as number 4 * mu + nu.
template <int Spins>
struct OpenSums {
  static constexpr int count = Spins * Spins;
  static constexpr int rounds = 1;
  static constexpr int parts = 1;
  static constexpr int min_blocks_per_sm = 3;

  Blocks x;
  Blocks y;

  /// For a RestKernel.
  KOKKOS_FORCEINLINE_FUNCTION void add_up(SitePack sites, Sum (&sums)[count]) const {
    OpenProduct<Spins>{x, y, sites, 1, sums}.add();
  }

  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(SitePack sites, int /*round*/, int /*part*/,
                                              const Put& put) const {
    Sum sums[count] = {};
    add_up(sites, sums);
    for (int n = 0; n < count; ++n) {
      put(n, sums[n]);
    }
  }
};

/// Number 4 * flip + d is the sum of conj(A[a][b]) * S[a ^ flip][b ^ flip] over colours and over
/// the spins with a ^ b = d. A gamma matrix on both sides flips both spins alike, and its sign
/// depends on d alone. So these 16 numbers give all mesons, and the four values of d read different
/// data.
struct MesonSums {
  static constexpr int count = 16;
  static constexpr int rounds = 1;
  static constexpr int parts = tuned({.gpu = 4, .cpu = 1});
  static constexpr int min_blocks_per_sm = 4;

  Columns antiquark;
  Columns quark;
  bool same = antiquark == quark;
  bool plain = PackComponent<double>::serves(antiquark(0, 0), quark(0, 0));

  /// Both arguments hold, at Colours * b + c, the component with the sink spin b ^ d and sink
  /// colour c of the column with the source spin b.
  template <int Colours, class Diagonal>
  KOKKOS_FORCEINLINE_FUNCTION static void add(Sum (&sums)[4], const Diagonal& a,
                                              const Diagonal& s) {
    TERCET_UNROLL
    for (int b = 0; b < 4; ++b) {
      TERCET_UNROLL
      for (int flip = 0; flip < 4; ++flip) {
        add_colour_sum<Colours>(sums[flip], a, b, s, b ^ flip);
      }
    }
  }

  /// A GPU thread takes one d, and loads just its own components.
  struct OneDiagonal {
    const MesonSums& meson;
    SitePack site;
    int d;
    Sum (&sums)[4];

    template <class Storage>
    KOKKOS_FORCEINLINE_FUNCTION void run() const {
      TERCET_NO_UNROLL
      for (int colour = 0; colour < 3; ++colour) {
        Pair<std::conditional_t<Processor::has_warps, double, Storage>> a[12];
        Pair<std::conditional_t<Processor::has_warps, double, Storage>> s[12];
        TERCET_UNROLL
        for (int i = 0; i < 12; ++i) {
          const int component = 3 * ((i / 3) ^ d) + i % 3;
          a[i] = load_component<Storage>(meson.antiquark(i / 3, colour), site.parity, site.cb,
                                         component);
          s[i] =
              load_component<Storage>(meson.quark(i / 3, colour), site.parity, site.cb, component);
        }
        add<3>(sums, a, s);
      }
    }
  };

  /// A CPU takes a full pack in a default format straight from memory. While it computes one source
  /// colour it fetches the next, since no hardware follows 288 streams.
  template <class Storage>
  KOKKOS_FORCEINLINE_FUNCTION void add_from_memory(SitePack sites, Sum (&sums)[4][4]) const {
    TERCET_NO_UNROLL
    for (int colour = 0; colour < 3; ++colour) {
      const int next = (colour + 1) % 3;

      TERCET_NO_UNROLL
      for (int d = 0; d < 4; ++d) {
        Sum running[] = {sums[d][0], sums[d][1], sums[d][2], sums[d][3]};
        TERCET_NO_UNROLL
        for (int c = 0; c < 3; ++c) {
          Sum a[4];
          Sum s[4];
          TERCET_UNROLL
          for (int b = 0; b < 4; ++b) {
            const PackComponent<Storage> component(quark(0, 0), sites, 3 * (b ^ d) + c);
            a[b] = component.load(antiquark(b, colour));
            s[b] = component.load(quark(b, colour));
            component.fetch(antiquark(b, next), next == 0 ? 1 : 0);
            component.fetch(quark(b, next), next == 0 ? 1 : 0);
          }
          add<1>(running, a, s);
        }
        for (int flip = 0; flip < 4; ++flip) {
          sums[d][flip] = running[flip];
        }
      }
    }
  }

  /// For any other pack, it loads whole columns and picks from them.
  struct Picked {
    const Column* columns;
    int d;

    KOKKOS_FORCEINLINE_FUNCTION Sum operator[](int i) const {
      return columns[i / 3][3 * ((i / 3) ^ d) + i % 3];
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION void add_from_columns(SitePack sites, Sum (&sums)[4][4]) const {
    TERCET_NO_UNROLL
    for (int colour = 0; colour < 3; ++colour) {
      Column a[4];
      Column s[4];
      for (int b = 0; b < 4; ++b) {
        load(quark(b, colour), sites, s[b]);
        if (!same) {
          load(antiquark(b, colour), sites, a[b]);
        }
      }
      TERCET_NO_UNROLL
      for (int d = 0; d < 4; ++d) {
        Sum running[] = {sums[d][0], sums[d][1], sums[d][2], sums[d][3]};
        add<3>(running, Picked{same ? s : a, d}, Picked{s, d});
        for (int flip = 0; flip < 4; ++flip) {
          sums[d][flip] = running[flip];
        }
      }
    }
  }

  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(SitePack sites, int /*round*/, int part,
                                              const Put& put) const {
    Sum sums[4][4] = {};
    [[maybe_unused]] const bool direct = sites.count == lane_count<double> && plain;
    if constexpr (Processor::has_warps) {
      with_storage(quark.precision(), OneDiagonal{*this, sites, part, sums[0]});
    } else if (direct && quark.precision() == Precision::float64) {
      add_from_memory<double>(sites, sums);
    } else if (direct) {
      add_from_memory<float>(sites, sums);
    } else {
      add_from_columns(sites, sums);
    }
    for (int i = 0; i < count / parts; ++i) {
      put(4 * (i % 4) + i / 4 + part, sums[i / 4][i % 4]);
    }
  }
};

/// Number 4 * a + c is element (c, a) of S R A^+, traced over colour. Each round has one gamma
/// matrix R at the source, and its numbers give the mesons with any matrix at the sink.
struct OpenSinkSums {
  static constexpr int count = 16;
  static constexpr int parts = 1;
  static constexpr int min_blocks_per_sm = 3;

  Columns antiquark;
  Columns quark;
  int rounds = 0;
  /// R without its phase, as the members of a PauliString.
  struct {
    std::int8_t flip;
    std::int8_t signs;
  } sources[most_rounds] = {};

  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(SitePack sites, int round, int /*part*/,
                                              const Put& put) const {
    Sum sums[count] = {};
    TERCET_NO_UNROLL
    for (int j = 0; j < 12; ++j) {
      const int spin = (j / 3) ^ sources[round].flip;
      const int signs = spin & sources[round].signs;
      OpenProduct<4>{antiquark(j / 3, j % 3), quark(spin, j % 3), sites,
                     signs == 1 || signs == 2 ? -1.0F : 1.0F, sums}
          .add();
    }
    for (int n = 0; n < count; ++n) {
      put(n, sums[n]);
    }
  }
};

} // namespace tercet::lattice::detail
