#pragma once

#include <tercet/md_sched/detail/traversal.hpp>

namespace tercet::md_sched {

/// What a pair functor returns for a potential U(r).
template <class Real>
struct PairTerm {
  Real force_over_r = 0;  ///< -dU/dr / r, which is positive for a repulsion.
  Real energy = 0;        ///< Summed into Totals::energy[0].
  Real second_energy = 0; ///< Summed into Totals::energy[1].
};

namespace detail {

/// Makes a Potential of a functor that takes one pair at a time.
template <class T, class Functor>
struct EachPair {
  using Real = T;
  static constexpr bool serves_wide_lists = true;

  Functor functor;

  [[nodiscard]] KOKKOS_FUNCTION Real weight(int /*atom*/) const { return 0; }
  [[nodiscard]] KOKKOS_FUNCTION int tag(int atom) const { return atom; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TermLanes<Real>
  evaluate(const PairLanes<Real>& pair) const {
    PairTerm<Real> terms[lane_count<Real>];
    for (int lane = 0; lane < lane_count<Real>; ++lane) {
      if (lane_of(pair.active, lane)) {
        terms[lane] = functor(pair.tag_i, static_cast<int>(lane_of(pair.tag_j, lane)),
                              lane_of(pair.r2, lane));
      }
    }
    return {make_lanes<Real>([&](int lane) { return terms[lane].force_over_r; }),
            {make_lanes<Real>([&](int lane) { return terms[lane].energy; }),
             make_lanes<Real>([&](int lane) { return terms[lane].second_energy; })}};
  }
};

} // namespace detail

/// Overwrites `forces` with those of the caller's potential. `functor(i, j, r2)` returns a
/// PairTerm<Real>, and is called on the device once for each pair within the cutoff that is not
/// excluded, with its atoms in either order. Allocates nothing, and waits only for `extras`. If
/// the list needs rebuilding, a call that waits throws, and any other makes all forces NaN.
template <class Real, class Functor>
void traverse(const ExecutionSpace& exec, PairList& list, const Positions& positions,
              const Functor& functor, const View<Real* [3]>& forces,
              const Extras<std::type_identity_t<Real>>& extras = {}) {
  detail::run_traversal(exec, list.state(), positions, detail::EachPair<Real, Functor>{functor},
                        forces, extras);
}

} // namespace tercet::md_sched
