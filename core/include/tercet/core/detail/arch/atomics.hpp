// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Atomic operations that are much dearer in Kokkos' general form.

#include <tercet/core/detail/arch/warp.hpp>

namespace tercet::detail {

/// Reads a word that other threads change atomically. Kokkos::atomic_load would also write it.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_relaxed(T& word) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return static_cast<const volatile T&>(word);
#else
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
#endif
}

/// The same where only bits that no thread changes will be used, so a cache's old copy serves.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t load_unchanged_bits(std::uint32_t& word) {
#if defined(__CUDA_ARCH__)
  return __ldca(&word);
#else
  return load_relaxed(word);
#endif
}

/// Publishes a warp's writes and lowers a counter in device memory. Tells the whole warp whether it
/// reached 0. CUDA's full fence would also empty the multiprocessor's cache.
KOKKOS_FORCEINLINE_FUNCTION bool warp_counts_down(int& counter) {
  int before = 0;
#if defined(__CUDA_ARCH__)
  Warp::sync();
  if (Warp::lane() == 0) {
    asm volatile("atom.release.gpu.global.add.s32 %0, [%1], -1;"
                 : "=r"(before)
                 : "l"(__cvta_generic_to_global(&counter))
                 : "memory");
  }
#else
  Kokkos::memory_fence();
  Warp::sync();
  if (Warp::lane() == 0) {
    before = Kokkos::atomic_fetch_sub(&counter, 1);
  }
#endif
  return Warp::ballot(before == 1) != 0;
}

} // namespace tercet::detail
