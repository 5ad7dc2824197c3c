#pragma once

// How a running kernel tells the host that data is ready. The kernel never waits for the host.

#include <tercet/core/views.hpp>
#include <tercet/core/warp.hpp>

#include <atomic>

namespace tercet::detail {

/// Orders this thread's earlier writes before its later ones, as the host sees them.
KOKKOS_FORCEINLINE_FUNCTION void fence_for_host() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  __threadfence_system();
#else
  Kokkos::memory_fence();
#endif
}

/// Sets a flag in pinned memory. A GPU uses a plain store, since not every bus carries atomics.
KOKKOS_FORCEINLINE_FUNCTION void signal_host(int* flag, int value) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  *static_cast<volatile int*>(flag) = value;
#else
  Kokkos::atomic_store(flag, value);
#endif
}

/// The host's reading of a flag. What was written before the signal can be read after this.
inline int read_signal(int& flag) {
  return std::atomic_ref<int>(flag).load(std::memory_order_acquire);
}

} // namespace tercet::detail
