// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "field/spin_algebra.hpp"
#include "hadrons/plan_data.hpp"

#include <span>

namespace tercet::lattice::detail {

/// The factors of meson fields.
struct ProductInputs {
  std::span<const ConstField> left;
  std::span<const ConstField> right;
  SpinMatrix gamma;
};

/// A product of gamma matrices, for kernels. It has factors[a] at (a, a ^ flip).
struct SparseGamma {
  int flip;
  Pair<double> factors[4] = {};

  explicit SparseGamma(const SpinMatrix& gamma) : flip(pauli_string(gamma).flip) {
    for (int a = 0; a < 4; ++a) {
      factors[a] = {gamma[a][a ^ flip].real(), gamma[a][a ^ flip].imag()};
    }
  }

  /// The component 3 * spin + colour that goes into this one.
  KOKKOS_FORCEINLINE_FUNCTION int source_of(int component) const {
    return 3 * ((component / 3) ^ flip) + component % 3;
  }
};

} // namespace tercet::lattice::detail
