// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/arch/runtime.hpp>

#include <tercet/core/detail/arch/simd.hpp>
#include <tercet/core/error.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#if defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace tercet::detail {
namespace {

/// How many ranks, with this one, use the memory of that name on this machine. Collective.
Index ranks_sharing(const Ranks& ranks, const std::string& memory) {
  std::vector<char> name(256);
  gethostname(name.data(), name.size() - 1);
  name.insert(name.end(), memory.begin(), memory.end());
  return std::ranges::count(ranks.gather(name), name);
}

/// A launcher may give each rank's card the number 0, so a card is known by its place on the bus.
template <class Properties>
std::string bus_address(const Properties& card) {
  return std::to_string(card.pciDomainID) + ":" + std::to_string(card.pciBusID) + ":" +
         std::to_string(card.pciDeviceID);
}

} // namespace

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

Index free_bytes(const ExecutionSpace& exec, const Ranks& ranks) {
  std::size_t free = 0;
  std::size_t total = 0;
  const bool known = cudaSetDevice(exec.cuda_device()) == cudaSuccess &&
                     cudaMemGetInfo(&free, &total) == cudaSuccess;
  return static_cast<Index>(known ? free : 0) /
         ranks_sharing(ranks, bus_address(exec.cuda_device_prop()));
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

Index free_bytes(const ExecutionSpace& exec, const Ranks& ranks) {
  std::size_t free = 0;
  std::size_t total = 0;
  const bool known =
      hipSetDevice(exec.hip_device()) == hipSuccess && hipMemGetInfo(&free, &total) == hipSuccess;
  return static_cast<Index>(known ? free : 0) /
         ranks_sharing(ranks, bus_address(exec.hip_device_prop()));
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

/// The number after a word in one of Linux's tables.
std::optional<Index> number_after(const std::string& path, const std::string& key) {
  std::ifstream table(path);
  for (std::string word; table >> word;) {
    if (Index number = 0; word == key && table >> number) {
      return number;
    }
  }
  return std::nullopt;
}

/// Linux knows what it could give without swapping. Elsewhere, a quarter of the memory is taken to
/// be free.
Index available_on_machine() {
  if (const auto kib = number_after("/proc/meminfo", "MemAvailable:")) {
    return 1024 * *kib;
  }
  return Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE) / 4;
}

/// A batch system or a container kills a process that passes the limit of its control group, or of
/// one above that. Versions 1 and 2 of Linux's groups name their files differently.
Index available_in_groups(Index available) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool second = line.starts_with("0::");
    if (!second && line.find(":memory:") == std::string::npos) {
      continue;
    }
    const std::string root = second ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/'));; group = group.parent_path()) {
      const std::string folder = root + group.string();
      std::ifstream limit_file(folder + (second ? "/memory.max" : "/memory.limit_in_bytes"));
      std::ifstream usage_file(folder + (second ? "/memory.current" : "/memory.usage_in_bytes"));
      if (Index limit = 0, usage = 0; limit_file >> limit && usage_file >> usage) {
        // The usage counts cached files, which give way.
        usage -=
            number_after(folder + "/memory.stat", second ? "inactive_file" : "total_inactive_file")
                .value_or(0);
        available = std::clamp<Index>(limit - std::max<Index>(usage, 0), 0, available);
      }
      if (!group.has_relative_path()) {
        break;
      }
    }
  }
  return available;
}

} // namespace

Device describe_device(const ExecutionSpace& /*exec*/) {
  return {cpu_model(), lane_count<double>};
}

std::optional<int> count_gpus() {
  return std::nullopt;
}

Index free_bytes(const ExecutionSpace& /*exec*/, const Ranks& ranks) {
  return available_in_groups(available_on_machine()) / ranks_sharing(ranks, "host");
}

std::optional<std::string> gpu_failure() {
  return std::nullopt;
}

#endif

} // namespace tercet::detail
