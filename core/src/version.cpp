// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/version.hpp>

#include <tercet/core/detail/arch/runtime.hpp>
#include <tercet/core/error.hpp>

namespace tercet {

std::string_view version() {
  return TERCET_VERSION_STRING;
}

Info info() {
  require(Kokkos::is_initialized(), "info: Kokkos is not running; call Kokkos::initialize");
  const ExecutionSpace exec;
  const detail::Device device = detail::describe_device(exec);
  return {.backend = ExecutionSpace::name(),
          .device = device.name,
          .concurrency = exec.concurrency(),
          .simd_width = device.simd_width,
          .kokkos_version = std::to_string(KOKKOS_VERSION_MAJOR) + '.' +
                            std::to_string(KOKKOS_VERSION_MINOR) + '.' +
                            std::to_string(KOKKOS_VERSION_PATCH)};
}

} // namespace tercet
