// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/error.hpp>
#include <tercet/core/types.hpp>

#include <string>

namespace tercet::detail {

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::LayoutLeft, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// Call it while handling the exception of an allocation. It throws OutOfMemory if that was the
/// cause, saying "cannot <verb> <bytes> bytes", and lets any other cause through.
[[noreturn]] void explain_failed_allocation(const std::string& label, const char* verb,
                                            Index bytes);

/// Host memory that kernels can write, and that a GPU copies without the host's help.
template <class T>
using PinnedView = Kokkos::View<T*, Kokkos::LayoutLeft, Kokkos::SharedHostPinnedSpace>;

/// `allocate` for pinned memory.
template <class T>
PinnedView<T> allocate_pinned(const std::string& label, std::size_t count) {
  try {
    return PinnedView<T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count);
  } catch (const std::exception&) {
    explain_failed_allocation(label, "pin", static_cast<Index>(count * sizeof(T)));
  }
}

} // namespace tercet::detail
