// SPDX-License-Identifier: BSD-3-Clause

#include "hadrons/baryon_states.hpp"
#include "hadrons/sum_over_slices.hpp"

namespace tercet::lattice {
namespace detail {

/// Each round takes one triple of propagators. Its number 8 * parity + 4 * majority + coupling is
/// the sum of T(f; i) with that state's weights, so 16 numbers give every baryon of the triple.
struct BaryonSums {
  static constexpr int count = 16;
  static constexpr int parts = 1;
  static constexpr int min_blocks_per_sm = 2;

  struct Round {
    std::int8_t quarks[3]; // equal for the same propagator
    bool parities[2];      // whether they are wanted
  };

  Columns quarks[3];
  ParitySpinors spinors[2];
  int rounds = 0;
  Round plans[most_rounds] = {};

  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(SitePack sites, int round, int /*part*/,
                                              const Put& put) const {
    const Round plan = plans[round];
    TERCET_NO_UNROLL
    for (int parity = 0; parity < 2; ++parity) {
      Sum terms[2][10] = {};
      if (plan.parities[parity]) {
        ParityBlock blocks[3];
        TERCET_NO_UNROLL
        for (int q = 0; q < 3; ++q) {
          if (q == plan.quarks[0] || q == plan.quarks[1] || q == plan.quarks[2]) {
            blocks[q].load_from(quarks[q], sites, spinors[parity]);
          }
        }
        add_terms(terms, blocks[plan.quarks[0]], blocks[plan.quarks[1]], blocks[plan.quarks[2]]);
      }
      TERCET_UNROLL
      for (int n = 0; n < 8; ++n) {
        put(8 * parity + n, weighted(terms[n / 4], static_cast<Coupling>(n % 4)));
      }
    }
  }

  /// The nine pairs of positions of a quark that is turned over, and then the term without one.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr SpinTerm term_of(int majority, int j) {
    return {majority, j / 3, j < 9 ? j % 3 : 3};
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_terms(Sum (&terms)[2][10], const ParityBlock& a,
                                                    const ParityBlock& b, const ParityBlock& c) {
    TERCET_NO_UNROLL
    for (int kn = 0; kn < 9; ++kn) {
      const auto add = [&](int majority, int j) TERCET_INLINE_LAMBDA {
        const SpinTerm term = term_of(majority, j);
        terms[majority][j].add_product(term.diquark(2, a, b, kn / 3, kn % 3),
                                       c.at[kn / 3][kn % 3][term.sink(2)][term.source(2)]);
      };
      TERCET_GPU_UNROLL
      for (int majority = 0; majority < 2; ++majority) {
        TERCET_UNROLL
        for (int j = 0; j < 9; ++j) {
          add(majority, j);
        }
        add(majority, 9);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Sum weighted(const Sum (&terms)[10], Coupling coupling) {
    Sum sum{};
    for (int j = 0; j < 10; ++j) {
      const SpinTerm term = term_of(0, j);
      if (const int weight = spin_weight(coupling, term.sink_position) *
                             spin_weight(coupling, term.source_position);
          weight != 0) {
        sum = sum + terms[j].times(static_cast<double>(weight));
      }
    }
    return sum;
  }
};

} // namespace detail

void baryons(const ExecutionSpace& exec, const Plan& plan, const Flavours& quarks,
             const std::vector<BaryonState>& states, const AnyView<Kokkos::complex<double>***>& out,
             Update update) {
  require(!states.empty(), "states: expected at least one");
  const Flavour first_flavour = detail::content_of(states.front(), quarks).flavours[0];
  const ConstPropagator& first = detail::propagator_of(quarks, first_flavour);
  detail::BaryonSums sums{
      {detail::Columns(first), detail::Columns(first), detail::Columns(first)},
      {detail::parity_spinors(first.basis(), 0), detail::parity_spinors(first.basis(), 1)}};

  // Flavours with the same propagator share their place among the kernel's.
  std::optional<std::int8_t> places[3];
  int place_count = 0;
  const auto place_of = [&](Flavour flavour) {
    std::optional<std::int8_t>& place = places[static_cast<int>(flavour)];
    if (!place) {
      const ConstPropagator& quark = detail::propagator_of(quarks, flavour);
      detail::require_input(plan, detail::name_of(flavour), quark, out);
      detail::require_alike(detail::name_of(first_flavour), first.column(0, 0),
                            detail::name_of(flavour), quark.column(0, 0));
      const detail::Columns columns(quark);
      place = std::find(sums.quarks, sums.quarks + place_count, columns) - sums.quarks;
      sums.quarks[*place] = columns;
      place_count = std::max(place_count, *place + 1);
    }
    return *place;
  };

  std::vector<detail::Channel> channels;
  for (const BaryonState& state : states) {
    const detail::QuarkContent content = detail::content_of(state, quarks);
    const std::int8_t triple[] = {place_of(content.flavours[0]), place_of(content.flavours[1]),
                                  place_of(content.flavours[2])};
    int round = 0;
    while (round < sums.rounds && !std::ranges::equal(sums.plans[round].quarks, triple)) {
      ++round;
    }
    sums.rounds = std::max(sums.rounds, round + 1); // The baryons have ten different triples.
    std::ranges::copy(triple, sums.plans[round].quarks);
    sums.plans[round].parities[content.parity] = true;
    channels.push_back({.scale = content.scale, .round = round});
    channels.back().add(
        8 * content.parity + 4 * content.majority + static_cast<int>(content.coupling), 1);
  }
  detail::sum_over_slices("tercet::lattice::baryons", exec, plan, sums, channels, out, update);
}

} // namespace tercet::lattice
