#pragma once

// What each correlator adds up at a site: numbers from which, in any basis, its channels are linear
// combinations. In each of its `rounds`, it calls put(n, value) for the numbers n < count. `parts`
// threads share a site.

#include "field/columns.hpp"
#include "hadrons/cpu_components.hpp"
#include "hadrons/plan_data.hpp"

namespace tercet::lattice::detail {

/// C[mu][nu] of two fields, as number 4 * mu + nu.
template <int Spins>
struct OpenSums {
  static constexpr int count = Spins * Spins;
  static constexpr int rounds = 1;
  static constexpr int parts = 1;
  static constexpr int min_blocks_per_sm = 3;

  Blocks x;
  Blocks y;

  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(SitePack sites, int /*round*/, int /*part*/,
                                              const Put& put) const {
    SiteValues<double, Spins> a;
    SiteValues<double, Spins> b;
    load(x, sites, a);
    load(y, sites, b);
    for (int n = 0; n < count; ++n) {
      Sum sum{};
      add_colour_sum(sum, a, n / Spins, b, n % Spins);
      put(n, sum);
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
      Column a;
      Column s;
      load(antiquark(j / 3, j % 3), sites, a);
      load(quark(spin, j % 3), sites, s);
      if (signs == 1 || signs == 2) {
        for (Lanes<double>& real : s.reals) {
          real = -real;
        }
      }
      for (int n = 0; n < count; ++n) {
        add_colour_sum(sums[n], a, n / 4, s, n % 4);
      }
    }
    for (int n = 0; n < count; ++n) {
      put(n, sums[n]);
    }
  }
};

/// Number 4 * a + b is element (a, b) of the sum over k and n of S^kn tr D^kn + S^kn D^kn. Its
/// trace with a projector is the nucleon.
struct NucleonSums {
  static constexpr int count = 16;
  static constexpr int rounds = 1;
  static constexpr int parts = 1;
  static constexpr int min_blocks_per_sm = 2;

  Columns quark;
  int flip; // G(5) has signs[a] at (a, a ^ flip)
  double signs[4];

  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(SitePack sites, int /*round*/, int /*part*/,
                                              const Put& put) const {
    Column s[12];
    TERCET_NO_UNROLL
    for (int j = 0; j < 12; ++j) {
      Column column;
      load(quark(j / 3, j % 3), sites, column);
      s[j] = column;
    }
    Sum sums[16] = {};
    TERCET_NO_UNROLL
    for (int kn = 0; kn < 9; ++kn) {
      const int k = kn / 3;
      const int n = kn % 3;
      Sum d[16] = {};
      add_diquark(d, s, k, n);
      const Sum trace = d[0] + d[5] + d[10] + d[15];
      for (int b = 0; b < 4; ++b) {
        d[5 * b] = d[5 * b] + trace;
      }
      for (int ac = 0; ac < 16; ++ac) {
        const Sum element = s[3 * (ac % 4) + n][3 * (ac / 4) + k];
        for (int b = 0; b < 4; ++b) {
          sums[ac / 4 * 4 + b].add_product(element, d[4 * (ac % 4) + b]);
        }
      }
    }
    for (int n = 0; n < count; ++n) {
      put(n, sums[n]);
    }
  }

  // d[4 * b + c] += eps_ijk eps_lmn A^il_ab S^jm_ac
  KOKKOS_FORCEINLINE_FUNCTION void add_diquark(Sum (&d)[16], const Column (&s)[12], int k,
                                               int n) const {
    TERCET_NO_UNROLL
    for (int term = 0; term < 16; ++term) {
      const int a = term % 4;
      const int sink_swap = term / 4 % 2;
      const int source_swap = term / 8;
      const int i = (k + 1 + sink_swap) % 3;
      const int l = (n + 1 + source_swap) % 3;
      const double sign = sink_swap == source_swap ? signs[a] : -signs[a];
      TERCET_UNROLL
      for (int b = 0; b < 4; ++b) {
        const Sum left = s[3 * (b ^ flip) + l][3 * (a ^ flip) + i].times(sign * signs[b]);
        TERCET_UNROLL
        for (int c = 0; c < 4; ++c) {
          d[4 * b + c].add_product(left, s[3 * c + 3 - n - l][3 * a + 3 - k - i]);
        }
      }
    }
  }
};

} // namespace tercet::lattice::detail
