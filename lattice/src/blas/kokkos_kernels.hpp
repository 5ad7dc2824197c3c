// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The BLAS calls that Kokkos Kernels serves as fast as the site kernel does.

#include <tercet/lattice/field.hpp>

namespace tercet::lattice::detail {

/// Whether Kokkos Kernels can take two fields as flat vectors: both double or both float, with one
/// vector width and no gaps.
bool are_flat(const ConstField& x, const ConstField& y);

/// Whether the fields are flat, and Kokkos Kernels is safe to call from two host threads.
bool suits_kokkos_kernels(const ConstField& x, const ConstField& y);

/// axpy through Kokkos Kernels for such fields, and dot for those in double.
void flat_axpy(const ExecutionSpace& exec, double a, const ConstField& x, const Field& y);
Kokkos::complex<double> flat_dot(const ExecutionSpace& exec, const ConstField& x,
                                 const ConstField& y);

} // namespace tercet::lattice::detail
