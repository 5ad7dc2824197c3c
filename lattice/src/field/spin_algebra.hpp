// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/gamma.hpp>

namespace tercet::lattice::detail {

SpinMatrix multiply(const SpinMatrix& a, const SpinMatrix& b);

SpinMatrix adjoint(const SpinMatrix& matrix);

/// In all four bases, a product of gamma matrices has one entry in each row a: in column a ^ flip,
/// and equal to `phase`, negated if a & signs has an odd number of bits.
struct PauliString {
  int flip = 0;
  int signs = 0;
  Kokkos::complex<double> phase;
};

PauliString pauli_string(const SpinMatrix& matrix);

} // namespace tercet::lattice::detail
