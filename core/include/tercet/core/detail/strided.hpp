// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// For the few calls whose kernels need an argument without gaps.

#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/launch.hpp>

namespace tercet::detail {

template <class T>
struct CopyElements {
  AnyView<const T*> from;
  AnyView<T*> to;

  KOKKOS_FUNCTION void operator()(Index i) const { to(i) = from(i); }
};

/// Enqueues a copy between two Views of one size, whatever their strides.
template <class T>
void copy_elements(const ExecutionSpace& exec, const AnyView<const T*>& from,
                   const AnyView<T*>& to) {
  Kokkos::parallel_for("tercet::copy_elements", RangePolicy<>(exec, 0, to.size()),
                       CopyElements<T>{from, to});
}

/// One column of a View of rank 2.
template <class DataType, class T = typename AnyView<DataType>::non_const_value_type>
AnyView<const T*> column_of(const AnyView<DataType>& view, int column) {
  return {view.data() + column * view.stride(1), {view.extent(0)}, {view.stride(0)}};
}

/// The elements on the host, whatever their stride. Fences `exec`.
template <class T>
std::vector<T> elements_of(const ExecutionSpace& exec, const AnyView<const T*>& view) {
  if (view.is_packed()) {
    return to_host(exec, View<const T*>(view.data(), view.size()));
  }
  const auto packed = allocate<T*>(exec, "tercet::elements_of", view.size());
  copy_elements<T>(exec, view, packed);
  return to_host(exec, packed);
}

} // namespace tercet::detail
