#include <tercet/core/version.hpp>

#include <tercet/core/error.hpp>
#include <tercet/core/lanes.hpp>

#include <fstream>

#if defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace tercet {
namespace {

struct Device {
  std::string name;
  int simd_width;
};

#if defined(KOKKOS_ENABLE_CUDA)

Device describe(const Kokkos::Cuda& exec) {
  const auto& properties = exec.cuda_device_prop();
  return {properties.name, properties.warpSize};
}

#elif defined(KOKKOS_ENABLE_HIP)

Device describe(const Kokkos::HIP& exec) {
  const auto& properties = exec.hip_device_prop();
  return {properties.name, properties.warpSize};
}

#else

std::string cpu_model() {
#if defined(__APPLE__)
  char name[256] = {};
  std::size_t size = sizeof(name) - 1;
  if (sysctlbyname("machdep.cpu.brand_string", name, &size, nullptr, 0) == 0) {
    return name;
  }
#else
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const auto separator = line.find(": ");
    if (line.starts_with("model name") && separator != std::string::npos) {
      return line.substr(separator + 2);
    }
  }
#endif
  return "CPU";
}

Device describe(const ExecutionSpace& /*exec*/) {
  return {cpu_model(), detail::lane_count<double>};
}

#endif

} // namespace

std::string_view version() {
  return TERCET_VERSION;
}

Info info() {
  detail::require(Kokkos::is_initialized(), "info: Kokkos is not running; call Kokkos::initialize");
  const ExecutionSpace exec;
  const Device device = describe(exec);
  return {.backend = ExecutionSpace::name(),
          .device = device.name,
          .concurrency = exec.concurrency(),
          .simd_width = device.simd_width,
          .kokkos_version = std::to_string(KOKKOS_VERSION_MAJOR) + '.' +
                            std::to_string(KOKKOS_VERSION_MINOR) + '.' +
                            std::to_string(KOKKOS_VERSION_PATCH)};
}

} // namespace tercet
