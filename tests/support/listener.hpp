// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/types.hpp>

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

namespace tercet::test {

/// Counts, while it lives, what Kokkos reports to a profiling tool.
struct Listener {
  static inline int allocations = 0;
  static inline int global_fences = 0;
  static inline std::set<std::string> labels; ///< Of kernels and allocations.
  static inline std::int64_t live_bytes = 0;  ///< Allocated, less freed.

  Listener() {
    namespace tools = Kokkos::Tools::Experimental;
    live_bytes = allocations = global_fences = 0;
    labels.clear();
    hear_kernels([](const char* label, std::uint32_t, std::uint64_t*) { labels.insert(label); });
    // Kokkos reports an allocation of no bytes for each launch of teams on a GPU.
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
          if (bytes > 0) {
            ++allocations;
            labels.insert(label);
          }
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
    hear_kernels(nullptr);
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_begin_fence_callback(nullptr);
  }

  /// The labels that are neither Tercet's nor those of the libraries' own steps, such as a fill.
  /// Kokkos names a kernel without a label by its type, which has a capital.
  static std::set<std::string> foreign_labels() {
    std::set<std::string> foreign = labels;
    std::erase_if(foreign, [](const std::string& label) {
      const bool is_lower_case =
          std::ranges::none_of(label, [](char c) { return c >= 'A' && c <= 'Z'; });
      return (label.starts_with("tercet::") && is_lower_case) || label.starts_with("Kokkos");
    });
    return foreign;
  }

private:
  static void hear_kernels(Kokkos::Tools::beginFunction callback) {
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(callback);
    Kokkos::Tools::Experimental::set_begin_parallel_reduce_callback(callback);
    Kokkos::Tools::Experimental::set_begin_parallel_scan_callback(callback);
  }
};

} // namespace tercet::test
