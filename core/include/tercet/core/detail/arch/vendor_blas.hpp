// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// A complex matrix product by the vendor's BLAS where Kokkos Kernels was built with one, and
// otherwise by Kokkos Kernels' own. Only a file of a module that links Kokkos Kernels may include
// this header.
//
// On a GPU, Kokkos Kernels has one handle for the whole process and sets its stream before each
// call, so two host threads could launch on each other's streams and share a workspace. A
// VendorBlas has a handle of its own.

#include <tercet/core/error.hpp>
#include <tercet/core/types.hpp>

#include <KokkosKernels_config.h>

#if defined(KOKKOS_ENABLE_CUDA) && defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS)
#define TERCET_CUBLAS
#include <cublas_v2.h>
#elif defined(KOKKOS_ENABLE_HIP) && defined(KOKKOSKERNELS_ENABLE_TPL_ROCBLAS)
#define TERCET_ROCBLAS
#include <rocblas/rocblas.h>
#else
#include <KokkosBlas3_gemm.hpp>
#endif

#include <memory>
#include <type_traits>

namespace tercet::detail {

/// Whether a call of KokkosBlas would go through the handle that the whole process shares.
#if defined(TERCET_CUBLAS) || defined(TERCET_ROCBLAS)
inline constexpr bool kokkos_blas_shares_a_handle = true;
#else
inline constexpr bool kokkos_blas_shares_a_handle = false;
#endif

/// Whether the product is a vendor's.
#if defined(KOKKOSKERNELS_ENABLE_TPL_BLAS) && !defined(KOKKOS_ENABLE_CUDA) &&                      \
    !defined(KOKKOS_ENABLE_HIP)
inline constexpr bool has_vendor_blas = true;
#else
inline constexpr bool has_vendor_blas = kokkos_blas_shares_a_handle;
#endif

using ComplexMatrix = View<Kokkos::complex<double>**>;

// In each form, multiply_transposed sets C = A B^T, for contiguous matrices.

#if defined(TERCET_CUBLAS)

class VendorBlas {
public:
  explicit VendorBlas(const ExecutionSpace& exec) {
    // A handle belongs to the device that is current when it is made.
    require(cudaSetDevice(exec.cuda_device()) == cudaSuccess, "cuBLAS: cannot select the GPU");
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    handle_.reset(handle, cublasDestroy);
  }

  void multiply_transposed(const ExecutionSpace& exec, const ComplexMatrix& a,
                           const ComplexMatrix& b, const ComplexMatrix& c) const {
    const auto numbers = [](const ComplexMatrix& m) {
      return reinterpret_cast<cuDoubleComplex*>(m.data());
    };
    const cuDoubleComplex one{1, 0};
    const cuDoubleComplex zero{0, 0};
    const int rows = c.extent_int(0);
    const int columns = c.extent_int(1);
    check(cublasSetStream(handle_.get(), exec.cuda_stream()));
    check(cublasZgemm(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_T, rows, columns, a.extent_int(1), &one,
                      numbers(a), rows, numbers(b), columns, &zero, numbers(c), rows));
  }

private:
  static void check(cublasStatus_t status) {
    require(status == CUBLAS_STATUS_SUCCESS, "cuBLAS: ", cublasGetStatusString(status));
  }

  std::shared_ptr<std::remove_pointer_t<cublasHandle_t>> handle_;
};

#elif defined(TERCET_ROCBLAS)

class VendorBlas {
public:
  explicit VendorBlas(const ExecutionSpace& exec) {
    // A handle belongs to the device that is current when it is made.
    require(hipSetDevice(exec.hip_device()) == hipSuccess, "rocBLAS: cannot select the GPU");
    rocblas_handle handle = nullptr;
    check(rocblas_create_handle(&handle));
    handle_.reset(handle, rocblas_destroy_handle);
    // Atomic sums would not repeat bit for bit.
    check(rocblas_set_atomics_mode(handle, rocblas_atomics_not_allowed));
  }

  void multiply_transposed(const ExecutionSpace& exec, const ComplexMatrix& a,
                           const ComplexMatrix& b, const ComplexMatrix& c) const {
    const auto numbers = [](const ComplexMatrix& m) {
      return reinterpret_cast<rocblas_double_complex*>(m.data());
    };
    const rocblas_double_complex one{1, 0};
    const rocblas_double_complex zero{0, 0};
    const int rows = c.extent_int(0);
    const int columns = c.extent_int(1);
    check(rocblas_set_stream(handle_.get(), exec.hip_stream()));
    check(rocblas_zgemm(handle_.get(), rocblas_operation_none, rocblas_operation_transpose, rows,
                        columns, a.extent_int(1), &one, numbers(a), rows, numbers(b), columns,
                        &zero, numbers(c), rows));
  }

private:
  static void check(rocblas_status status) {
    require(status == rocblas_status_success, "rocBLAS: ", rocblas_status_to_string(status));
  }

  std::shared_ptr<std::remove_pointer_t<rocblas_handle>> handle_;
};

#else

class VendorBlas {
public:
  explicit VendorBlas(const ExecutionSpace& /*exec*/) {}

  void multiply_transposed(const ExecutionSpace& exec, const ComplexMatrix& a,
                           const ComplexMatrix& b, const ComplexMatrix& c) const {
    KokkosBlas::gemm(exec, "N", "T", 1.0, a, b, 0.0, c);
  }
};

#endif

} // namespace tercet::detail

#undef TERCET_CUBLAS
#undef TERCET_ROCBLAS
