// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// How a running kernel tells the host that data is ready. The kernel never waits for the host.

#include <tercet/core/detail/arch/warp.hpp>
#include <tercet/core/views.hpp>

#include <memory>

namespace tercet::detail {

/// Pinned memory in which the host sees a kernel's writes while that kernel still runs.
template <class T>
struct CoherentArray {
  PinnedView<T> view;
  std::shared_ptr<void> owner; ///< Keeps the memory alive, where the View cannot.
};

/// Kokkos asks HIP for pinned memory that is coherent only between kernels, so there the memory
/// comes from HIP itself. On the other backends, all pinned memory is coherent.
template <class T>
CoherentArray<T> allocate_coherent(const std::string& label, std::size_t count) {
#if defined(KOKKOS_ENABLE_HIP)
  void* memory = nullptr;
  const hipError_t status =
      hipHostMalloc(&memory, count * sizeof(T), hipHostMallocCoherent | hipHostMallocPortable);
  if (status != hipSuccess) {
    static_cast<void>(hipGetLastError()); // Kokkos would blame its next launch.
    if (status != hipErrorOutOfMemory) {
      fail<std::runtime_error>(label, ": the GPU has failed: ", hipGetErrorString(status));
    }
    fail<OutOfMemory>(label, ": out of memory; cannot pin ", count * sizeof(T), " bytes");
  }
  return {PinnedView<T>(static_cast<T*>(memory), count),
          std::shared_ptr<void>(memory, [](void* p) { static_cast<void>(hipHostFree(p)); })};
#else
  return {allocate_pinned<T>(label, count), nullptr};
#endif
}

/// Orders this thread's earlier writes before its later ones, as the host sees them.
KOKKOS_FORCEINLINE_FUNCTION void fence_for_host() {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  __threadfence_system();
#else
  Kokkos::memory_fence();
#endif
}

/// Sets a flag in coherent memory. A GPU uses a plain store, since not every bus carries atomics.
KOKKOS_FORCEINLINE_FUNCTION void signal_host(int* flag, int value) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  *static_cast<volatile int*>(flag) = value;
#else
  Kokkos::atomic_store(flag, value);
#endif
}

/// The host's reading of a flag. What was written before the signal can be read after this.
inline int read_signal(const int& flag) {
  return __atomic_load_n(&flag, __ATOMIC_ACQUIRE);
}

} // namespace tercet::detail
