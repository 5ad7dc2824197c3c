// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/hadrons/sequential.hpp>

#include "field/site_factor.hpp"
#include "field/spin_algebra.hpp"
#include "hadrons/baryon_states.hpp"

namespace tercet::lattice {
namespace detail {

/// If the correlator changes by the sum of D[a][b] X[a][b], its source is g5 conj(D) g5.
struct BaryonSource {
  PackRange<double> packs;
  SiteFactor factor;
  Columns quarks[3];
  Columns out;
  bool is_struck[3]; // whether the current acts on this quark
  Coupling coupling;
  int majority;
  double scale;
  ParitySpinors spinors;
  ParitySpinors gamma5_spinors;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const SitePack sites = packs(i);
    const bool vanishes = factor.vanishes(sites);
    ParityBlock source; // NOLINT(*-member-init): it is read only where it was written
    if (!vanishes) {
      differentiate(sites, source);
    }
    TERCET_NO_UNROLL
    for (int j = 0; j < 12; ++j) {
      Column column{};
      for (int k = 0; k < 12 && !vanishes; ++k) {
        Sum sum{};
        for (int fi = 0; fi < 4; ++fi) {
          sum = sum + source.at[k % 3][j % 3][fi / 2][fi % 2].times(
                          gamma5_spinors.at[fi / 2][k / 3] * gamma5_spinors.at[fi % 2][j / 3]);
        }
        column.set(k, sum);
      }
      store(out(j / 3, j % 3), sites, column, {});
    }
  }

  /// conj(D) between the spinors of the baryon's parity.
  KOKKOS_FORCEINLINE_FUNCTION void differentiate(SitePack sites, ParityBlock& result) const {
    ParityBlock blocks[3];
    TERCET_NO_UNROLL
    for (int q = 0; q < 3; ++q) {
      blocks[q].load_from(quarks[q], sites, spinors);
    }
    const SiteFactor::Values factors = factor(sites);
    TERCET_NO_UNROLL
    for (int kn = 0; kn < 9; ++kn) {
      Sum sums[2][2] = {};
      TERCET_NO_UNROLL
      for (int j = 0; j < 48; ++j) {
        const int q = j / 16;
        const SpinTerm term{majority, j / 4 % 4, j % 4};
        const int weight =
            spin_weight(coupling, term.sink_position) * spin_weight(coupling, term.source_position);
        if (is_struck[q] && weight != 0) {
          Sum& sum = sums[term.sink(q)][term.source(q)];
          sum = sum + term.diquark(q, blocks[(q + 1) % 3], blocks[(q + 2) % 3], kn / 3, kn % 3)
                          .times(scale * weight);
        }
      }
      for (int fi = 0; fi < 4; ++fi) {
        const Sum& sum = sums[fi / 2][fi % 2];
        result.at[kn / 3][kn % 3][fi / 2][fi % 2] = factors.times({sum.re, -sum.im});
      }
    }
  }
};

/// The conjugate of the sink's phase, on its slice.
inline SiteFactor sink_factor(const Partition& partition, const Sink& sink) {
  return {partition, PlaneWave(partition.whole(), sink.momentum, sink.origin).reversed(), sink.t};
}

} // namespace detail

// The meson is tr[g5 A^+ g5 G1 S G2], so B = g5 G1^+ g5 A g5 G2^+ g5.
void meson_sequential_source(const ExecutionSpace& exec, const Partition& partition,
                             const ConstPropagator& antiquark, const GammaPair& meson,
                             const Sink& sink, const Propagator& out) {
  detail::require_block(partition, "antiquark", antiquark.column(0, 0));
  detail::require_output("out", out, "antiquark", antiquark);
  const SpinMatrix gamma5 = gamma_matrix(out.basis(), 15);
  const auto reflected = [&](int n) {
    return detail::multiply(
        gamma5, detail::multiply(detail::adjoint(gamma_matrix(out.basis(), n)), gamma5));
  };
  detail::map_propagator("tercet::lattice::meson_sequential_source", exec,
                         detail::sink_factor(partition, sink), reflected(meson.sink), antiquark,
                         reflected(meson.source), out);
}

void baryon_sequential_source(const ExecutionSpace& exec, const Partition& partition,
                              const Flavours& quarks, const BaryonState& state, Flavour flavour,
                              const Sink& sink, const Propagator& out) {
  detail::require_enumerator("flavour", flavour, Flavour::strange, "up, down or strange");
  const detail::QuarkContent content = detail::content_of(state, quarks);
  require(std::ranges::count(content.flavours, flavour) > 0,
          "flavour: expected one that the baryon has, got ", detail::name_of(flavour));
  detail::require_block(partition, "out", out.column(0, 0));
  const auto columns = [&](int q) {
    const ConstPropagator& quark = detail::propagator_of(quarks, content.flavours[q]);
    detail::require_output("out", out, detail::name_of(content.flavours[q]), quark);
    return detail::Columns(quark);
  };
  const auto is_struck = [&](int q) { return content.flavours[q] == flavour; };
  detail::BaryonSource kernel{detail::PackRange<double>(out.column(0, 0)),
                              detail::sink_factor(partition, sink),
                              {columns(0), columns(1), columns(2)},
                              detail::Columns(out),
                              {is_struck(0), is_struck(1), is_struck(2)},
                              content.coupling,
                              content.majority,
                              content.scale,
                              detail::parity_spinors(out.basis(), content.parity),
                              {}};
  const SpinMatrix gamma5 = gamma_matrix(out.basis(), 15); // real in every basis
  for (int i = 0; i < 32; ++i) {
    kernel.gamma5_spinors.at[i / 16][i / 4 % 4] +=
        gamma5[i / 4 % 4][i % 4].real() * kernel.spinors.at[i / 16][i % 4];
  }
  Kokkos::parallel_for("tercet::lattice::baryon_sequential_source",
                       detail::by_argument(detail::RangePolicy<>(exec, 0, kernel.packs.count())),
                       kernel);
}

} // namespace tercet::lattice
