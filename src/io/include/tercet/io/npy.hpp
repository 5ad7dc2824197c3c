// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/io/array.hpp>
#include <tercet/io/file.hpp>

#include <string_view>

namespace tercet::io {

/// Reads the bytes of a NumPy .npy file, of format version 1, 2 or 3. `name` starts each message.
Array parse_npy(const std::string& name, std::string bytes);

/// Reads a .npy file, gzipped or not.
Array read_npy(const std::string& path);

namespace detail {

/// Everything that precedes `count` little-endian elements in C order.
std::string npy_header(char kind, std::size_t bytes, const Shape& shape, std::size_t count);

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  static_assert(kind_of<T> != 'U', "expected integers, reals or std::complex");
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

} // namespace detail

/// The bytes of a .npy file that holds `values`, which are in C order.
template <class T>
std::string format_npy(const Shape& shape, const std::vector<T>& values) {
  return detail::npy_header(detail::kind_of<T>, sizeof(T), shape, values.size())
      .append(detail::bytes_of(values));
}

/// Writes `values`, which are in C order, as a .npy file; see write_file.
template <class T>
void write_npy(const std::string& path, const Shape& shape, const std::vector<T>& values) {
  write_file(path, {detail::npy_header(detail::kind_of<T>, sizeof(T), shape, values.size()),
                    detail::bytes_of(values)});
}

} // namespace tercet::io
