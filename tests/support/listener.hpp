#pragma once

#include <tercet/core/types.hpp>

#include <string_view>

namespace tercet::test {

/// Counts, while it lives, what Kokkos reports to a profiling tool.
struct Listener {
  static inline int allocations = 0;
  static inline int global_fences = 0;
  static inline std::int64_t live_bytes = 0; ///< Allocated, less freed.

  Listener() {
    namespace tools = Kokkos::Tools::Experimental;
    live_bytes = allocations = global_fences = 0;
    // Kokkos reports an allocation of no bytes for each launch of teams on a GPU.
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t bytes) {
          allocations += bytes > 0 ? 1 : 0;
          live_bytes += static_cast<std::int64_t>(bytes);
        });
    tools::set_deallocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t bytes) {
          live_bytes -= static_cast<std::int64_t>(bytes);
        });
    tools::set_begin_fence_callback([](const char* name, std::uint32_t device, std::uint64_t*) {
      const auto global = tools::device_id_root<ExecutionSpace>() +
                          tools::int_for_synchronization_reason(
                              tools::SpecialSynchronizationCases::GlobalDeviceSynchronization);
      // Kokkos fences around each kernel while a tool listens.
      const bool for_the_tool = std::string_view(name).starts_with("Kokkos::Tools::");
      global_fences += device == global && !for_the_tool ? 1 : 0;
    });
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() {
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_begin_fence_callback(nullptr);
  }
};

} // namespace tercet::test
