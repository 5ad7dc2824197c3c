#pragma once

#include <tercet/core/types.hpp>

namespace tercet::detail {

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
