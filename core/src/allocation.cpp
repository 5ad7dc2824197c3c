#include <tercet/core/views.hpp>

#include <new>
#include <string_view>

namespace tercet::detail {

void explain_failed_allocation(const std::string& label, const char* verb, Index bytes) {
  try {
    throw;
  } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): reported below
  } catch (const std::runtime_error& error) {
    // Kokkos has no type for this failure, only its words.
    if (std::string_view(error.what()).find("failed to allocate") == std::string_view::npos) {
      throw;
    }
  }
  // After a kernel has crashed, a GPU refuses every call, allocations too.
#if defined(KOKKOS_ENABLE_CUDA)
  if (const cudaError_t state = cudaDeviceSynchronize(); state != cudaSuccess) {
    fail<std::runtime_error>(label, ": the GPU has failed: ", cudaGetErrorString(state));
  }
#elif defined(KOKKOS_ENABLE_HIP)
  if (const hipError_t state = hipDeviceSynchronize(); state != hipSuccess) {
    fail<std::runtime_error>(label, ": the GPU has failed: ", hipGetErrorString(state));
  }
#endif
  fail<OutOfMemory>(label, ": out of memory; cannot ", verb, ' ', bytes, " bytes");
}

} // namespace tercet::detail
