// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/arch/traits.hpp>

#include <cstdint>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace tercet::detail {

/// Asks the system for huge pages under a new View in host memory, as NumPy does for its arrays. A
/// large View that is written once then takes far fewer page faults. The system may decline.
template <class ViewType>
ViewType with_huge_pages(ViewType view) {
#if defined(MADV_HUGEPAGE)
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  auto* start = reinterpret_cast<char*>(view.data());
  const std::size_t bytes = view.size() * sizeof(typename ViewType::value_type);
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % huge_page;
  if (!has_device && bytes >= skipped + huge_page) {
    madvise(start + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
  return view;
}

} // namespace tercet::detail
