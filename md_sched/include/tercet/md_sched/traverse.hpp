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

/// The forces of the caller's own pair potential. Allocates nothing, and fences `exec` only for
/// `extras`.
/// @param functor `functor(i, j, r2)` returns a PairTerm in the precision of the forces. It is
///   called on the device once for each pair within the cutoff that is not excluded, with its atoms
///   in either order.
/// @param forces A View of doubles or floats indexed (atom, xyz), which is overwritten.
/// @tparam Real That precision. It need not be given.
/// @throws Error for a wrong size, or for Views that overlap. If the list needs rebuilding, a call
///   that fences throws, and any other makes all forces NaN.
template <class Real = void, class Functor, class Forces>
void traverse(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions,
              const Functor& functor, const Forces& forces,
              const Extras<detail::RealIn<Forces>>& extras = {}) {
  using Used = std::conditional_t<std::is_void_v<Real>, detail::RealIn<Forces>, Real>;
  detail::run_traversal(exec, detail::state_of(list), positions,
                        detail::EachPair<Used, Functor>{functor}, AnyView<Used* [3]>(forces),
                        extras);
}

} // namespace tercet::md_sched
