// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The Potentials of page_kernel.hpp that `traverse` makes of a caller's functor.
//
// A functor that takes one pair must see only the pairs that count, which fill about half of a
// page's lanes. A GPU branches around it. On a CPU those branches would be mispredicted, so a page
// takes three steps: `pack` writes the pairs of each cluster atom without gaps, `evaluate_packed`
// calls the functor in a plain loop that a compiler may vectorise, and `unpack` returns the results
// to their lanes.

#include <tercet/core/detail/arch/compaction.hpp>
#include <tercet/md_sched/detail/list_format.hpp>
#include <tercet/md_sched/pair_functor.hpp>

namespace tercet::md_sched::detail {

template <class Functor, class Real>
concept TakesDistance = std::is_invocable_v<const Functor&, int, int, Real>;

template <class Functor, class Real>
concept TakesSeparation = (!TakesDistance<Functor, Real>)&&std::is_invocable_v<
    const Functor&, int, int, Real, const Kokkos::Array<Real, 3>&>;

/// A functor that takes whole registers.
template <class T, class Functor>
struct WholeLanes {
  using Real = T;
  static constexpr bool is_general = true;

  Functor functor;

  [[nodiscard]] KOKKOS_FUNCTION Real weight([[maybe_unused]] int atom) const {
    if constexpr (requires { functor.weight(atom); }) {
      return static_cast<Real>(functor.weight(atom));
    } else {
      return 0;
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION int tag(int atom) const {
    if constexpr (requires { functor.tag(atom); }) {
      return functor.tag(atom);
    } else {
      return atom;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const PairLanes<Real>& pair) const {
    return functor(pair);
  }
};

/// A functor that takes one pair, where a thread has one lane.
template <class T, class Functor>
struct EachPair {
  using Real = T;
  static constexpr bool is_general = true;

  Functor functor;

  [[nodiscard]] KOKKOS_FUNCTION Real weight(int /*atom*/) const { return 0; }
  [[nodiscard]] KOKKOS_FUNCTION int tag(int atom) const { return atom; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto
  call(int i, int j, Real r2, [[maybe_unused]] const Kokkos::Array<Real, 3>& separation) const {
    if constexpr (TakesDistance<Functor, Real>) {
      return functor(i, j, r2);
    } else {
      return functor(i, j, r2, separation);
    }
  }

  template <class Pair>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto evaluate(const Pair& pair) const {
    using Result = decltype(call(0, 0, 0, {}));
    using Term =
        std::conditional_t<std::is_same_v<Result, PairForce<Real>>, Result, PairTerm<Real>>;
    Term term;
    if (pair.active) {
      term = call(pair.tag_i, pair.tag_j, pair.r2, pair.separation);
    }
    return term;
  }
};

/// The same where a thread has a register of lanes.
template <class Real, class Functor>
struct EachPackedPair : EachPair<Real, Functor> {
  using Base = EachPair<Real, Functor>;
  using V = Lanes<Real>;
  using Integer = IntegerLike<Real>;
  static constexpr bool with_separation = TakesSeparation<Functor, Real>;
  static constexpr bool is_central =
      !std::is_same_v<decltype(std::declval<Base>().call(0, 0, 0, {})), PairForce<Real>>;
  static constexpr int lanes = lane_count<Real>;
  static constexpr int room = page_size + lanes;

  /// The pairs of one cluster atom.
  struct Row {
    Integer j[room];
    Real r2[room];
    Real force[is_central ? 1 : 3][room];
    Real energy[2][room];
    Real separation[with_separation ? 3 : 1][room];
  };

  struct Packed {
    Row rows[cluster_size];
    Warp::Votes votes[page_size / lanes * cluster_size]; // in the order of the calls
    int calls;
    int next[cluster_size]; // in each row

    KOKKOS_FORCEINLINE_FUNCTION void rewind() {
      calls = 0;
      for (int& place : next) {
        place = 0;
      }
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static void pack(int i, const PairLanes<Real>& pair, Packed& packed) {
    const Warp::Votes votes = packed.votes[packed.calls++] = votes_of(pair.active);
    const int next = packed.next[i];
    packed.next[i] += count_votes(votes);
    Row& row = packed.rows[i];
    compress<Integer>(votes, pair.tag_j, row.j + next);
    compress<Real>(votes, pair.r2, row.r2 + next);
    for (int c = 0; c < 3 && with_separation; ++c) {
      compress<Real>(votes, pair.separation[c], row.separation[c] + next);
    }
  }

  template <bool WithEnergy>
  KOKKOS_FORCEINLINE_FUNCTION void evaluate_packed(const int* atoms, Packed& packed) const {
    for (int i = 0; i < cluster_size; ++i) {
      if (packed.next[i] > 0) {
        evaluate_row<WithEnergy>(atoms[i], packed.next[i], &packed.rows[i]);
      }
    }
  }

  template <bool WithEnergy>
  TERCET_CPU_NOINLINE void evaluate_row(int i, int count, Row* __restrict__ row) const {
    for (int n = 0; n < count; ++n) {
      Kokkos::Array<Real, 3> d{};
      if constexpr (with_separation) {
        d = {row->separation[0][n], row->separation[1][n], row->separation[2][n]};
      }
      const std::conditional_t<is_central, PairTerm<Real>, PairForce<Real>> term =
          Base::call(i, static_cast<int>(row->j[n]), row->r2[n], d);
      if constexpr (is_central) {
        row->force[0][n] = term.force_over_r;
      } else {
        row->force[0][n] = term.force[0];
        row->force[1][n] = term.force[1];
        row->force[2][n] = term.force[2];
      }
      if constexpr (WithEnergy) {
        row->energy[0][n] = term.energy;
        row->energy[1][n] = term.second_energy;
      }
    }
  }

  template <bool WithEnergy>
  KOKKOS_FORCEINLINE_FUNCTION static auto unpack(int i, Packed& packed) {
    const Warp::Votes votes = packed.votes[packed.calls++];
    const int next = packed.next[i];
    packed.next[i] += count_votes(votes);
    const Row& row = packed.rows[i];
    const auto spread = [&](const Real* values) { return expand(votes, values + next); };
    const V energy = WithEnergy ? spread(row.energy[0]) : V{};
    const V second_energy = WithEnergy ? spread(row.energy[1]) : V{};
    if constexpr (is_central) {
      return PairTerm<V>{spread(row.force[0]), energy, second_energy};
    } else {
      return PairForce<V>{{spread(row.force[0]), spread(row.force[1]), spread(row.force[2])},
                          energy,
                          second_energy};
    }
  }
};

template <class Real, class Functor>
auto potential_of(const Functor& functor) {
  if constexpr (!TakesDistance<Functor, Real> && !TakesSeparation<Functor, Real>) {
    static_assert(std::is_invocable_v<const Functor&, const PairLanes<Real>&>,
                  "Tercet: a pair functor takes (i, j, r2), (i, j, r2, separation) or PairLanes, "
                  "in the precision of the forces");
    return WholeLanes<Real, Functor>{functor};
  } else if constexpr (Processor::has_simd) {
    return EachPackedPair<Real, Functor>{{functor}};
  } else {
    return EachPair<Real, Functor>{functor};
  }
}

} // namespace tercet::md_sched::detail
