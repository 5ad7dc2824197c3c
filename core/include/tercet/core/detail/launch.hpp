// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Kokkos' policies with Tercet's execution space and 64-bit indices.

#include <tercet/core/detail/arch/traits.hpp>

namespace tercet::detail {

template <class... Traits>
using RangePolicy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>, Traits...>;

template <class... Traits>
using TeamPolicy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::IndexType<Index>, Traits...>;

using Team = TeamPolicy<>::member_type;

/// The smallest n with n * divisor >= value, for value >= 0.
template <class T>
KOKKOS_INLINE_FUNCTION constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

} // namespace tercet::detail
