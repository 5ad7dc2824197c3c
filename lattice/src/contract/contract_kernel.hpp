// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The site contraction of two spinor fields, as QUDA's contraction kernels define it:
//
//   C[mu][nu] = sum over colours c of conj(x[mu][c]) * y[nu][c]
//
// at every site, for the spins mu and nu. Each output channel is one of these 16 numbers times a
// sign, or for the bilinears adjoint(x) G y a sum of four of them.
//
// A product G of gamma matrices has one non-zero entry in each row mu. It lies in the column mu ^
// flip, where ^ is the exclusive or, and flip is a number from 0 to 3 that depends on G and the
// basis. The four entries differ only in sign (spin_algebra.hpp). So the kernel computes C as four
// generalised diagonals, C[mu][mu ^ flip] for each flip. The four bilinears with one flip are the
// four sums of that diagonal with the signs ++++, +-+-, ++-- and +--+, which is a Hadamard
// transform. A small table, made on the host, sends each number to its channel with its factor. One
// kernel therefore serves every kind of contraction in every gamma basis.
//
// The kernel is bound by memory: it reads 48 reals and writes 32 for about 400 flops. A thread
// works on one pack at a time: one site on a GPU, and as many consecutive sites of one parity as a
// SIMD register holds on a CPU. A warp, which is one thread on a CPU, owns a group of packs, and
// writes their results through a transpose buffer, since the output is in another order than the
// fields. Each output has one writer, so the result repeats bit for bit.

#include "contract/cpu_prefetch.hpp"
#include "field/spin_algebra.hpp"
#include "field/transpose_buffer.hpp"

#include <tercet/lattice/contract.hpp>

namespace tercet::lattice::detail {

/// The channel that each of a site's 16 numbers goes to, and its factor there.
template <class Real>
struct ChannelTable {
  /// If set, number 4 * flip + signs is a sum of +-C[mu][mu ^ flip] over mu, for the bilinears.
  /// Otherwise number 4 * mu + nu is C[mu][nu].
  bool signed_sums = false;
  int channels[16] = {};
  Pair<Real> factors[16] = {};

  ChannelTable(const ContractOptions& options, Basis basis)
      : signed_sums(options.kind == Contraction::bilinears) {
    const double sign = options.update == Update::subtract ? -1 : 1;
    const auto assign = [&](int number, int channel, Kokkos::complex<double> factor) {
      channels[number] = channel;
      factors[number] = {static_cast<Real>(sign * factor.real()),
                         static_cast<Real>(sign * factor.imag())};
    };
    const SpinMatrix left = gamma_matrix(basis, options.kind == Contraction::gamma5 ? 15 : 0);
    const int flip = pauli_string(left).flip;
    for (int n = 0; n < 16; ++n) {
      if (signed_sums) {
        const PauliString string = pauli_string(bilinear_matrix(basis, n));
        assign(4 * string.flip + string.signs, n, string.phase);
      } else {
        // Channel 4 * mu + nu gets left[mu][mu ^ flip] * C[mu ^ flip][nu]. gamma5 is real in
        // every basis, so `put` uses only the factor's real part.
        assign(n ^ (4 * flip), n, left[n / 4][(n / 4) ^ flip]);
      }
    }
  }
};

/// Contracts one group of sites. `table` gives each result's channel and factor, and `map` its
/// address. With one spin, a site has a single result.
template <class Real, int Spins>
struct ContractKernel : TransposingKernel<Real, Spins * Spins> {
  using Groups = SiteGroups<Real>;
  using Sum = Pair<Lanes<Real>>;

  Groups groups;
  Blocks x;
  Blocks y;
  Kokkos::complex<Real>* out;
  ArrayMap map;
  ChannelTable<Real> table;
  bool add; ///< To what the output holds; the factors carry the sign of a subtraction.

  KOKKOS_FUNCTION void operator()(Index group, TransposeBuffer<Real, Spins * Spins>& buffer) const {
    const SoftwarePrefetch<Real> x_reads(x, Spins);
    const SoftwarePrefetch<Real> y_reads(y, Spins);
    TERCET_NO_UNROLL
    for (int place = Groups::first_place(); place < Groups::size; place += Groups::place_step) {
      const SitePack sites = groups.pack(group, place);
      buffer.locate(groups, map, sites, place);
      if (sites.count == 0) {
        continue;
      }
      SiteValues<Real, Spins> a;
      SiteValues<Real, Spins> b;
      load(x, sites, a, x_reads.mode());
      load(y, sites, b, y_reads.mode());
      const std::byte* x_start = x_reads.start(x, sites);
      const std::byte* y_start = y_reads.start(y, sites);
      TERCET_UNROLL
      for (int flip = 0; flip < Spins; ++flip) {
        Sum c[Spins] = {};
        TERCET_UNROLL
        for (int mu = 0; mu < Spins; ++mu) {
          add_colour_sum(c[mu], a, mu, b, mu ^ flip);
          // The first 3 turns of each flip prefetch one of a later pack's 12 complex components.
          // Step 12 does nothing.
          x_reads.fetch(x_start, mu < 3 ? 3 * flip + mu : 12);
          y_reads.fetch(y_start, mu < 3 ? 3 * flip + mu : 12);
        }
        put(buffer, place, flip, c);
      }
    }
    buffer.write(out, map, add);
  }

  /// Turns one generalised diagonal, c[mu] = C[mu][mu ^ flip], into its four channels.
  KOKKOS_FORCEINLINE_FUNCTION void put(TransposeBuffer<Real, Spins * Spins>& buffer, int place,
                                       int flip, const Sum (&c)[Spins]) const {
    if constexpr (Spins == 4) {
      if (table.signed_sums) {
        const Sum low[] = {c[0] + c[1], c[0] - c[1]};
        const Sum high[] = {c[2] + c[3], c[2] - c[3]};
        const Sum sums[] = {low[0] + high[0], low[1] + high[1], low[0] - high[0], low[1] - high[1]};
        TERCET_UNROLL
        for (int signs = 0; signs < 4; ++signs) {
          Sum value{};
          value.add_product(table.factors[4 * flip + signs], sums[signs]);
          buffer.put(table.channels[4 * flip + signs], place, value);
        }
        return;
      }
    }
    TERCET_UNROLL
    for (int mu = 0; mu < Spins; ++mu) {
      const int n = 4 * mu + (mu ^ flip);
      buffer.put(table.channels[n], place, c[mu].times(table.factors[n].re));
    }
  }
};

} // namespace tercet::lattice::detail
