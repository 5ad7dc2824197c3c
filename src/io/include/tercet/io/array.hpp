// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace tercet::io {

/// Extents in NumPy's order: the last index runs fastest.
using Shape = std::vector<std::int64_t>;

/// In an expected Shape, matches every extent.
inline constexpr std::int64_t any_extent = -1;

/// A shape as Python prints it, such as "(3,)" or "(n, 3)".
std::string to_string(const Shape& shape);

/// How elements are stored.
struct Encoding {
  char kind = 'f';            ///< NumPy's letter: b, i, u, f, c, S (bytes) or U (UTF-32).
  std::size_t bytes = 8;      ///< Per element.
  bool big_endian = false;    ///< The byte order.
  bool fortran_order = false; ///< Whether the first index runs fastest.
};

/// An array from a file. However it was stored, its values come out in C order and in the type
/// asked for. Every error names the file and the array.
class Array {
public:
  /// The elements are `bytes` from `offset` on, which must be exactly what the shape needs.
  Array(std::string name, Shape shape, Encoding encoding, std::string bytes, std::size_t offset);

  /// The file, and the array within it, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The extents.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// The number of elements.
  [[nodiscard]] std::int64_t size() const { return size_; }
  /// How the file stored the elements.
  [[nodiscard]] const Encoding& encoding() const { return encoding_; }

  /// Throws unless the shape is `expected`, which may hold any_extent.
  void require_shape(const Shape& expected) const;

  /// All values as T: a fixed-width integer, float, double, std::complex of those two, or
  /// std::string (UTF-8). Reals are rounded to a narrower real. Any other loss is an error: a
  /// fraction, a value out of range, an imaginary part.
  template <class T>
  [[nodiscard]] std::vector<T> values() const;

  /// All values, of an array whose shape must be `expected`.
  template <class T>
  [[nodiscard]] std::vector<T> values(const Shape& expected) const {
    require_shape(expected);
    return values<T>();
  }

  /// The value of an array that must have exactly one.
  template <class T>
  [[nodiscard]] T scalar() const {
    return values<T>(Shape(shape_.size(), 1)).front();
  }

private:
  std::string name_;
  Shape shape_;
  Encoding encoding_;
  std::string bytes_;
  std::size_t offset_;
  std::int64_t size_ = 0;
};

namespace detail {

/// NumPy's letter for a C++ type.
template <class T>
inline constexpr char kind_of = std::is_floating_point_v<T> ? 'f'
                                : std::is_signed_v<T>       ? 'i'
                                : std::is_unsigned_v<T>     ? 'u'
                                                            : 'U';
template <class T>
inline constexpr char kind_of<std::complex<T>> = 'c';

} // namespace detail
} // namespace tercet::io
