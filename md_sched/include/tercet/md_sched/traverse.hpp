// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/detail/functor_potentials.hpp>
#include <tercet/md_sched/detail/traversal.hpp>

namespace tercet::md_sched {

/// The forces of the caller's own pair potential. It allocates and fences `exec` only for `extras`.
/// @param functor It returns a PairTerm or a PairForce in the precision of the forces, and is
/// called
///   on the device with a pair's atoms in either order. `functor(i, j, r2)` or `functor(i, j, r2,
///   separation)` is called once for each pair within the cutoff that is not excluded; the
///   separation is x_i minus the image of x_j, as a Kokkos::Array. `functor(PairLanes)` takes a
///   register of pairs, and returns their terms as Lanes.
/// @param forces A View of doubles or floats indexed (atom, xyz), which is overwritten unless
///   Extras::add is set.
/// @tparam Real That precision. It need not be given.
/// @throws Error for a wrong size, or for Views that overlap. If the list needs rebuilding, a call
///   that fences throws, and any other makes all forces NaN.
template <class Real = void, class Functor, class Forces>
void traverse(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions,
              const Functor& functor, const Forces& forces,
              const Extras<detail::RealIn<Forces>>& extras = {}) {
  using Used = std::conditional_t<std::is_void_v<Real>, detail::RealIn<Forces>, Real>;
  detail::run_traversal(exec, detail::state_of(list), positions,
                        detail::potential_of<Used>(functor), AnyView<Used* [3]>(forces), extras);
}

} // namespace tercet::md_sched
