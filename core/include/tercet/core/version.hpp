// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/config.hpp>

#include <string>
#include <string_view>

namespace tercet {

/// The version of the library that is linked, as major.minor.patch. config.hpp has that of the
/// headers.
std::string_view version();

/// What this build of Tercet runs on.
struct Info {
  std::string backend;        ///< Kokkos' name for it: "OpenMP", "Serial", "Cuda" or "HIP".
  std::string device;         ///< The model of the GPU or CPU.
  int concurrency = 0;        ///< Threads that can run at once.
  int simd_width = 0;         ///< Doubles in the kernels' SIMD registers, or lanes of a warp.
  std::string kokkos_version; ///< As major.minor.patch.
};

/// Describes the default execution space. Kokkos must be running.
Info info();

} // namespace tercet
