// SPDX-License-Identifier: BSD-3-Clause

#include "array.hpp"

#include "bindings.hpp"

#include <tercet/core/detail/arch/streams.hpp>

#include <algorithm>

namespace tercet::python {
namespace {

/// DLPack's number for the memory of the kernels.
constexpr int own_device = TERCET_HAS_CUDA != 0  ? nb::device::cuda::value
                           : TERCET_HAS_HIP != 0 ? nb::device::rocm::value
                                                 : nb::device::cpu::value;

std::string dtype_name(nb::dlpack::dtype dtype) {
  constexpr std::array kinds{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  return (dtype.code < kinds.size() ? kinds[dtype.code] : "float") + std::to_string(dtype.bits);
}

nb::dlpack::dtype dtype_named(const std::string& name) {
  for (const nb::dlpack::dtype dtype :
       {dtype_of<double>, dtype_of<float>, dtype_of<int>, dtype_of<std::complex<double>>,
        dtype_of<std::complex<float>>}) {
    if (name == dtype_name(dtype)) {
      return dtype;
    }
  }
  fail("dtype: Tercet has no results of the type ", name);
}

std::string shape_text(std::span<const Index> shape) {
  std::string text;
  for (const Index extent : shape) {
    text += (text.empty() ? "" : ", ") + (extent == any_extent ? "any" : std::to_string(extent));
  }
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

int own_device_id() {
  return own_device == nb::device::cpu::value ? 0 : Kokkos::device_id();
}

Array allocate_array(const std::string& name, const Shape& shape, nb::dlpack::dtype dtype) {
  Index bytes = dtype.bits / 8;
  for (const Index extent : shape) {
    bytes *= extent;
  }
  const View<std::byte*> memory = call({}, [&](const ExecutionSpace& exec) {
    return allocate<std::byte*>(exec, "tercet::python::" + name, bytes);
  });
  return {name, memory, dtype, shape};
}

void copy_array(const void* from, std::size_t bytes, const void* to) {
  call({}, [&](const ExecutionSpace& exec) {
    detail::copy_bytes(exec, from, bytes, const_cast<void*>(to));
  });
}

Array upload(const Array& host) {
  require(host.is_contiguous(), host.name(), ": expected an array in C order without gaps");
  Array copy = allocate_array(host.name(), host.shape(), host.data().dtype());
  copy_array(host.data().data(), host.data().nbytes(), copy.data().data());
  return copy;
}

void download(const Array& array, const nb::ndarray<nb::c_contig, nb::device::cpu>& host) {
  require(array.is_contiguous() && array.data().nbytes() == host.nbytes(), array.name(),
          ": expected a contiguous array of the size of its copy");
  copy_array(array.data().data(), host.nbytes(), host.data());
}

} // namespace

Array::Array(std::string name, nb::handle object, bool writable) : name_(std::move(name)) {
  nb::ndarray<> mutable_data;
  if (!(writable ? nb::try_cast(object, mutable_data, false)
                 : nb::try_cast(object, data_, false))) {
    throw nb::type_error((name_ + (writable ? ": expected a writable array of numbers"
                                            : ": expected an array of numbers"))
                             .c_str());
  }
  if (writable) {
    data_ = nb::ndarray<nb::ro>(mutable_data);
  }
  if (own_device != nb::device::cpu::value && data_.device_type() != nb::device::cpu::value) {
    prefer_gpu(data_.device_id());
  }
}

Array::Array(std::string name, void* data, const nb::capsule& owner, nb::dlpack::dtype dtype,
             const Shape& shape)
    : name_(std::move(name)) {
  const std::vector<std::size_t> extents(shape.begin(), shape.end());
  data_ = nb::ndarray<nb::ro>(nb::ndarray<>(data, extents.size(), extents.data(), owner, nullptr,
                                            dtype, own_device, own_device_id()));
}

bool Array::is_regular() const {
  const std::span strides(data_.stride_ptr(), data_.ndim());
  return reinterpret_cast<std::uintptr_t>(data_.data()) % data_.itemsize() == 0 &&
         std::ranges::all_of(strides, [](Index stride) { return stride >= 0; });
}

bool Array::is_contiguous() const {
  bool contiguous = is_regular();
  Index faster = 1;
  for (std::size_t d = data_.ndim(); d-- > 0; faster *= static_cast<Index>(data_.shape(d))) {
    contiguous = contiguous && (data_.shape(d) == 1 || data_.stride(d) == faster);
  }
  return contiguous || data_.size() == 0;
}

void Array::require_shape(std::span<const Index> expected) const {
  const std::span given(data_.shape_ptr(), data_.ndim());
  if (!std::ranges::equal(expected, given,
                          [](Index a, Index b) { return a == any_extent || a == b; })) {
    fail(name_, ": expected the shape ", shape_text(expected), ", got ", shape_text(given));
  }
}

void Array::check(nb::dlpack::dtype dtype, std::span<const Index> shape, bool for_writing) const {
  if (data_.dtype() != dtype) {
    throw nb::type_error(
        (name_ + ": expected " + dtype_name(dtype) + ", got " + dtype_name(data_.dtype())).c_str());
  }
  require_shape(shape);
  const bool is_managed =
      TERCET_HAS_CUDA != 0 && data_.device_type() == nb::device::cuda_managed::value;
  require(data_.device_type() == own_device || is_managed, name_,
          ": expected an array that Tercet's ", ExecutionSpace::name(),
          " kernels can reach, got one on another kind of device");
  require(is_managed || data_.device_id() == own_device_id(), name_, ": expected an array on GPU ",
          own_device_id(), ", which Tercet uses, got one on GPU ", data_.device_id());
  require(is_regular(), name_, ": expected an aligned array without negative strides");
  for (std::size_t d = 0; d < data_.ndim() && for_writing && data_.size() > 0; ++d) {
    require(data_.stride(d) > 0 || data_.shape(d) == 1, name_,
            ": expected an output whose elements lie apart, got a broadcast array");
  }
}

void bind_arrays(nb::module_& native) {
  nb::class_<Array>(native, "Array")
      .def(nb::init<std::string, nb::handle, bool>())
      .def_prop_ro("shape", &Array::shape)
      .def_prop_ro("dtype", [](const Array& array) { return dtype_name(array.data().dtype()); })
      .def_prop_ro("is_regular", &Array::is_regular)
      .def_prop_ro("is_contiguous", &Array::is_contiguous)
      .def("require_shape",
           [](const Array& array, const Shape& shape) { array.require_shape(shape); })
      .def("to_numpy", [](const Array& array) { return NumPyArray(array.data()); })
      .def("to_dlpack", [](const Array& array) { return nb::ndarray<nb::array_api>(array.data()); })
      .def("upload", upload)
      .def("download", download);
  native.def("allocate", [](const std::string& name, const Shape& shape, const std::string& dtype) {
    return allocate_array(name, shape, dtype_named(dtype));
  });
}

} // namespace tercet::python
