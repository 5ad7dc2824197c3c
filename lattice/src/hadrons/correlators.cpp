// SPDX-License-Identifier: BSD-3-Clause

#include "field/spin_algebra.hpp"
#include "hadrons/nucleon_sums.hpp"
#include "hadrons/site_sums.hpp"
#include "hadrons/sum_over_slices.hpp"

namespace tercet::lattice {
namespace detail {

inline std::vector<Channel> contraction_channels(Contraction kind, Basis basis) {
  std::vector<Channel> channels(16);
  const SpinMatrix left = gamma_matrix(basis, kind == Contraction::gamma5 ? 15 : 0);
  for (int channel = 0; channel < 16; ++channel) {
    if (kind == Contraction::bilinears) {
      const SpinMatrix matrix = bilinear_matrix(basis, channel);
      for (int n = 0; n < 16; ++n) {
        channels[channel].add(n, matrix[n / 4][n % 4]);
      }
    } else {
      for (int spin = 0; spin < 4; ++spin) {
        channels[channel].add(4 * spin + channel % 4, left[channel / 4][spin]); // gamma5 is real
      }
    }
  }
  return channels;
}

// A channel is tr[A^+ sink S source]. Each d has the weight of its term with a = d and b = 0.
inline std::vector<Channel> meson_channels(MesonChannels order, Basis basis) {
  require_enumerator("channels", order, MesonChannels::quda, "chroma or quda");
  constexpr int quda_bilinears[] = {1, 2, 3, 4, 6, 7, 8, 9, 0, 5, 10, 11, 12, 13, 14, 15};
  const bool chroma = order == MesonChannels::chroma;
  const SpinMatrix gamma5 = gamma_matrix(basis, 15);
  std::vector<Channel> channels(16);
  for (int channel = 0; channel < 16; ++channel) {
    const SpinMatrix g =
        chroma ? gamma_matrix(basis, channel) : bilinear_matrix(basis, quda_bilinears[channel]);
    const SpinMatrix sink = multiply(gamma5, g);
    const SpinMatrix source = chroma ? multiply(g, gamma5) : sink;
    const int flip = pauli_string(sink).flip;
    for (int d = 0; d < 4; ++d) {
      channels[channel].add(4 * flip + d, sink[d][d ^ flip] * source[flip][0]);
    }
  }
  return channels;
}

/// meson_pairs, with the caller's names for the call and for its first propagator.
inline void sum_pairs(const std::string& label, const ExecutionSpace& exec, const Plan& plan,
                      const char* antiquark_name, const ConstPropagator& antiquark,
                      const ConstPropagator& quark, const std::vector<GammaPair>& pairs,
                      const CorrelatorOutput& out, Update update) {
  require_input(plan, antiquark_name, antiquark, out);
  require_input(plan, "quark", quark, out);
  require_alike(antiquark_name, antiquark.column(0, 0), "quark", quark.column(0, 0));
  require(!pairs.empty(), "pairs: expected at least one");
  const Basis basis = quark.basis();
  const SpinMatrix gamma5 = gamma_matrix(basis, 15);
  OpenSinkSums sums{Columns(antiquark), Columns(quark)};
  std::vector<int> sources; // of each round
  std::vector<Channel> channels;
  for (const GammaPair& pair : pairs) {
    const SpinMatrix sink = multiply(gamma5, gamma_matrix(basis, pair.sink));
    const PauliString source = pauli_string(multiply(gamma_matrix(basis, pair.source), gamma5));
    Channel& channel = channels.emplace_back();
    channel.round = static_cast<int>(std::ranges::find(sources, pair.source) - sources.begin());
    if (channel.round == sums.rounds) {
      sources.push_back(pair.source);
      sums.sources[sums.rounds++] = {static_cast<std::int8_t>(source.flip),
                                     static_cast<std::int8_t>(source.signs)};
    }
    for (int n = 0; n < 16; ++n) {
      channel.add(n, source.phase * sink[n / 4][n % 4]);
    }
  }
  sum_over_slices(label, exec, plan, sums, channels, out, update);
}

} // namespace detail

void project(const ExecutionSpace& exec, const Plan& plan, const ConstField& x, const ConstField& y,
             const AnyView<Kokkos::complex<double>***>& out, const ContractOptions& options) {
  detail::require_whole(plan, "x", x);
  detail::require_alike("x", x, "y", y);
  detail::require_outside("out", out, "x", x);
  detail::require_outside("out", out, "y", y);
  require(options.kind != Contraction::time_slice,
          "kind: expected plain, gamma5 or bilinears, got time_slice");
  detail::contraction_rows(x.geometry(), options, x.spins());
  const std::string label = "tercet::lattice::project";
  auto channels = detail::contraction_channels(options.kind, x.basis());
  if (x.spins() == 4) {
    detail::sum_over_slices(label, exec, plan,
                            detail::OpenSums<4>{detail::state_of(x), detail::state_of(y)}, channels,
                            out, options.update);
  } else {
    channels.resize(1);
    detail::sum_over_slices(label, exec, plan,
                            detail::OpenSums<1>{detail::state_of(x), detail::state_of(y)}, channels,
                            out, options.update);
  }
}

void mesons(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& antiquark,
            const ConstPropagator& quark, const AnyView<Kokkos::complex<double>***>& out,
            const MesonOptions& options) {
  detail::require_input(plan, "antiquark", antiquark, out);
  detail::require_input(plan, "quark", quark, out);
  detail::require_alike("antiquark", antiquark.column(0, 0), "quark", quark.column(0, 0));
  require(quark.precision() == antiquark.precision(),
          "quark: expected the precision of antiquark, ", antiquark.precision(), ", got ",
          quark.precision());

  detail::sum_over_slices("tercet::lattice::mesons", exec, plan,
                          detail::MesonSums{detail::Columns(antiquark), detail::Columns(quark)},
                          detail::meson_channels(options.channels, quark.basis()), out,
                          options.update);
}

void meson_pairs(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& antiquark,
                 const ConstPropagator& quark, const std::vector<GammaPair>& pairs,
                 const AnyView<Kokkos::complex<double>***>& out, Update update) {
  detail::sum_pairs("tercet::lattice::meson_pairs", exec, plan, "antiquark", antiquark, quark,
                    pairs, out, update);
}

void three_point(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& sequential,
                 const ConstPropagator& quark, const AnyView<Kokkos::complex<double>***>& out,
                 Update update) {
  std::vector<GammaPair> currents(16);
  for (int n = 0; n < 16; ++n) {
    currents[n] = {.sink = n, .source = 0};
  }
  detail::sum_pairs("tercet::lattice::three_point", exec, plan, "sequential", sequential, quark,
                    currents, out, update);
}

void nucleon(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& quark,
             const AnyView<Kokkos::complex<double>***>& out, Update update) {
  detail::require_input(plan, "quark", quark, out);
  const SpinMatrix gamma4 = gamma_matrix(quark.basis(), 8); // real in every basis
  detail::NucleonSums sums{detail::Columns(quark), {}};
  for (int n = 0; n < 4; ++n) {
    sums.projector[n / 2][n % 2] = (gamma4[n / 2 * 2][n % 2 * 2].real() + (n % 3 == 0 ? 1 : 0)) / 2;
  }
  detail::Channel channel;
  for (int n = 0; n < detail::NucleonSums::count; ++n) {
    channel.add(n, 1);
  }
  detail::sum_over_slices("tercet::lattice::nucleon", exec, plan, sums, {channel}, out, update);
}

} // namespace tercet::lattice
