// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Tables that a plan keeps in the execution space, and whose memory its updates use again.

#include <tercet/core/detail/arch/streams.hpp>
#include <tercet/core/views.hpp>

#include <string>
#include <vector>

namespace tercet::grid::detail {

/// Replaces a View that is too short. One that grows gets room to grow a little more.
template <class T>
void reserve(const ExecutionSpace& exec, const char* name, Index size, View<T*>& view) {
  if (static_cast<Index>(view.size()) < size) {
    view = allocate<T*>(exec, std::string("tercet::grid::plan::") + name, size + size / 32 + 16);
  }
}

/// Starts a copy to, from or within the execution space.
template <class T>
void copy_values(const ExecutionSpace& exec, const T* from, std::size_t count, T* to) {
  tercet::detail::copy_bytes(exec, from, count * sizeof(T), to);
}

/// Starts to copy values into the front of a View that has room for them.
template <class T>
void upload(const ExecutionSpace& exec, const std::vector<T>& values, const View<T*>& view) {
  copy_values(exec, values.data(), values.size(), view.data());
}

template <class... T>
Index bytes_of(const View<T*>&... views) {
  return static_cast<Index>((... + (views.size() * sizeof(T))));
}

/// A table on the host and in the execution space.
template <class T>
struct Mirrored {
  std::vector<T> values;
  View<T*> view;

  /// Makes room for `count` values on both sides.
  void resize(const ExecutionSpace& exec, Index count) {
    values.resize(count);
    reserve(exec, "sort", count, view);
  }

  void send(const ExecutionSpace& exec) {
    reserve(exec, "sort", std::ssize(values), view);
    upload(exec, values, view);
  }

  void fetch(const ExecutionSpace& exec) {
    copy_values(exec, view.data(), values.size(), values.data());
    exec.fence("tercet::grid::plan::fetch");
  }
};

} // namespace tercet::grid::detail
