#pragma once

#include <Kokkos_Macros.hpp>

// Defined where kernels follow their GPU schedules. Tercet's tests also run those on a CPU, with
// TERCET_EMULATED_WARP as the width of a warp.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(TERCET_EMULATED_WARP)
#define TERCET_GPU_SCHEDULES
#endif
