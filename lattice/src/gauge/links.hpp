// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Links as matrices in double, for the kernels that run once for each gauge field.

#include <tercet/core/views.hpp>
#include <tercet/lattice/gauge.hpp>

#include "field/torus.hpp"

namespace tercet::lattice::detail {

using Complex = Kokkos::complex<double>;

struct ColourMatrix {
  Complex at[3][3];

  KOKKOS_FUNCTION ColourMatrix adjoint() const {
    ColourMatrix result;
    for (int i = 0; i < 9; ++i) {
      result.at[i / 3][i % 3] = Kokkos::conj(at[i % 3][i / 3]);
    }
    return result;
  }

  /// *this += factor * other
  KOKKOS_FUNCTION void add(double factor, const ColourMatrix& other) {
    for (int i = 0; i < 9; ++i) {
      at[i / 3][i % 3] += factor * other.at[i / 3][i % 3];
    }
  }

  KOKKOS_FUNCTION Complex trace() const { return at[0][0] + at[1][1] + at[2][2]; }

  /// The sum of conj(row a) * row b.
  KOKKOS_FUNCTION Complex row_product(int a, int b) const {
    return Kokkos::conj(at[a][0]) * at[b][0] + Kokkos::conj(at[a][1]) * at[b][1] +
           Kokkos::conj(at[a][2]) * at[b][2];
  }

  /// Element k of the third row of the SU(3) matrix with these first two rows.
  KOKKOS_FUNCTION Complex third_row(int k) const {
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    return Kokkos::conj(at[0][i] * at[1][j] - at[0][j] * at[1][i]);
  }
};

[[gnu::noinline]] inline KOKKOS_FUNCTION ColourMatrix operator*(const ColourMatrix& a,
                                                                const ColourMatrix& b) {
  ColourMatrix c;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      c.at[i][j] = a.at[i][0] * b.at[0][j] + a.at[i][1] * b.at[1][j] + a.at[i][2] * b.at[2][j];
    }
  }
  return c;
}

/// Gram-Schmidt on the first two rows.
KOKKOS_INLINE_FUNCTION void make_special_unitary(ColourMatrix& u) {
  for (int row = 0; row < 2; ++row) {
    const Complex overlap = row == 0 ? Complex(0) : u.row_product(0, 1);
    for (int k = 0; k < 3; ++k) {
      u.at[row][k] -= overlap * u.at[0][k];
    }
    const double norm = Kokkos::sqrt(u.row_product(row, row).real());
    for (Complex& number : u.at[row]) {
      number /= norm;
    }
  }
  for (int k = 0; k < 3; ++k) {
    u.at[2][k] = u.third_row(k);
  }
}

inline GaugeField blank_gauge_field(const ExecutionSpace& exec, const std::string& label,
                                    const Partition& partition) {
  return {partition, allocate<Complex*>(exec, label, 36 * partition.local().volume())};
}

struct Links {
  Torus torus;
  View<Complex*> numbers;

  Links(const Geometry& geometry, const View<Complex*>& links) : torus{geometry}, numbers(links) {}
  /// One type serves the kernels that read links and the few that fill a new field.
  explicit Links(const ConstGaugeField& gauge)
      : Links(gauge.geometry(),
              View<Complex*>(const_cast<Complex*>(gauge.links().data()), gauge.links().size())) {}

  KOKKOS_FUNCTION ColourMatrix& operator()(Index lex, int mu) const {
    return reinterpret_cast<ColourMatrix*>(numbers.data())[4 * lex + mu];
  }

  /// The matrix of one step from `lex`, which moves on to the neighbour.
  [[gnu::noinline]] KOKKOS_FUNCTION ColourMatrix walk(Index& lex, int mu, int sign) const {
    const Index from = lex;
    lex = torus.next(lex, mu, sign);
    return sign > 0 ? (*this)(from, mu) : (*this)(lex, mu).adjoint();
  }

  /// Three steps from `lex`: aside, ahead and back.
  KOKKOS_FUNCTION ColourMatrix staple(Index& lex, int aside, int aside_sign, int ahead,
                                      int ahead_sign) const {
    const ColourMatrix first = walk(lex, aside, aside_sign);
    const ColourMatrix both = first * walk(lex, ahead, ahead_sign);
    return both * walk(lex, aside, -aside_sign);
  }
};

} // namespace tercet::lattice::detail
