// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <Kokkos_Macros.hpp>

// Unrolls the next loop, completely if it has few turns and their number is a constant.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define TERCET_UNROLL _Pragma("unroll")
#define TERCET_NO_UNROLL _Pragma("unroll 1")
#elif defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) ||                                 \
    defined(TERCET_EMULATED_WARP) || defined(__SANITIZE_ADDRESS__)
#define TERCET_UNROLL
#define TERCET_NO_UNROLL
#elif defined(__clang__)
// Given a count, Clang also unrolls loops of unknown length, so a nest of four grows 9^4 times.
#define TERCET_UNROLL _Pragma("clang loop unroll(full)")
#define TERCET_NO_UNROLL _Pragma("clang loop unroll(disable)")
#else
#define TERCET_UNROLL _Pragma("GCC unroll 9")
#define TERCET_NO_UNROLL _Pragma("GCC unroll 1")
#endif

// For a long body, which a GPU must repeat to keep its arrays in registers.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define TERCET_GPU_UNROLL TERCET_UNROLL
#else
#define TERCET_GPU_UNROLL TERCET_NO_UNROLL
#endif

// After the parameters of a lambda whose captures must stay in registers. GCC's `flatten` misses
// lambdas that are nested deeply.
#define TERCET_INLINE_LAMBDA __attribute__((always_inline))

// A large function that a GPU must inline to keep its arguments in registers, and a CPU must not.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define TERCET_CPU_NOINLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define TERCET_CPU_NOINLINE [[gnu::noinline, gnu::flatten]]
#endif
