// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Memory for fields and tables.

#include <tercet/core/views.hpp>

#include "field/site_values.hpp"

namespace tercet::lattice::detail {

/// Kokkos puts a header before each allocation. A GPU streams a field up to 5% faster if it starts
/// on a page of its memory all the same.
inline constexpr Index field_alignment = tuned({.gpu = 4096, .cpu = cache_line});

/// Uninitialised bytes that start at a multiple of `field_alignment`.
inline View<std::byte*> allocate_aligned(const ExecutionSpace& exec, const std::string& label,
                                         Index bytes) {
  const auto whole = allocate<std::byte*>(exec, label, bytes + field_alignment);
  const auto start =
      static_cast<Index>(-reinterpret_cast<std::uintptr_t>(whole.data()) % field_alignment);
  return Kokkos::subview(whole, Kokkos::pair{start, start + bytes});
}

} // namespace tercet::lattice::detail
