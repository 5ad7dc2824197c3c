// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Linear algebra on fields. Each call is one pass over memory, and allocates nothing. It computes
/// in double if a field is double, and otherwise in float; sums are always multiplied and added in
/// double. A call that returns a sum fences `exec`, and the others only enqueue.
///
/// The fields of a call must have the same geometry, sites, spins and basis, and may differ in all
/// else. An output may be one of the inputs, but may not overlap one in any other way. A call
/// throws an Error if that does not hold, or if a factor is not finite in its precision.

#include <tercet/lattice/field.hpp>

#include <initializer_list>

namespace tercet::lattice {

/// A field times a factor, which must be finite in the precision of the call.
struct Term {
  Kokkos::complex<double> factor; ///< May be given as a real number.
  const ConstField& field;        ///< Must outlive the Term.
};

/// Two sums from one pass.
struct DotAndNorm {
  Kokkos::complex<double> dot; ///< The sum of conj(x) * y.
  double norm_squared = 0;     ///< The sum of |y|^2.
};

/// y = x, rounded to nearest.
void copy(const ExecutionSpace& exec, const ConstField& x, const Field& y);

/// y += a * x.
void axpy(const ExecutionSpace& exec, double a, const ConstField& x, const Field& y);

/// y = a * x + b * y.
void axpby(const ExecutionSpace& exec, double a, const ConstField& x, double b, const Field& y);

/// y += a * x, for complex a.
void caxpy(const ExecutionSpace& exec, Kokkos::complex<double> a, const ConstField& x,
           const Field& y);

/// The sum of |x|^2 over sites and components.
double norm_squared(const ExecutionSpace& exec, const ConstField& x);

/// The sum of conj(x) * y over sites and components.
Kokkos::complex<double> dot(const ExecutionSpace& exec, const ConstField& x, const ConstField& y);

/// dot(x, y) and norm_squared(y).
DotAndNorm dot_and_norm(const ExecutionSpace& exec, const ConstField& x, const ConstField& y);

/// y = the sum of up to four terms, such as `{{1, r}, {beta, p}, {-beta * omega, v}}`. A term with
/// the factor 0 is not read, and no terms give zero.
void combine(const ExecutionSpace& exec, std::initializer_list<Term> terms, const Field& y);

/// combine, and then norm_squared(y), of the values before they are rounded to y's storage.
double combine_and_norm(const ExecutionSpace& exec, std::initializer_list<Term> terms,
                        const Field& y);

/// combine, and then dot_and_norm(x, y), of the values before they are rounded to y's storage.
DotAndNorm combine_and_dot(const ExecutionSpace& exec, std::initializer_list<Term> terms,
                           const Field& y, const ConstField& x);

/// The update of conjugate gradients: x += a * p, and then p = r + b * p.
void axpy_xpay(const ExecutionSpace& exec, double a, const Field& p, const Field& x,
               const ConstField& r, double b);

/// @name Sums without a fence
/// The same sums, left in the execution space's memory, which on a GPU saves a solver a round trip
/// to the host. Where no dot product is asked for, `dot` becomes 0.
/// @{

/// Writes norm_squared(x).
void norm_squared(const ExecutionSpace& exec, const ConstField& x, const View<DotAndNorm>& sums);

/// Writes dot_and_norm(x, y).
void dot_and_norm(const ExecutionSpace& exec, const ConstField& x, const ConstField& y,
                  const View<DotAndNorm>& sums);

/// Writes combine_and_norm(terms, y).
void combine_and_norm(const ExecutionSpace& exec, std::initializer_list<Term> terms, const Field& y,
                      const View<DotAndNorm>& sums);

/// Writes combine_and_dot(terms, y, x).
void combine_and_dot(const ExecutionSpace& exec, std::initializer_list<Term> terms, const Field& y,
                     const ConstField& x, const View<DotAndNorm>& sums);

/// @}

} // namespace tercet::lattice
