// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/views.hpp>

namespace tercet::md_sched::detail {

/// The room to make for `needed` elements where there is too little. The first allocation is exact,
/// and later ones leave some to spare.
inline Index room_for(Index needed, Index present) {
  return present == 0 ? needed : needed + needed / 8;
}

/// Device memory that is allocated again only when it is outgrown.
template <class T>
class GrowingArray {
public:
  /// `count` elements, which hold anything.
  View<T*> resize(const ExecutionSpace& exec, const char* label, Index count) {
    if (const auto present = static_cast<Index>(memory_.size()); count > present) {
      memory_ = allocate<T*>(exec, label, room_for(count, present));
    }
    return Kokkos::subview(memory_, Kokkos::pair<Index, Index>(0, count));
  }

  /// A copy of host values. Fences `exec`.
  View<T*> assign(const ExecutionSpace& exec, const char* label, const std::vector<T>& values) {
    const View<T*> view = resize(exec, label, std::ssize(values));
    Kokkos::deep_copy(exec, view, tercet::detail::HostSpan<const T>(values.data(), values.size()));
    exec.fence(label);
    return view;
  }

private:
  View<T*> memory_;
};

} // namespace tercet::md_sched::detail
