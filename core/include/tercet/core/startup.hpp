#pragma once

// For the parts of Tercet that start Kokkos themselves: the program, the C libraries and
// mpi::kokkos_settings.

#include <Kokkos_Core.hpp>

#include <optional>

namespace tercet::detail {

/// Settings with which Kokkos starts safely. Kokkos aborts on an environment variable that it
/// cannot use and on a machine without a GPU, so this throws an Error for those first. Unless the
/// user has set a number of threads, it is `default_threads`, or else OpenMP's own default.
Kokkos::InitializationSettings checked_settings(std::optional<int> default_threads = std::nullopt);

} // namespace tercet::detail
