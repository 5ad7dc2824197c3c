#pragma once

#include <Kokkos_Macros.hpp>

// Unrolls the next loop, completely if it has few turns and their number is a constant.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define TERCET_UNROLL _Pragma("unroll")
#elif defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define TERCET_UNROLL
#else
#define TERCET_UNROLL _Pragma("GCC unroll 9")
#endif

// A large function that a GPU must inline to keep its arguments in registers, and a CPU must not.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define TERCET_CPU_NOINLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define TERCET_CPU_NOINLINE [[gnu::noinline, gnu::flatten]]
#endif
