// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/arch/memory.hpp>
#include <tercet/core/views.hpp>

#include <cstdint>
#include <type_traits>

namespace tercet::c_api {

/// A caller's array, on the host or the device, as a View. Kernels use it in place if they can;
/// otherwise they use a copy. C aligns complex numbers less strictly than Kokkos.
template <class T>
class CallerArray {
public:
  CallerArray(const ExecutionSpace& exec, const char* name, const void* address, Index count)
      : exec_(exec), address_(const_cast<void*>(address)) {
    require(count >= 0, name, ": expected a length of 0 or more, got ", count);
    require(address != nullptr || count == 0, name, ": expected an array, got NULL");
    on_device_ = count > 0 && detail::in_device_memory(address);
    view_ = on_device_ && reinterpret_cast<std::uintptr_t>(address) % alignof(T) == 0
                ? View<T*>(static_cast<T*>(address_), count)
                : allocate<T*>(exec, "tercet::c_api::copy", count);
  }

  /// The values, for reading or changing.
  const View<T*>& load() const {
    with_bytes(
        [&](const auto& own, const auto& callers) { Kokkos::deep_copy(exec_, own, callers); });
    return view_;
  }

  /// Room for values that are all written.
  const View<T*>& room() const { return view_; }

  /// Gives the caller what was written.
  void store() const {
    with_bytes(
        [&](const auto& own, const auto& callers) { Kokkos::deep_copy(exec_, callers, own); });
  }

private:
  template <class Copy>
  void with_bytes(const Copy& copy) const {
    if (view_.data() == address_) {
      return;
    }
    const std::size_t size = view_.size() * sizeof(T);
    const View<char*> own(reinterpret_cast<char*>(view_.data()), size);
    if (on_device_) {
      copy(own, View<char*>(static_cast<char*>(address_), size));
    } else {
      copy(own, detail::HostSpan<char>(static_cast<char*>(address_), size));
    }
    exec_.fence("tercet::c_api::copy");
  }

  ExecutionSpace exec_;
  void* address_;
  bool on_device_ = false;
  View<T*> view_;
};

} // namespace tercet::c_api
