// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Hints to the caches, and where an address lies.

#include <tercet/core/detail/arch/backend.hpp>
#include <tercet/core/types.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tercet::detail {

inline constexpr std::size_t cache_line = 64;

/// A non-temporal store, for data that will not be read soon. It bypasses a CPU's caches, which
/// saves reading the line first; neighbouring calls must then fill whole lines. `to` is aligned to
/// the size of V.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void store_non_temporal(void* to, V value) {
  static_assert(sizeof(V) >= 16);
#if !defined(TERCET_GPU_SCHEDULES) && defined(__AVX__)
  asm("vmovntps %1, %0" : "=m"(*static_cast<std::byte(*)[sizeof(V)]>(to)) : "v"(value));
#elif !defined(TERCET_GPU_SCHEDULES) && defined(__x86_64__)
  asm("movntps %1, %0" : "=m"(*static_cast<std::byte(*)[sizeof(V)]>(to)) : "x"(value));
#else
  std::memcpy(to, &value, sizeof(value));
#endif
}

/// Loads 8 or 16 aligned bytes that will not be read again, so that a cache may drop them first.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T* from) {
#if defined(__CUDA_ARCH__)
  using Words = std::conditional_t<sizeof(T) == 8, uint2, uint4>;
  return Kokkos::bit_cast<T>(__ldcs(reinterpret_cast<const Words*>(from)));
#else
  return *from;
#endif
}

/// Loads 16 aligned bytes that no thread of this kernel writes, which frees the compiler to load
/// them early.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_read_only(const T* from) {
#if defined(__CUDA_ARCH__)
  return Kokkos::bit_cast<T>(__ldg(reinterpret_cast<const uint4*>(from)));
#else
  return *from;
#endif
}

/// An array whose elements are loaded in that way.
template <class T>
struct ReadOnlyArray {
  const T* elements;

  KOKKOS_FORCEINLINE_FUNCTION T operator[](Index i) const { return load_read_only(elements + i); }
};

/// A software prefetch into the second cache level, of the line `bytes` after an address. On a CPU
/// that line need not exist.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_l2([[maybe_unused]] const void* address,
                                             [[maybe_unused]] std::size_t bytes) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(static_cast<const char*>(address) + bytes));
#elif !defined(TERCET_GPU_SCHEDULES)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + bytes), 0,
                     2);
#endif
}

/// The same into the first cache level.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_l1([[maybe_unused]] const void* address,
                                             [[maybe_unused]] std::size_t bytes = 0) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L1 [%0];" : : "l"(static_cast<const char*>(address) + bytes));
#elif !defined(TERCET_GPU_SCHEDULES)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + bytes));
#endif
}

/// Whether an address lies in the memory that kernels work in. On a CPU, every address does.
inline bool in_device_memory([[maybe_unused]] const void* address) {
#if defined(KOKKOS_ENABLE_CUDA)
  cudaPointerAttributes found{};
  return cudaPointerGetAttributes(&found, address) == cudaSuccess &&
         (found.type == cudaMemoryTypeDevice || found.type == cudaMemoryTypeManaged);
#elif defined(KOKKOS_ENABLE_HIP)
  hipPointerAttribute_t found{};
  return hipPointerGetAttributes(&found, address) == hipSuccess &&
         (found.type == hipMemoryTypeDevice || found.type == hipMemoryTypeManaged);
#else
  return true;
#endif
}

} // namespace tercet::detail
