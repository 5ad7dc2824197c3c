// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/types.hpp>

namespace tercet::detail {

/// Four numbers that are loaded, added and stored as one.
template <class T>
struct alignas(4 * sizeof(T)) Quad {
  T x, y, z, w;

  KOKKOS_FORCEINLINE_FUNCTION friend Quad operator+(Quad a, Quad b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
  }
};

/// Adds x, y and z atomically in device memory, each on its own; w may or may not be added.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void atomic_add_xyz(Quad<T>* to, Quad<T> value) {
#if defined(__HIP_DEVICE_COMPILE__)
  // The hardware's addition, which is unsafe only for host memory, in place of a loop of swaps.
  unsafeAtomicAdd(&to->x, value.x);
  unsafeAtomicAdd(&to->y, value.y);
  unsafeAtomicAdd(&to->z, value.z);
#else
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
  if constexpr (sizeof(T) == 4) {
    asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(__cvta_generic_to_global(to)), "f"(value.x), "f"(value.y), "f"(value.z),
                   "f"(value.w)
                 : "memory");
  } else
#endif
  {
    Kokkos::atomic_add(&to->x, value.x);
    Kokkos::atomic_add(&to->y, value.y);
    Kokkos::atomic_add(&to->z, value.z);
  }
#endif
}

} // namespace tercet::detail
