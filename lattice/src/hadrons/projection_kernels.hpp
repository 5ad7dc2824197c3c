// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Momentum projection: the sum over each slice of a site's 16 complex numbers times exp(i p.r), for
// many momenta p.
//
// The phase is a product of one factor for each direction, so the sum takes one direction at a
// time, and only the first step touches every site. There a warp computes the numbers of a tile of
// sites (site_sums.hpp) into scratch memory. It sums each segment, a piece of a row along x, once
// for each distinct x component among the momenta; 33 momenta have only five. The second step sums
// along y, for each momentum, and the third along z or t. The last forms the channels, which are
// linear combinations of the 16 numbers. Every partial sum has one owner, so the order of the
// additions is fixed, and the result repeats bit for bit.
//
// The lattice passes through the first three steps in slabs of xy planes, so that the partial sums
// need little memory. The rounds of one tile are neighbouring work items, so all but the first find
// its sites in a cache.

#include "blas/site_products.hpp"
#include "hadrons/plan_data.hpp"

namespace tercet::lattice::detail {

/// The threads that share `count` numbers of a partial sum, a lane for each.
KOKKOS_INLINE_FUNCTION constexpr int sum_parts(int count) {
  return ceil_div(count, lane_count<double>);
}

KOKKOS_FORCEINLINE_FUNCTION Pair<Lanes<double>> load_sum(const double* sum) {
  return {load_lanes(sum), load_lanes(sum + sum_size / 2)};
}

KOKKOS_FORCEINLINE_FUNCTION void store_sum(double* sum, const Pair<Lanes<double>>& value) {
  store_lanes<double>(sum, value.re);
  store_lanes<double>(sum + sum_size / 2, value.im);
}

/// A warp computes the numbers of a few segments, and sums each with every wave along x.
template <class SiteSums>
struct SegmentKernel : ScratchTeams<SiteSums::min_blocks_per_sm> {
  static constexpr int lanes = lane_count<double>;
  static constexpr int chunk_size = 2;

  struct Scratch {
    // By rising lex. The extra number spreads the sites over the banks of a GPU's scratch memory.
    alignas(cache_line) double sites[tile_sites][sum_size + Processor::bank_padding];
  };

  SiteSums site_sums;
  Phases phases;
  int x_waves;
  int segment;
  Index first_lex; // of the slab
  Index end_lex;
  Index round_size; // of the sums
  View<double*> sums;

  KOKKOS_FUNCTION int tile_length() const { return tile_sites / segment * segment; }

