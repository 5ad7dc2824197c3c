// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/launch.hpp>

#include <optional>

namespace tercet::md_sched::detail {

using namespace tercet::detail;

/// Copies one element to the host without allocating, and fences.
template <class ViewType>
auto read_element(const ExecutionSpace& exec, const ViewType& view, Index index) {
  using T = typename ViewType::non_const_value_type;
  using Source = Kokkos::View<const T*, Kokkos::LayoutLeft, MemorySpace, Kokkos::MemoryUnmanaged>;
  T value{};
  Kokkos::deep_copy(exec, HostSpan<T>(&value, 1), Source(view.data() + index * view.stride(0), 1));
  exec.fence("tercet::md_sched::read_element");
  return value;
}

/// The lowest index of an input that a kernel found bad. Later kernels of the same call see it and
/// leave the outputs alone, so the host fences only once, at the end.
class FirstFault {
public:
  FirstFault(const ExecutionSpace& exec, const std::string& label)
      : index_(allocate<Index*>(exec, label, 1)) {
    clear(exec);
  }

  KOKKOS_FUNCTION void report(Index index) const { Kokkos::atomic_min(&index_(0), index); }
  [[nodiscard]] KOKKOS_FUNCTION bool found() const { return index_(0) != none; }

  /// Fences, and makes ready for the next call.
  [[nodiscard]] std::optional<Index> take(const ExecutionSpace& exec) const {
    const Index index = read_element(exec, index_, 0);
    if (index == none) {
      return std::nullopt;
    }
    clear(exec);
    return index;
  }

private:
  static constexpr Index none = std::numeric_limits<Index>::max();

  void clear(const ExecutionSpace& exec) const {
    const Index value = none;
    Kokkos::deep_copy(exec, index_, HostSpan<const Index>(&value, 1));
    exec.fence("tercet::md_sched::clear_fault");
  }

  View<Index*> index_;
};

/// A kernel that does nothing once an earlier one has found a fault.
template <class Kernel>
struct UnlessFault : Kernel {
  FirstFault fault;

  template <class... Scratch>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Scratch&... scratch) const {
    if (!fault.found()) {
      Kernel::operator()(i, scratch...);
    }
  }
};

} // namespace tercet::md_sched::detail
