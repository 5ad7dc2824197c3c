// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The reference's own gamma matrices, built from the Pauli matrices.

#include <tercet/lattice/reference.hpp>

#include "field/checks.hpp"

namespace tercet::lattice::reference {

using Matrix = SpinMatrix;

[[gnu::noinline]] inline Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product{};
  for (int i = 0; i < 64; ++i) {
    const int row = i / 16;
    const int column = i / 4 % 4;
    product[row][column] += a[row][i % 4] * b[i % 4][column];
  }
  return product;
}

template <class Element>
Matrix matrix_of(const Element& element) {
  Matrix matrix;
  for (int i = 0; i < 16; ++i) {
    matrix[i / 4][i % 4] = element(i / 4, i % 4);
  }
  return matrix;
}

inline Matrix multiple_of_unit(Complex factor) {
  return matrix_of([&](int a, int b) { return a == b ? factor : Complex(0); });
}

inline Matrix transposed(const Matrix& m) {
  return matrix_of([&](int a, int b) { return m[b][a]; });
}

inline Complex trace(const Matrix& m) {
  return m[0][0] + m[1][1] + m[2][2] + m[3][3];
}

// For mu < 3, [[0, i s], [-i s, 0]] with s plus or minus a Pauli matrix.
inline Matrix gamma(Basis basis, int mu) {
  detail::require_valid(basis);
  const Complex i(0, 1);
  const Complex pauli[3][2][2] = {{{0, 1}, {1, 0}}, {{0, -i}, {i, 0}}, {{1, 0}, {0, -1}}};
  const bool negated = basis == Basis::degrand_rossi ? mu == 1 : basis != Basis::ukqcd;
  return matrix_of([&](int a, int b) -> Complex {
    if (mu < 3) {
      const int block = b / 2 - a / 2;
      return (negated ? -1.0 : 1.0) * block * i * pauli[mu][a % 2][b % 2];
    }
    if (basis == Basis::ukqcd || basis == Basis::dirac_pauli) {
      return a != b ? 0 : a < 2 ? 1 : -1;
    }
    return std::abs(a - b) != 2 ? 0 : negated ? -1 : 1;
  });
}

inline Matrix chroma_gamma(Basis basis, int n) {
  Matrix product = multiple_of_unit(1);
  for (int mu = 0; mu < 4; ++mu) {
    product = (n >> mu & 1) != 0 ? product * gamma(basis, mu) : product;
  }
  return product;
}

} // namespace tercet::lattice::reference
