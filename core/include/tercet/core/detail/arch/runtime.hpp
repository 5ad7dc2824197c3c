// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The few questions that only a vendor's runtime or the operating system can answer.

#include <tercet/core/ranks.hpp>
#include <tercet/core/types.hpp>

#include <optional>
#include <string>

namespace tercet::detail {

struct Device {
  std::string name;
  int simd_width; ///< The doubles in a SIMD register, or the lanes of a warp.
};

Device describe_device(const ExecutionSpace& exec);

/// The GPUs of this machine, or nothing in a build for CPUs. Throws an Error if a GPU build finds
/// none.
std::optional<int> count_gpus();

/// This rank's equal share of the free memory of its GPU, or else of its machine within the limits
/// of its control groups. Collective.
Index free_bytes(const ExecutionSpace& exec, const Ranks& ranks);

/// Why the GPU refuses every call, as it does after a kernel has crashed; nothing if it works.
std::optional<std::string> gpu_failure();

} // namespace tercet::detail
