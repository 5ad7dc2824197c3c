#include <tercet/core/detail/arch/runtime.hpp>

#include <tercet/core/detail/arch/simd.hpp>
#include <tercet/core/error.hpp>

#include <fstream>

#if defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace tercet::detail {

#if defined(KOKKOS_ENABLE_CUDA)

Device describe_device(const ExecutionSpace& exec) {
  const auto& properties = exec.cuda_device_prop();
  return {properties.name, properties.warpSize};
}

std::optional<int> count_gpus() {
  int present = 0;
  const char* answer = cudaGetErrorString(cudaGetDeviceCount(&present));
  require(present > 0, "this build needs a GPU, but found none: ", answer);
  return present;
}

std::optional<std::string> gpu_failure() {
  const cudaError_t state = cudaDeviceSynchronize();
  return state == cudaSuccess ? std::nullopt
                              : std::optional<std::string>(cudaGetErrorString(state));
}

#elif defined(KOKKOS_ENABLE_HIP)

Device describe_device(const ExecutionSpace& exec) {
  const auto& properties = exec.hip_device_prop();
  return {properties.name, properties.warpSize};
}

std::optional<int> count_gpus() {
  int present = 0;
  const char* answer = hipGetErrorString(hipGetDeviceCount(&present));
  require(present > 0, "this build needs a GPU, but found none: ", answer);
  return present;
}

std::optional<std::string> gpu_failure() {
  const hipError_t state = hipDeviceSynchronize();
  return state == hipSuccess ? std::nullopt : std::optional<std::string>(hipGetErrorString(state));
}

#else

namespace {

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

} // namespace

Device describe_device(const ExecutionSpace& /*exec*/) {
  return {cpu_model(), lane_count<double>};
}

std::optional<int> count_gpus() {
  return std::nullopt;
}

std::optional<std::string> gpu_failure() {
  return std::nullopt;
}

#endif

} // namespace tercet::detail
