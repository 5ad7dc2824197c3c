// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/allocation.hpp>

#include <tercet/core/detail/arch/runtime.hpp>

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
  if (const auto failure = gpu_failure()) {
    fail<std::runtime_error>(label, ": the GPU has failed: ", *failure);
  }
  fail<OutOfMemory>(label, ": out of memory; cannot ", verb, ' ', bytes, " bytes");
}

} // namespace tercet::detail
