// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// What a pair functor of `traverse` takes and returns.

#include <tercet/core/detail/arch/warp_lanes.hpp>
#include <tercet/core/views.hpp>
#include <tercet/md_sched/box.hpp>

#include <span>

namespace tercet::md_sched {

/// What a pair functor returns for a force along the line between the atoms, as that of a U(r).
template <class Real>
struct PairTerm {
  Real force_over_r{};  ///< -dU/dr / r, which is positive for a repulsion.
  Real energy{};        ///< Summed into Totals::energy[0].
  Real second_energy{}; ///< Summed into Totals::energy[1].
};

/// What a pair functor returns for a force in any direction.
template <class Real>
struct PairForce {
  Kokkos::Array<Real, 3> force{}; ///< On atom i; atom j gets the opposite.
  Real energy{};                  ///< Summed into Totals::energy[0].
  Real second_energy{};           ///< Summed into Totals::energy[1].
};

/// Lanes<Real> is a SIMD register of numbers on a CPU, and one number on a GPU. Arithmetic, also
/// with a Real, comparisons and `mask ? a : b` read the same for both.
using tercet::detail::Lanes;

/// Atom i, and a partner j in each lane. The second parameter keeps files that are compiled for
/// different SIMD widths apart.
template <class Real, int = detail::lane_count<Real>>
struct PairLanes {
  Lanes<Real> r2;                           ///< The squared distance.
  Kokkos::Array<Lanes<Real>, 3> separation; ///< x_i minus the image of x_j.
  /// Whether the lane holds a pair. The results of other lanes are dropped, even if not finite.
  decltype(Lanes<Real>{} < Lanes<Real>{}) active;
  Real weight_i;        ///< The functor's `weight(i)`, such as a charge; 0 if it has none.
  Lanes<Real> weight_j; ///< Likewise.
  int tag_i;            ///< The functor's `tag(i)`, such as a type; i itself if it has none.
  Lanes<detail::IntegerLike<Real>> tag_j; ///< Likewise; in a lane without an atom it is 0.
};

/// Functions of Lanes.
namespace lanes {

/// The Real of which V holds one or several.
template <class V>
using RealOf = decltype(detail::lane_of(V{}, 0));

/// 1 / sqrt(x), to a few units in the last place.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V rsqrt(V x) {
  return detail::rsqrt_lanes<RealOf<V>>(x);
}

/// exp(x), for x below 88 in float and 709 in double.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V exp(V x) {
  return detail::exp_lanes<RealOf<V>>(x);
}

/// function(x) of each lane's value in turn, for what has no SIMD form: `lanes::each<Real>(tag_j,
/// view)` reads a View of rank 1.
template <class Real, class V, class Function>
KOKKOS_FORCEINLINE_FUNCTION Lanes<Real> each(V x, const Function& function) {
  return detail::make_lanes<Real>(
      [&](int lane) { return static_cast<Real>(function(detail::lane_of(x, lane))); });
}

} // namespace lanes

/// A number for each pair of types, laid out so that a CPU looks up a whole register at once.
template <class Real>
class TypeTable {
public:
  /// Copies a square table in host memory, and fences `exec`.
  /// @throws Error unless it has `types` rows of `types` numbers.
  TypeTable(const ExecutionSpace& exec, int types, std::span<const double> table)
      : types_(types),
        row_(detail::ceil_div(types, +detail::look_up_padding) * detail::look_up_padding) {
    require(types >= 1 && std::ssize(table) == Index{types} * types, "table: expected ", types,
            " x ", types, " numbers, got ", table.size());
    std::vector<Real> padded(Index{types} * row_);
    for (Index k = 0; k < std::ssize(table); ++k) {
      padded[k / types * row_ + k % types] = static_cast<Real>(table[k]);
    }
    values_ = to_device(exec, "tercet::md_sched::type_table", padded);
  }

  /// The entries of pairs whose tags are their atoms' types.
  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION Lanes<Real> operator()(const PairLanes<Real, N>& pair) const {
    return detail::look_up(values_.data() + Index{pair.tag_i} * row_, types_, pair.tag_j);
  }

private:
  View<const Real*> values_;
  int types_;
  int row_;
};

} // namespace tercet::md_sched
