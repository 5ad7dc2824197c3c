#pragma once

// The fields of a call have the same geometry, sites, spins and basis, and may differ in all else.
// Each call is one pass over memory. It computes in double if a field is double, and otherwise in
// float; sums are always multiplied and added in double. An output may be one of the inputs. Calls
// that return a sum wait for `exec`.

#include <tercet/lattice/field.hpp>

#include <initializer_list>

namespace tercet::lattice {

/// A field times a factor, which must be finite in the precision of the call.
struct Term {
  Kokkos::complex<double> factor; ///< May be given as a real number.
  const Field& field;             ///< Must outlive the Term.
};

/// Two sums from one pass.
struct DotAndNorm {
  Kokkos::complex<double> dot; ///< The sum of conj(x) * y.
  double norm_squared = 0;     ///< The sum of |y|^2.
};

/// y = x, rounded to nearest.
void copy(const ExecutionSpace& exec, const Field& x, const Field& y);

/// y += a * x.
void axpy(const ExecutionSpace& exec, double a, const Field& x, const Field& y);

/// y = a * x + b * y.
void axpby(const ExecutionSpace& exec, double a, const Field& x, double b, const Field& y);

/// y += a * x, for complex a.
void caxpy(const ExecutionSpace& exec, Kokkos::complex<double> a, const Field& x, const Field& y);

/// The sum of |x|^2 over sites and components.
double norm_squared(const ExecutionSpace& exec, const Field& x);

/// The sum of conj(x) * y over sites and components.
Kokkos::complex<double> dot(const ExecutionSpace& exec, const Field& x, const Field& y);

/// dot(x, y) and norm_squared(y).
DotAndNorm dot_and_norm(const ExecutionSpace& exec, const Field& x, const Field& y);

/// y = the sum of up to four terms, such as `{{1, r}, {beta, p}, {-beta * omega, v}}`. A term with
/// the factor 0 is not read, and no terms give zero.
void combine(const ExecutionSpace& exec, std::initializer_list<Term> terms, const Field& y);

/// combine, and then norm_squared(y), of the values before they are rounded to y's storage.
double combine_and_norm(const ExecutionSpace& exec, std::initializer_list<Term> terms,
                        const Field& y);

/// combine, and then dot_and_norm(x, y), of the values before they are rounded to y's storage.
DotAndNorm combine_and_dot(const ExecutionSpace& exec, std::initializer_list<Term> terms,
                           const Field& y, const Field& x);

/// The update of conjugate gradients: x += a * p, and then p = r + b * p.
void axpy_xpay(const ExecutionSpace& exec, double a, const Field& p, const Field& x, const Field& r,
               double b);

// The same sums, left in the execution space's memory without waiting, which on a GPU saves a
// solver a round trip to the host. Where no dot product is asked for, `dot` becomes 0.

/// Writes norm_squared(x).
void norm_squared(const ExecutionSpace& exec, const Field& x, const View<DotAndNorm>& sums);

/// Writes dot_and_norm(x, y).
void dot_and_norm(const ExecutionSpace& exec, const Field& x, const Field& y,
                  const View<DotAndNorm>& sums);

/// Writes combine_and_norm(terms, y).
void combine_and_norm(const ExecutionSpace& exec, std::initializer_list<Term> terms, const Field& y,
                      const View<DotAndNorm>& sums);

/// Writes combine_and_dot(terms, y, x).
void combine_and_dot(const ExecutionSpace& exec, std::initializer_list<Term> terms, const Field& y,
                     const Field& x, const View<DotAndNorm>& sums);

namespace detail {

/// Whether Kokkos Kernels can take two fields as flat vectors: both double or both float, with one
/// vector width and no gaps.
bool are_flat(const Field& x, const Field& y);

/// Whether the fields are flat, and Kokkos Kernels is safe to call from two host threads.
bool suits_kokkos_kernels(const Field& x, const Field& y);

/// axpy through Kokkos Kernels for such fields, and dot for those in double.
void flat_axpy(const ExecutionSpace& exec, double a, const Field& x, const Field& y);
Kokkos::complex<double> flat_dot(const ExecutionSpace& exec, const Field& x, const Field& y);

} // namespace detail
} // namespace tercet::lattice
