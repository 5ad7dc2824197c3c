// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <Kokkos_Core.hpp>

#include <optional>

namespace tercet {

/// Settings for Kokkos::initialize, after the checks whose failure would make Kokkos abort.
/// @param default_threads The number of threads unless the user has set one. By default it is
///   OpenMP's own.
/// @throws Error for an environment variable that Kokkos cannot use, or if a GPU build finds no
/// GPU.
Kokkos::InitializationSettings checked_settings(std::optional<int> default_threads = std::nullopt);

} // namespace tercet