  KOKKOS_FUNCTION void operator()(Index item, Scratch& scratch) const {
    const Index tile = item / site_sums.rounds;
    const auto round = static_cast<int>(item % site_sums.rounds);
    const Index start = first_lex + tile * tile_length();
    const int length =
        end_lex - start < tile_length() ? static_cast<int>(end_lex - start) : tile_length();
    compute(start, length, round, scratch);
    Warp::sync();

    constexpr int parts = sum_parts(SiteSums::count);
    const auto first_x = static_cast<unsigned>(start % phases.geometry.x);
    double* const tile_sums =
        sums.data() + round * round_size + tile * (tile_sites / segment) * x_waves * sum_size;
    for (int task = Warp::lane(); task < length / segment * x_waves * parts; task += warp_width) {
      const int n = task % parts * lanes;
      const int wave = task / parts % x_waves;
      const int first = task / parts / x_waves * segment;
      const auto x = static_cast<int>((first_x + first) % phases.geometry.x);
      // Two chains of additions hide each other's latency.
      Pair<Lanes<double>> even{};
      Pair<Lanes<double>> odd{};
      for (int i = 0; i < segment; i += 2) {
        even.add_product(phases.x(wave, x + i), load_sum(&scratch.sites[first + i][n]));
        odd.add_product(phases.x(wave, x + i + 1), load_sum(&scratch.sites[first + i + 1][n]));
      }
      store_sum(tile_sums + Index{task / parts} * sum_size + n, even + odd);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void compute(Index start, int length, int round,
                                           Scratch& scratch) const {
    constexpr int packs_per_turn = Processor::has_warps ? warp_width / SiteSums::parts : 1;
    const int packs = ceil_div(length / 2, lanes); // of each parity
    TERCET_NO_UNROLL
    for (int pack = Warp::lane() % packs_per_turn; pack < 2 * packs; pack += packs_per_turn) {
      const int offset = (pack < packs ? pack : pack - packs) * lanes;
      const int left = length / 2 - offset;
      const SitePack sites{pack < packs ? 0 : 1, start / 2 + offset,
                           lanes == 1 || left > lanes ? lanes : left};
      int slots[lanes] = {};
      for_each_lex(phases.geometry, sites.parity, sites.cb, sites.count,
                   [&](int lane, Index lex) { slots[lane] = static_cast<int>(lex - start); });
      [[maybe_unused]] Lanes<double> values[sum_size];
      const auto put = [&](int n, const Pair<Lanes<double>>& value) {
        if constexpr (lanes == 1) {
          scratch.sites[slots[0]][n] = value.re;
          scratch.sites[slots[0]][n + sum_size / 2] = value.im;
        } else {
          values[n] = value.re;
          values[n + sum_size / 2] = value.im;
        }
      };
      site_sums(sites, round, Warp::lane() / packs_per_turn, put);
      if constexpr (lanes > 1) {
        for (int n = SiteSums::count; n < sum_parts(SiteSums::count) * lanes; ++n) {
          put(n, Pair<Lanes<double>>{});
        }
        for (int n = 0; n < SiteSums::count; n += lanes) {
          transpose(values, n, slots, sites.count, scratch);
          transpose(values, n + sum_size / 2, slots, sites.count, scratch);
        }
      }
    }
  }

  // From a register for each number to one for each site.
  KOKKOS_FORCEINLINE_FUNCTION static void transpose(const Lanes<double>* values, int first,
                                                    const int* slots, int count, Scratch& scratch) {
    Lanes<double> square[lanes];
    TERCET_UNROLL
    for (int i = 0; i < lanes; ++i) {
      square[i] = values[first + i];
    }
    zip<lanes>(square);
    TERCET_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      if (lane < count) {
        store_lanes<double>(&scratch.sites[slots[lane]][first], square[lane]);
      }
    }
  }
};

/// Where no phase depends on x or y, a segment is several rows. A thread then adds its sites up in
/// registers, and the warp's threads meet only once.
template <class SiteSums>
struct RestKernel : ScratchTeams<SiteSums::min_blocks_per_sm> {
  static constexpr int lanes = lane_count<double>;
  static constexpr int chunk_size = 2;

  struct Scratch {
    double threads[warp_width][sum_size + Processor::bank_padding];
  };

  SiteSums site_sums;
  Index first_cb; // of the slab
  int length;     // of a segment, in sites of one parity
  View<double*> sums;

  KOKKOS_FUNCTION void operator()(Index segment, Scratch& scratch) const {
    Pair<Lanes<double>> own[SiteSums::count] = {};
    const int packs = ceil_div(length, +lanes); // of each parity
    TERCET_NO_UNROLL
    for (int pack = Warp::lane(); pack < 2 * packs; pack += warp_width) {
      const int offset = (pack < packs ? pack : pack - packs) * lanes;
      site_sums.add_up({pack < packs ? 0 : 1, first_cb + segment * length + offset,
                        Kokkos::min(length - offset, +lanes)},
                       own);
    }
    for (int n = 0; n < sum_size / 2; ++n) {
      const bool exists = n < SiteSums::count;
      scratch.threads[Warp::lane()][n] = exists ? lane_sum(own[n % SiteSums::count].re) : 0;
      scratch.threads[Warp::lane()][n + sum_size / 2] =
          exists ? lane_sum(own[n % SiteSums::count].im) : 0;
    }
    Warp::sync();
    for (int n = Warp::lane(); n < sum_size; n += warp_width) {
      double total = 0;
      for (const auto& thread : scratch.threads) {
        total += thread[n];
      }
      sums(segment * sum_size + n) = total;
    }
  }
};

/// Sums the segments of each plane of a slab, for each round and momentum.
struct PlaneKernel {
  Phases phases;
  int momenta;
  int x_waves;
  int rows; // of segments
  int segments_per_row;
  int parts;
  View<const double*> segment_sums;
  View<double*> plane_sums;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index n = i % parts * lane_count<double>;
    const Index momentum = i / parts % momenta;
    const Index plane = i / parts / momenta;
    const Index first_segment = plane * rows * segments_per_row;
    const double* term =
        &segment_sums((first_segment * x_waves + phases.x_wave(momentum)) * sum_size + n);
    Pair<Lanes<double>> sum{};
    const Index step = Index{x_waves} * sum_size;
    for (int s = 0; s < segments_per_row; ++s, term += step) {
      for (Index y = 0; y < rows; ++y) {
        sum.add_product(phases.y(momentum, y), load_sum(term + y * segments_per_row * step));
      }
    }
    store_sum(&plane_sums((plane * momenta + momentum) * sum_size + n), sum);
  }
};

/// Adds the planes of a slab to their slices.
struct SliceKernel {
  Phases phases;
  Along along;
  int momenta;
  int parts;
  int slices;
  Index first_plane; // of the slab
  Index planes;
  View<const double*> plane_sums;
  View<double*> slice_sums;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index n = i % parts * lane_count<double>;
    const Index momentum = i / parts % momenta;
    const auto slice = static_cast<int>(i / parts / momenta % slices);
    const Index round = i / parts / momenta / slices;

