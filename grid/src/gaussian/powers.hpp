// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "gaussian/traits.hpp"

namespace tercet::grid::detail {

/// A coordinate's factor times its offset to the powers 0 to degree.
template <int Degree, class Value>
struct Powers {
  Value at[degree_capacity(Degree) + 1];

  KOKKOS_FORCEINLINE_FUNCTION Powers(int run_time_degree, Value offset, Value factor) {
    const int degree = known_degree<Degree>(run_time_degree);
    at[0] = factor;
    TERCET_UNROLL
    for (int n = 1; n <= degree; ++n) {
      at[n] = at[n - 1] * offset;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Value operator()(int n) const { return at[n]; }
};

} // namespace tercet::grid::detail
