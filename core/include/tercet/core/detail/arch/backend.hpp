// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <Kokkos_Macros.hpp>

// Any other device would launch kernels with empty bodies.
#if defined(KOKKOS_ENABLE_SYCL) || defined(KOKKOS_ENABLE_OPENMPTARGET) ||                          \
    defined(KOKKOS_ENABLE_OPENACC)
#error "Tercet has kernels for Kokkos' CUDA, HIP and host backends only."
#endif

// Defined where kernels follow their GPU schedules. Tercet's tests also run those on a CPU, with
// TERCET_EMULATED_WARP as the width of a warp.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(TERCET_EMULATED_WARP)
#define TERCET_GPU_SCHEDULES
#endif