    // The k-th plane of this slice is number offset + k * step of the slab.
    const bool along_t = along == Along::t;
    const Index step = along_t ? 1 : phases.geometry.z;
    const Index offset = (along_t ? Index{slice} * phases.geometry.z : slice) - first_plane;
    const auto planes_before = [&](Index plane) {
      return static_cast<int>(
          Kokkos::min<Index>(ceil_div(Kokkos::max<Index>(plane - offset, 0), step),
                             along_t ? phases.geometry.z : phases.geometry.t));
    };
    const int first = planes_before(0);
    const int end = planes_before(planes);
    if (first == end) {
      return;
    }
    double* const result = &slice_sums(i / parts * sum_size + n);
    Pair<Lanes<double>> sum = first == 0 ? Pair<Lanes<double>>{} : load_sum(result);
    // Few threads run here, so each has the loads of several planes in flight.
    constexpr int at_once = tuned({.gpu = 8, .cpu = 1});
    for (int start = first; start < end; start += at_once) {
      Pair<double> factors[at_once];
      Pair<Lanes<double>> terms[at_once];
      for (int j = 0; j < at_once; ++j) {
        const int k = Kokkos::min(start + j, end - 1);
        const Index plane = round * planes + offset + k * step;
        factors[j] = phases.zt(momentum, along_t ? k : slice, along_t ? slice : k);
        terms[j] = load_sum(&plane_sums((plane * momenta + momentum) * sum_size + n));
      }
      for (int j = 0; j < at_once; ++j) {
        if (start + j < end) {
          sum.add_product(factors[j], terms[j]);
        }
      }
    }
    store_sum(result, sum);
  }
};

/// A channel as a combination of one round's numbers, with small integer weights.
struct Channel {
  struct Term {
    std::int8_t number;
    Pair<std::int8_t> weight;
  };

  double scale = 1;
  int round = 0;
  int term_count = 0;
  Term terms[16] = {};

  void add(int number, Kokkos::complex<double> weight) {
    if (weight != 0.0) {
      terms[term_count++] = {
          static_cast<std::int8_t>(number),
          {static_cast<std::int8_t>(weight.real()), static_cast<std::int8_t>(weight.imag())}};
    }
  }
};

/// Forms some channels of each slice.
struct ChannelKernel {
  static constexpr int most_channels = 16;

  View<const double*> slice_sums;
  SliceSums out;
  Update update;
  int momenta;
  int slices;
  int first_slice;
  Index first_channel;
  int count;
  Channel channels[most_channels] = {};

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Channel& channel = channels[i % count];
    const Index momentum = i / count % momenta;
    const Index slice = i / count / momenta;
    const double* sums =
        &slice_sums((Index{channel.round} * slices * momenta + i / count) * sum_size);
    Pair<double> result{};
    for (int k = 0; k < channel.term_count; ++k) {
      const Channel::Term term = channel.terms[k];
      result.add_product(term.weight, {sums[term.number], sums[term.number + sum_size / 2]});
    }
    const double factor = update == Update::subtract ? -channel.scale : channel.scale;
    Kokkos::complex<double> value(factor * result.re, factor * result.im);
    Kokkos::complex<double>& target =
        out(first_channel + i % count, 0, first_slice + slice, momentum);
    if (update != Update::write) {
      value += target;
    }
    target = value;
  }
};

} // namespace tercet::lattice::detail
