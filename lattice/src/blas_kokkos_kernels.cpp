#include <tercet/lattice/blas.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::lattice::detail {
namespace {

// Every vector width is even, so real and imaginary parts are neighbours.
template <class Real>
View<const Kokkos::complex<Real>*> as_complex(const SpinorField<Real>& field) {
  return View<const Kokkos::complex<Real>*>(
      reinterpret_cast<const Kokkos::complex<Real>*>(field.values().data()),
      field.values().size() / 2);
}

// Kokkos Kernels multiplies and sums in the precision of the result View.
template <class Sum, class Vector>
Sum dot_in(const ExecutionSpace& exec, const Vector& x, const Vector& y) {
  Sum sum = 0;
  KokkosBlas::dot(exec, Kokkos::View<Sum, Kokkos::HostSpace>(&sum), x, y);
  exec.fence("tercet::lattice::dot");
  return sum;
}

} // namespace

template <std::floating_point Storage>
double KokkosKernelsBlas<Storage>::norm_squared(const ExecutionSpace& exec, const Field& x) {
  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::norm_squared");
  return dot_in<double>(exec, x.values(), x.values());
}

template <std::floating_point Storage>
Kokkos::complex<double> KokkosKernelsBlas<Storage>::dot(const ExecutionSpace& exec, const Field& x,
                                                        const Field& y) {
  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::dot");
  return dot_in<Kokkos::complex<double>>(exec, as_complex(x), as_complex(y));
}

template <std::floating_point Storage>
void KokkosKernelsBlas<Storage>::axpy(const ExecutionSpace& exec, double a, const Field& x,
                                      const Field& y) {
  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::axpy");
  KokkosBlas::axpy(exec, static_cast<Storage>(a), x.values(), y.values());
}

template struct KokkosKernelsBlas<double>;
template struct KokkosKernelsBlas<float>;

} // namespace tercet::lattice::detail
