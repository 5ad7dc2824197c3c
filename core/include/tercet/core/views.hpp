// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/any_view.hpp>
#include <tercet/core/detail/allocation.hpp>

#include <limits>
#include <ranges>
#include <string>
#include <type_traits>
#include <vector>

namespace tercet {
/// An uninitialised View with these run-time extents.
/// @throws OutOfMemory with the size that was asked for.
template <class DataType, class... Extents>
View<DataType> allocate(const ExecutionSpace& exec, const std::string& label, Extents... extents) {
  require(Kokkos::is_initialized(), label, ": Kokkos is not running; call Kokkos::initialize");
  using Result = View<DataType>;
  double bytes = (sizeof(typename Result::value_type) * ... * static_cast<double>(extents));
  for (std::size_t d = Result::rank_dynamic(); d < Result::rank(); ++d) {
    bytes *= static_cast<double>(Result::static_extent(d));
  }
  require(bytes >= 0 && bytes < static_cast<double>(std::numeric_limits<Index>::max()), label,
          ": cannot allocate ", bytes, " bytes");
  try {
    return Result(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label),
                  static_cast<std::size_t>(extents)...);
  } catch (const std::exception&) {
    detail::explain_failed_allocation(label, "allocate", static_cast<Index>(bytes));
  }
}

/// Copies contiguous host values into a new View, and fences `exec`.
template <std::ranges::contiguous_range Values>
auto to_device(const ExecutionSpace& exec, const std::string& label, const Values& values) {
  using T = std::ranges::range_value_t<Values>;
  const auto size = std::ranges::size(values);
  auto view = allocate<T*>(exec, label, size);
  Kokkos::deep_copy(exec, view, detail::HostSpan<const T>(std::ranges::data(values), size));
  exec.fence("tercet::to_device");
  return view;
}

/// Copies a contiguous View of any rank to the host in memory order, and fences `exec`.
/// @throws Error if the View has gaps.
template <class ViewType>
auto to_host(const ExecutionSpace& exec, const ViewType& view) {
  using T = typename ViewType::non_const_value_type;
  using Flat = Kokkos::View<const T*, Kokkos::LayoutLeft, typename ViewType::memory_space,
                            Kokkos::MemoryUnmanaged>;
  require(view.span_is_contiguous(), "view: expected contiguous memory, got strides");
  std::vector<T> values(view.size());
  Kokkos::deep_copy(exec, detail::HostSpan<T>(values.data(), values.size()),
                    Flat(view.data(), view.size()));
  exec.fence("tercet::to_host");
  return values;
}

} // namespace tercet
