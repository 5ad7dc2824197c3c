#include <tercet/lattice/accessor.hpp>
#include <tercet/lattice/blas.hpp>

#include "detail/checks.hpp"
#include "detail/site_range.hpp"

#include <cmath>

namespace tercet::lattice {
namespace detail {

template <class Storage>
struct NormKernel {
  StorageOrder order;
  SpinorAccessor<const Storage, double> x;

  KOKKOS_FUNCTION void operator()(Index i, double& sum) const {
    const Spinor<double> a = x.load(order(i));
    double site_sum = 0;
    for (const double real : a.reals) {
      site_sum += real * real;
    }
    sum += site_sum;
  }
};

template <class Storage>
struct DotKernel {
  StorageOrder order;
  SpinorAccessor<const Storage, double> x;
  SpinorAccessor<const Storage, double> y;

  KOKKOS_FUNCTION void operator()(Index i, Kokkos::complex<double>& sum) const {
    const Site site = order(i);
    const Spinor<double> a = x.load(site);
    const Spinor<double> b = y.load(site);
    Kokkos::complex<double> site_sum = 0;
    for (int spin = 0; spin < Spinor<double>::spins; ++spin) {
      for (int colour = 0; colour < Spinor<double>::colours; ++colour) {
        site_sum += Kokkos::conj(a(spin, colour)) * b(spin, colour);
      }
    }
    sum += site_sum;
  }
};

template <class Storage>
struct AxpyKernel {
  using Real = RealOf<Storage>;

  StorageOrder order;
  Real a;
  SpinorAccessor<const Storage> x;
  SpinorAccessor<Storage> y;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Site site = order(i);
    const Spinor<Real> term = x.load(site);
    Spinor<Real> sum = y.load(site);
    for (int k = 0; k < Spinor<Real>::size; ++k) {
      sum.reals[k] += a * term.reals[k];
    }
    y.store(site, sum);
  }
};

template <SpinorStorage Storage>
double SiteBlas<Storage>::norm_squared(const ExecutionSpace& exec, const Field& x) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "tercet::lattice::norm_squared", RangePolicy<>(exec, 0, x.site_count()),
      NormKernel<Storage>{StorageOrder(x), SpinorAccessor<const Storage, double>(x)}, sum);
  return sum;
}

template <SpinorStorage Storage>
Kokkos::complex<double> SiteBlas<Storage>::dot(const ExecutionSpace& exec, const Field& x,
                                               const Field& y) {
  using Reader = SpinorAccessor<const Storage, double>;
  Kokkos::complex<double> sum = 0;
  Kokkos::parallel_reduce("tercet::lattice::dot", RangePolicy<>(exec, 0, x.site_count()),
                          DotKernel<Storage>{StorageOrder(x), Reader(x), Reader(y)}, sum);
  return sum;
}

template <SpinorStorage Storage>
void SiteBlas<Storage>::axpy(const ExecutionSpace& exec, double a, const Field& x, const Field& y) {
  Kokkos::parallel_for("tercet::lattice::axpy", RangePolicy<>(exec, 0, x.site_count()),
                       AxpyKernel<Storage>{StorageOrder(x), static_cast<RealOf<Storage>>(a),
                                           SpinorAccessor<const Storage>(x),
                                           SpinorAccessor<Storage>(y)});
}

/// Kokkos Kernels, except in fixed point and where the site kernel is faster. That one loads 16
/// bytes at a time and has a short chain of additions. `tercet bench lattice` times both.
template <class Storage>
struct Fastest {
  using Norm = SiteBlas<Storage>;
  using Dot = SiteBlas<Storage>;
  using Axpy = SiteBlas<Storage>;
};

template <>
struct Fastest<double> {
  using Norm = std::conditional_t<on_gpu, SiteBlas<double>, KokkosKernelsBlas<double>>;
  using Dot = KokkosKernelsBlas<double>;
  using Axpy = KokkosKernelsBlas<double>;
};

template <>
struct Fastest<float> {
  using Norm = SiteBlas<float>;
  using Dot = KokkosKernelsBlas<float>;
  using Axpy = std::conditional_t<on_gpu, SiteBlas<float>, KokkosKernelsBlas<float>>;
};

} // namespace detail

template <SpinorStorage Storage>
double norm_squared(const ExecutionSpace& exec, const SpinorField<Storage>& x) {
  return detail::Fastest<Storage>::Norm::norm_squared(exec, x);
}

template <SpinorStorage Storage>
Kokkos::complex<double> dot(const ExecutionSpace& exec, const SpinorField<Storage>& x,
                            const SpinorField<Storage>& y) {
  detail::require_same_sites("x", x, "y", y);
  return detail::Fastest<Storage>::Dot::dot(exec, x, y);
}

template <SpinorStorage Storage>
void axpy(const ExecutionSpace& exec, double a, const SpinorField<Storage>& x,
          const SpinorField<Storage>& y) {
  detail::require_same_sites("x", x, "y", y);
  detail::require(std::abs(a) <= std::numeric_limits<RealOf<Storage>>::max(),
                  "a: expected a number that is finite in the fields' precision, got ", a);
  detail::Fastest<Storage>::Axpy::axpy(exec, a, x, y);
}

#define TERCET_INSTANTIATE(S)                                                                      \
  template struct detail::SiteBlas<S>;                                                             \
  template double norm_squared(const ExecutionSpace&, const SpinorField<S>&);                      \
  template Kokkos::complex<double> dot(const ExecutionSpace&, const SpinorField<S>&,               \
                                       const SpinorField<S>&);                                     \
  template void axpy(const ExecutionSpace&, double, const SpinorField<S>&, const SpinorField<S>&);

TERCET_INSTANTIATE(double)
TERCET_INSTANTIATE(float)
TERCET_INSTANTIATE(Half)

} // namespace tercet::lattice
