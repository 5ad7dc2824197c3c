// SPDX-License-Identifier: BSD-3-Clause

#include "blas/kokkos_kernels.hpp"

#include <tercet/core/detail/arch/vendor_blas.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <limits>

namespace tercet::lattice::detail {
namespace {

// Except in tiles, the vector width is even, so real and imaginary parts are neighbours.
template <class Number>
View<Number*> flat(const ConstField& field) {
  return View<Number*>(reinterpret_cast<Number*>(state_of(field).values),
                       field.bytes().size() / sizeof(Number));
}

} // namespace

bool are_flat(const ConstField& x, const ConstField& y) {
  const Index reals = 6 * x.spins() * x.site_count();
  const auto has_no_gaps = [&](const ConstField& field) {
    return static_cast<Index>(field.bytes().size()) == reals * bytes_per_real(field.precision());
  };
  // A vendor's BLAS counts in 32 bits.
  return x.precision() == y.precision() && x.precision() <= Precision::float32 &&
         x.vector_width() == y.vector_width() && x.vector_width() > 1 && has_no_gaps(x) &&
         has_no_gaps(y) && reals < std::numeric_limits<int>::max();
}

bool suits_kokkos_kernels(const ConstField& x, const ConstField& y) {
  return !tercet::detail::kokkos_blas_shares_a_handle && are_flat(x, y);
}

void flat_axpy(const ExecutionSpace& exec, double a, const ConstField& x, const Field& y) {
  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::axpy");
  if (x.precision() == Precision::float64) {
    KokkosBlas::axpy(exec, a, flat<double>(x), flat<double>(y));
  } else {
    KokkosBlas::axpy(exec, static_cast<float>(a), flat<float>(x), flat<float>(y));
  }
}

Kokkos::complex<double> flat_dot(const ExecutionSpace& exec, const ConstField& x,
                                 const ConstField& y) {
  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::dot");
  using Number = const Kokkos::complex<double>;
  Kokkos::complex<double> sum = 0;
  KokkosBlas::dot(exec, Kokkos::View<Kokkos::complex<double>, Kokkos::HostSpace>(&sum),
                  flat<Number>(x), flat<Number>(y));
  exec.fence("tercet::lattice::dot");
  return sum;
}

} // namespace tercet::lattice::detail
