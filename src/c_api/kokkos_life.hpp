// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Who starts and ends Kokkos when the caller is a C or Fortran program.

#include <tercet/core/error.hpp>
#include <tercet/core/startup.hpp>
#include <tercet/core/types.hpp>

#include <cstdlib>
#include <mutex>

#if defined(KOKKOS_ENABLE_OPENMP)
#include <omp.h>
#endif

namespace tercet::c_api {

inline bool started_kokkos = false;

/// Makes calls from several threads take turns. It is recursive and never destroyed, because exit
/// handlers may free handles, also while a call that ends the process still holds it.
inline std::recursive_mutex& one_call() {
  static auto* mutex = new std::recursive_mutex;
  return *mutex;
}

/// Ends Kokkos if this library started it.
inline void end_kokkos() {
  if (started_kokkos && !Kokkos::is_finalized()) {
    Kokkos::finalize();
  }
}

/// Starts Kokkos unless somebody has. Kokkos picks a GPU by the launcher's local rank.
inline void start_kokkos() {
  require(!Kokkos::is_finalized(), "Kokkos has already been finalised");
#if defined(KOKKOS_ENABLE_OPENMP)
  require(omp_get_level() == 0, "expected a call outside OpenMP's parallel regions");
#endif
  if (!Kokkos::is_initialized()) {
    Kokkos::initialize(checked_settings().set_disable_warnings(true));
    started_kokkos = true;
    std::atexit(end_kokkos);
  }
}

} // namespace tercet::c_api
