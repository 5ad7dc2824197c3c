#pragma once

#include <tercet/lattice/field.hpp>

#include <concepts>

namespace tercet::lattice {

/// The sum of |x|^2 over sites and components, multiplied and summed in double. Waits for `exec`.
template <SpinorStorage Storage>
double norm_squared(const ExecutionSpace& exec, const SpinorField<Storage>& x);

/// The sum of conj(x) * y over sites and components, multiplied and summed in double.
/// Waits for `exec`.
template <SpinorStorage Storage>
Kokkos::complex<double> dot(const ExecutionSpace& exec, const SpinorField<Storage>& x,
                            const SpinorField<Storage>& y);

/// y += a * x, computed in RealOf<Storage>, where a must be finite; x may be y.
template <SpinorStorage Storage>
void axpy(const ExecutionSpace& exec, double a, const SpinorField<Storage>& x,
          const SpinorField<Storage>& y);

namespace detail {

// The two implementations that the calls above choose from. They do not check their arguments.

/// Works site by site through the accessor, so it serves every storage type.
template <SpinorStorage Storage>
struct SiteBlas {
  using Field = SpinorField<Storage>;
  static double norm_squared(const ExecutionSpace& exec, const Field& x);
  static Kokkos::complex<double> dot(const ExecutionSpace& exec, const Field& x, const Field& y);
  static void axpy(const ExecutionSpace& exec, double a, const Field& x, const Field& y);
};

/// Hands a double or float field to Kokkos Kernels as one flat vector.
template <std::floating_point Storage>
struct KokkosKernelsBlas {
  using Field = SpinorField<Storage>;
  static double norm_squared(const ExecutionSpace& exec, const Field& x);
  static Kokkos::complex<double> dot(const ExecutionSpace& exec, const Field& x, const Field& y);
  static void axpy(const ExecutionSpace& exec, double a, const Field& x, const Field& y);
};

} // namespace detail
} // namespace tercet::lattice
