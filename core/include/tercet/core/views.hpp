#pragma once

#include <tercet/core/error.hpp>
#include <tercet/core/types.hpp>

#include <limits>
#include <ranges>
#include <string>
#include <type_traits>
#include <vector>

namespace tercet {
namespace detail {

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::LayoutLeft, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// Call it while handling the exception of an allocation. It throws OutOfMemory if that was the
/// cause, saying "cannot <verb> <bytes> bytes", and lets any other cause through.
[[noreturn]] void explain_failed_allocation(const std::string& label, const char* verb,
                                            Index bytes);

/// An uninitialised View. Lack of memory is an Error that states the size asked for.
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
    explain_failed_allocation(label, "allocate", static_cast<Index>(bytes));
  }
}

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

/// Checks that `view`, the argument `name`, holds exactly `expected` elements.
template <class ViewType>
void require_size(const char* name, const ViewType& view, Index expected) {
  require(static_cast<Index>(view.size()) == expected, name, ": expected ", expected,
          " elements, got ", view.size());
}

/// Checks that an output shares no memory with another argument.
template <class A, class B>
void require_disjoint(const char* name_a, const A& a, const char* name_b, const B& b) {
  const auto address = [](const void* p) { return reinterpret_cast<std::uintptr_t>(p); };
  require(a.span() == 0 || b.span() == 0 || address(a.data() + a.span()) <= address(b.data()) ||
              address(b.data() + b.span()) <= address(a.data()),
          name_a, ": expected memory of its own, but it overlaps ", name_b);
}

} // namespace detail

/// Copies contiguous host values into a new View, and waits for the copy.
template <std::ranges::contiguous_range Values>
auto to_device(const ExecutionSpace& exec, const std::string& label, const Values& values) {
  using T = std::ranges::range_value_t<Values>;
  const auto size = std::ranges::size(values);
  auto view = detail::allocate<T*>(exec, label, size);
  Kokkos::deep_copy(exec, view, detail::HostSpan<const T>(std::ranges::data(values), size));
  exec.fence("tercet::to_device");
  return view;
}

/// Copies a contiguous View of any rank to the host in memory order, and waits for the copy.
template <class ViewType>
auto to_host(const ExecutionSpace& exec, const ViewType& view) {
  using T = typename ViewType::non_const_value_type;
  using Flat = Kokkos::View<const T*, Kokkos::LayoutLeft, typename ViewType::memory_space,
                            Kokkos::MemoryUnmanaged>;
  detail::require(view.span_is_contiguous(), "view: expected contiguous memory, got strides");
  std::vector<T> values(view.size());
  Kokkos::deep_copy(exec, detail::HostSpan<T>(values.data(), values.size()),
                    Flat(view.data(), view.size()));
  exec.fence("tercet::to_host");
  return values;
}

} // namespace tercet
