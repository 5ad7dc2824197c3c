// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/gamma.hpp>

#include "field/checks.hpp"
#include "field/spin_algebra.hpp"

#include <cmath>
#include <ostream>

namespace tercet::lattice {
namespace {

// The matrices T with psi = T psi_DR, without their factor of 1 / sqrt 2.
constexpr int from_degrand_rossi[4][4][4] = {
    {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}},
    {{0, 1, 0, 1}, {-1, 0, -1, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}},
    {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
    {{0, -1, 0, -1}, {1, 0, 1, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}}};

// Row a of a DeGrand-Rossi gamma matrix has i^power[a] in column a ^ flip.
constexpr struct {
  int flip;
  int power[4];
} degrand_rossi[4] = {{3, {1, 1, 3, 3}}, {3, {2, 0, 0, 2}}, {2, {1, 3, 3, 1}}, {2, {0, 0, 0, 0}}};

SpinMatrix scaled(Kokkos::complex<double> factor, SpinMatrix matrix) {
  for (auto& row : matrix) {
    for (auto& entry : row) {
      entry *= factor;
    }
  }
  return matrix;
}

// T_to matrix T_from^T. It is exact when both bases or neither have the factor 1 / sqrt 2.
SpinMatrix between(Basis to, const SpinMatrix& matrix, Basis from) {
  detail::require_valid(from);
  detail::require_valid(to);
  SpinMatrix left;
  SpinMatrix right;
  for (int a = 0; a < 4; ++a) {
    for (int b = 0; b < 4; ++b) {
      left[a][b] = from_degrand_rossi[static_cast<int>(to)][a][b];
      right[b][a] = from_degrand_rossi[static_cast<int>(from)][a][b];
    }
  }
  const auto weight = [](Basis basis) {
    return basis == Basis::ukqcd || basis == Basis::dirac_pauli ? 0.5 : 1.0;
  };
  return scaled(std::sqrt(weight(from) * weight(to)),
                detail::multiply(left, detail::multiply(matrix, right)));
}

SpinMatrix unit_matrix() {
  SpinMatrix unit{};
  for (int a = 0; a < 4; ++a) {
    unit[a][a] = 1;
  }
  return unit;
}

void require_channel(int n) {
  require(n >= 0 && n < 16, "gamma matrix: expected a number from 0 to 15, got ", n);
}

} // namespace

[[gnu::noinline]] SpinMatrix detail::multiply(const SpinMatrix& a, const SpinMatrix& b) {
  SpinMatrix product{};
  for (int i = 0; i < 64; ++i) {
    product[i / 16][i % 4] += a[i / 16][i / 4 % 4] * b[i / 4 % 4][i % 4];
  }
  return product;
}

SpinMatrix detail::adjoint(const SpinMatrix& matrix) {
  SpinMatrix result;
  for (int i = 0; i < 16; ++i) {
    result[i / 4][i % 4] = Kokkos::conj(matrix[i % 4][i / 4]);
  }
  return result;
}

detail::PauliString detail::pauli_string(const SpinMatrix& matrix) {
  PauliString string;
  while (matrix[0][string.flip] == 0.0) {
    ++string.flip;
  }
  string.phase = matrix[0][string.flip];
  for (const int bit : {1, 2}) {
    string.signs |= matrix[bit][bit ^ string.flip] == string.phase ? 0 : bit;
  }
  return string;
}

SpinMatrix gamma_matrix(Basis basis, int n) {
  require_channel(n);
  const Kokkos::complex<double> power_of_i[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  SpinMatrix product = unit_matrix();
  for (int mu = 0; mu < 4; ++mu) {
    if ((n >> mu & 1) != 0) {
      SpinMatrix factor{};
      for (int a = 0; a < 4; ++a) {
        factor[a][a ^ degrand_rossi[mu].flip] = power_of_i[degrand_rossi[mu].power[a]];
      }
      product = detail::multiply(product, factor);
    }
  }
  return between(basis, product, basis);
}

SpinMatrix bilinear_matrix(Basis basis, int n) {
  require_channel(n);
  // g5 g1 = -g2 g3 g4 and so on; (i / 2) [ga, gb] = i ga gb.
  constexpr int chroma_number[] = {0, 1, 2, 4, 8, 15, 14, 13, 11, 7, 3, 5, 9, 6, 10, 12};
  const Kokkos::complex<double> factor(n >= 10 ? 0 : n == 6 || n == 8 ? -1 : 1, n >= 10 ? 1 : 0);
  return scaled(factor, gamma_matrix(basis, chroma_number[n]));
}

SpinMatrix rotation_matrix(Basis from, Basis to) {
  return between(to, unit_matrix(), from);
}

std::ostream& operator<<(std::ostream& stream, Basis basis) {
  detail::require_valid(basis);
  constexpr const char* names[] = {"degrand_rossi", "ukqcd", "chiral", "dirac_pauli"};
  return stream << names[static_cast<int>(basis)];
}

} // namespace tercet::lattice
