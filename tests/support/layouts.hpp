// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A caller's Views in layouts other than Tercet's own.

#include <tercet/core/views.hpp>

namespace tercet::test {

/// An unmanaged copy of a View whose last index runs fastest, in steps of `step` elements.
template <class DataType>
class RowMajorCopy {
  using T = typename View<DataType>::value_type;
  static constexpr int rank = View<DataType>::rank();

public:
  RowMajorCopy(const View<DataType>& original, int step)
      : memory_("memory", step * original.size() + 1), original_(original) {
    Kokkos::LayoutStride layout;
    std::size_t stride = step;
    for (int d = rank - 1; d >= 0; stride *= original.extent(d--)) {
      layout.dimension[d] = original.extent(d);
      layout.stride[d] = stride;
    }
    view = decltype(view)(memory_.data() + (step > 1 ? 1 : 0), layout);
    Kokkos::deep_copy(view, original);
  }

  /// The elements now, in the order of the original.
  [[nodiscard]] std::vector<T> values() const {
    const View<DataType> packed("packed", original_.layout());
    Kokkos::deep_copy(packed, view);
    return to_host(ExecutionSpace(), packed);
  }

  /// Whether the gaps between the elements are still zero. It overwrites the elements.
  [[nodiscard]] bool has_clean_gaps() const {
    Kokkos::deep_copy(view, T{});
    return to_host(ExecutionSpace(), memory_) == std::vector<T>(memory_.size());
  }

  Kokkos::View<DataType, Kokkos::LayoutStride, MemorySpace, Kokkos::MemoryUnmanaged> view;

private:
  View<T*> memory_;
  View<DataType> original_;
};

} // namespace tercet::test
