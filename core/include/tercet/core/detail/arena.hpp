// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/launch.hpp>
#include <tercet/core/types.hpp>

#include <cstddef>
#include <utility>

namespace tercet::detail {

/// Cuts unmanaged Views out of one piece of memory, since each allocation stalls a GPU. Take them
/// twice: first from an arena without memory, which only counts the bytes and gives empty Views,
/// and then from one on an allocation of that size.
class Arena {
public:
  /// @param alignment Each View starts at a multiple of so many bytes from the start of `memory`.
  explicit Arena(std::byte* memory = nullptr, Index alignment = 128)
      : memory_(memory), alignment_(alignment) {}

  [[nodiscard]] bool only_counts() const { return memory_ == nullptr; }
  [[nodiscard]] Index used() const { return used_; }

  /// An uninitialised View with one run-time extent.
  template <class DataType>
  View<DataType> take(std::size_t extent) {
    using Result = View<DataType>;
    const auto bytes = static_cast<Index>(Result::required_allocation_size(extent));
    const Index start = std::exchange(used_, used_ + ceil_div(bytes, alignment_) * alignment_);
    if (only_counts()) {
      return {};
    }
    return Result(reinterpret_cast<typename Result::pointer_type>(memory_ + start), extent);
  }

private:
  std::byte* memory_;
  Index alignment_;
  Index used_ = 0;
};

} // namespace tercet::detail
