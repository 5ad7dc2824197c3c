#pragma once

#include <tercet/core/backend.hpp>
#include <tercet/core/types.hpp>

#include <type_traits>

namespace tercet::detail {

/// Whether kernels run apart from the host, where teams have many threads. The memory space cannot
/// tell: the host reaches that of an MI300A or a GH200.
inline constexpr bool has_device =
    !std::is_same_v<ExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
static_assert(has_device, "kernels that are compiled for a GPU must be launched in whole warps");
#endif

/// Chooses schedules and tile sizes, never mathematics.
#if defined(TERCET_GPU_SCHEDULES)
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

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
