// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/types.hpp>

#include <array>
#include <iosfwd>

namespace tercet::lattice {

/// The gamma bases. In each, gamma5 = g1 g2 g3 g4.
enum class Basis {
  degrand_rossi, ///< Chroma's; gamma5 = diag(1, 1, -1, -1).
  ukqcd,         ///< QUDA's on the device; g4 = diag(1, 1, -1, -1).
  chiral,        ///< gamma5 = diag(-1, -1, 1, 1).
  dirac_pauli    ///< As UKQCD, with g1, g2, g3 and gamma5 negated.
};

/// A matrix in spin, indexed [row][column].
using SpinMatrix = std::array<std::array<Kokkos::complex<double>, 4>, 4>;

/// Chroma's G(n) = g1^b0 g2^b1 g3^b2 g4^b3 for the bits of n, from 0 to 15. G(15) is gamma5.
SpinMatrix gamma_matrix(Basis basis, int n);

/// Channel n of QUDA's DR contraction: 1, g1..g4, g5, g5 g1..g5 g4, and then (i / 2) [ga, gb] for
/// ab = 12, 13, 14, 23, 24, 34.
SpinMatrix bilinear_matrix(Basis basis, int n);

/// The real orthogonal matrix that takes a spinor from one basis to another.
SpinMatrix rotation_matrix(Basis from, Basis to);

/// Writes the name of the enumerator.
std::ostream& operator<<(std::ostream& stream, Basis basis);

} // namespace tercet::lattice
