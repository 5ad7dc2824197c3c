// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Arrays of any library as Tercet's Views, and Views as arrays, through DLPack.

#include "call.hpp"

#include <tercet/core/views.hpp>

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <complex>
#include <span>

namespace tercet::python {

using Shape = std::vector<Index>;

/// In an expected shape, an extent that may be anything.
inline constexpr Index any_extent = -1;

/// A small table in host memory, which the package's Python code has checked and made contiguous.
template <class T>
using HostArray = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> values_of(const HostArray<T>& array) {
  return {array.data(), array.size()};
}

using NumPyArray = nb::ndarray<nb::numpy>;

template <class T>
constexpr nb::dlpack::dtype dtype_of = nb::dtype<T>();

template <class Real>
constexpr nb::dlpack::dtype dtype_of<Kokkos::complex<Real>> = nb::dtype<std::complex<Real>>();

/// A Python object that keeps a value alive.
template <class T>
nb::capsule owner_of(T* value) {
  return nb::capsule(value, [](void* kept) noexcept { delete static_cast<T*>(kept); });
}

/// Hands host values to NumPy without a copy.
template <class T>
NumPyArray to_numpy(std::vector<T> values, const Shape& shape) {
  auto* kept = new std::vector<T>(std::move(values));
  const std::vector<std::size_t> extents(shape.begin(), shape.end());
  return NumPyArray(kept->data(), extents.size(), extents.data(), owner_of(kept), nullptr,
                    dtype_of<T>);
}

/// An argument or a result, with the name that errors give it. Its checks need no GIL.
class Array {
public:
  /// Borrows the memory of an object with the buffer protocol, or of a DLPack capsule.
  Array(std::string name, nb::handle object, bool writable);

  /// Shares a View whose memory holds numbers of this type in C order.
  template <class T>
  Array(std::string name, const View<T*>& view, nb::dlpack::dtype dtype, const Shape& shape)
      : Array(std::move(name), view.data(), owner_of(new View<T*>(view)), dtype, shape) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Shape shape() const {
    return {data_.shape_ptr(), data_.shape_ptr() + data_.ndim()};
  }
  [[nodiscard]] const nb::ndarray<nb::ro>& data() const { return data_; }

  /// Whether a View can describe it: its numbers are aligned, and no stride is negative.
  [[nodiscard]] bool is_regular() const;

  /// Whether it is also in C order without gaps.
  [[nodiscard]] bool is_contiguous() const;

  template <class T>
  [[nodiscard]] bool holds() const {
    return data_.dtype() == dtype_of<T>;
  }

  /// The array as a View, with the same order of indices.
  /// @throws TypeError or Error for another type, shape or device.
  template <class DataType>
  [[nodiscard]] AnyView<DataType> view(std::initializer_list<Index> shape) const {
    using Result = AnyView<DataType>;
    auto* first = address<typename Result::value_type>(shape);
    typename Result::Indices extents{};
    typename Result::Indices strides{};
    for (int d = 0; d < Result::dimensions; ++d) {
      extents[d] = static_cast<Index>(data_.shape(d));
      strides[d] = extents[d] > 1 ? data_.stride(d) : 1;
    }
    return {first, extents, strides};
  }

  /// A contiguous array as a View of rank 1.
  template <class T>
  [[nodiscard]] View<T*> flat(std::span<const Index> shape) const {
    T* first = address<T>(shape);
    require(is_contiguous(), name_, ": expected an array in C order without gaps");
    return View<T*>(first, data_.size());
  }

  /// Calls work with a float or a double, for the precision of this array's numbers.
  template <class Work>
  void in_own_precision(const Work& work) const {
    if (holds<float>() || holds<Kokkos::complex<float>>()) {
      work(0.0F);
    } else {
      work(0.0);
    }
  }

  void require_shape(std::span<const Index> expected) const;

private:
  Array(std::string name, void* data, const nb::capsule& owner, nb::dlpack::dtype dtype,
        const Shape& shape);

  template <class T>
  T* address(std::span<const Index> shape) const {
    check(dtype_of<std::remove_const_t<T>>, shape, !std::is_const_v<T>);
    return static_cast<T*>(const_cast<void*>(data_.data()));
  }

  void check(nb::dlpack::dtype dtype, std::span<const Index> shape, bool for_writing) const;

  std::string name_;
  nb::ndarray<nb::ro> data_;
};

} // namespace tercet::python
