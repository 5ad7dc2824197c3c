#pragma once

#include <Kokkos_Macros.hpp>

namespace tercet::detail {

/// Returns `value`, but hides where it came from, so that the optimiser can neither fuse nor
/// reorder across it. Unlike a compiler flag, this also holds in the caller's own code.
KOKKOS_FORCEINLINE_FUNCTION double opaque(double value) {
#if defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(value));
  return value;
#elif defined(__x86_64__) && !defined(__CUDA_ARCH__) && !defined(__SYCL_DEVICE_ONLY__)
  asm("" : "+x"(value));
  return value;
#else
  const volatile double stored = value;
  return stored;
#endif
}

/// a * b, rounded to double: never part of a fused multiply-add.
KOKKOS_FORCEINLINE_FUNCTION double unfused_multiply(double a, double b) {
#if defined(__CUDA_ARCH__)
  return __dmul_rn(a, b);
#else
  return opaque(a * b);
#endif
}

/// a + b, rounded to double: never fused or reassociated.
KOKKOS_FORCEINLINE_FUNCTION double unfused_add(double a, double b) {
#if defined(__CUDA_ARCH__)
  return __dadd_rn(a, b);
#else
  return opaque(a + b);
#endif
}

} // namespace tercet::detail
