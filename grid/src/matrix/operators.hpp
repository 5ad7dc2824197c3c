// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Every func is a sum of products of two operators on a primitive x^n exp(-zeta x^2):
//   the derivative   n x^(n-1) - 2 zeta x^(n+1)
//   the position     x^(n+1)
// Multiplied out, a func is a short list of moves between monomials.

#include <tercet/grid/func.hpp>
#include <tercet/grid/orbital.hpp>

#include <cstdint>

namespace tercet::grid::detail {

/// What a move does to one of the two primitives.
struct Path {
  std::int8_t steps = 0;
  std::int8_t axis[2]{};
  bool lowers[2]{};               ///< Lowering multiplies by the power; otherwise the step raises.
  std::int8_t exponent_power = 0; ///< The move's weight contains zeta to this power.

  /// Moves `powers`, and returns the factor that this brings; 0 if nothing is left.
  KOKKOS_FORCEINLINE_FUNCTION int follow(Int3& powers) const {
    int factor = 1;
    for (int s = 0; s < steps; ++s) {
      for (int d = 0; d < 3; ++d) {
        const int change = d != axis[s] ? 0 : lowers[s] ? -1 : 1;
        factor *= change < 0 ? powers[d] : 1;
        powers[d] += change;
      }
    }
    return factor;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double weight(double zeta) const {
    return exponent_power == 0 ? 1 : exponent_power == 1 ? zeta : zeta * zeta;
  }
};

struct Move {
  double weight = 1;
  Path a, b;
};

struct Operator {
  Kokkos::Array<Move, 16> moves{};
  int count = 0;
  int raise_a = 0, raise_b = 0; ///< The most that the degree of a and of b grows.
  int raise = 0;                ///< The most that their sum grows.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_identity() const { return raise == 0; }
};

/// Throws if `func` is none of Func's values.
Operator operator_of(Func func);

} // namespace tercet::grid::detail
