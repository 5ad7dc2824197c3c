// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/partition.hpp>

namespace tercet::lattice::detail {

/// Moves between lexicographic indices of a periodic lattice.
struct Torus {
  Geometry geometry;

  KOKKOS_FUNCTION int extent(int mu) const {
    return mu == 0 ? geometry.x : mu == 1 ? geometry.y : mu == 2 ? geometry.z : geometry.t;
  }

  KOKKOS_FUNCTION Index stride(int mu) const {
    return Index{mu > 0 ? geometry.x : 1} * (mu > 1 ? geometry.y : 1) * (mu > 2 ? geometry.z : 1);
  }

  KOKKOS_FUNCTION int coordinate(Index lex, int mu) const {
    return static_cast<int>(lex / stride(mu) % extent(mu));
  }

  /// Whether a step along mu, with the sign 1 or -1, passes the boundary.
  KOKKOS_FUNCTION bool wraps(Index lex, int mu, int sign) const {
    return coordinate(lex, mu) == (sign > 0 ? extent(mu) - 1 : 0);
  }

  KOKKOS_FUNCTION Index next(Index lex, int mu, int sign) const {
    return lex + sign * stride(mu) * (wraps(lex, mu, sign) ? 1 - extent(mu) : 1);
  }
};

/// A block of sites within a larger one.
struct Window {
  Torus inner;
  Torus outer;
  int offset[4];

  /// The outer lexicographic index of an inner one.
  KOKKOS_FUNCTION Index operator()(Index lex) const {
    Index result = 0;
    for (int mu = 0; mu < 4; ++mu) {
      result += (inner.coordinate(lex, mu) + offset[mu]) * outer.stride(mu);
    }
    return result;
  }
};

/// A rank's block within the whole lattice.
inline Window window_of(const Partition& partition) {
  const Coordinates& at = partition.origin();
  return {{partition.local()}, {partition.whole()}, {at[0], at[1], at[2], at[3]}};
}

} // namespace tercet::lattice::detail
