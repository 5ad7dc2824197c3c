// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The flavours and spins of the baryons, and the algebra that their correlators and their
// sequential sources share. hadrons/baryons.hpp has the definitions.

#include <tercet/lattice/hadrons/baryons.hpp>

#include "field/columns.hpp"

namespace tercet::lattice::detail {

/// How three spins are coupled. In `aligned` they all point one way. In the others, one quark
/// points against the two others, and the state is a sum over its position.
enum class Coupling {
  aligned,   // spin 3 / 2, all along z
  symmetric, // spin 3 / 2, of which 1 / 2 along z
  triplet,   // spin 1 / 2, with the first two quarks in spin 1
  singlet    // spin 1 / 2, with the first two quarks in spin 0
};

/// The weight of the term in which the quark at `position` is turned over; 3 stands for none.
KOKKOS_FORCEINLINE_FUNCTION constexpr int spin_weight(Coupling coupling, int position) {
  constexpr int weights[4][4] = {{0, 0, 0, 1}, {1, 1, 1, 0}, {-1, -1, 2, 0}, {1, -1, 0, 0}};
  return weights[static_cast<int>(coupling)][position];
}

/// A BaryonState in terms of its quarks. Like flavours come first, and the state is symmetric in
/// their spins, so every Wick contraction gives the same.
struct QuarkContent {
  std::array<Flavour, 3> flavours;
  Coupling coupling;
  int majority; // the spin of most quarks: 0 for up, 1 for down
  int parity;   // 0 for positive
  double scale; // N over the sum of the squared weights
};

/// @throws Error for a state that does not exist, or that needs a flavour which `quarks` lacks.
QuarkContent content_of(const BaryonState& state, const Flavours& quarks);

/// The propagator of a flavour, which must be there.
const ConstPropagator& propagator_of(const Flavours& quarks, Flavour flavour);

/// The name of a flavour's member of Flavours.
const char* name_of(Flavour flavour);

/// The two spinors of a parity, spin up and spin down, in some basis. They are real.
struct ParitySpinors {
  double at[2][4];
};

ParitySpinors parity_spinors(Basis basis, int parity);

/// A propagator between the spinors of one parity.
struct ParityBlock {
  Sum at[3][3][2][2]; // [sink colour][source colour][sink spin][source spin]

  KOKKOS_FORCEINLINE_FUNCTION void load_from(const Columns& quark, SitePack sites,
                                             const ParitySpinors& spinors) {
    TERCET_NO_UNROLL
    for (int colour = 0; colour < 3; ++colour) {
      Sum sums[3][2][2] = {};
      TERCET_NO_UNROLL
      for (int spin = 0; spin < 4; ++spin) {
        Column column;
        load(quark(spin, colour), sites, column);
        TERCET_UNROLL
        for (int kf = 0; kf < 6; ++kf) {
          const int k = kf / 2;
          const double* row = spinors.at[kf % 2];
          const Sum projected = column[k].times(row[0]) + column[3 + k].times(row[1]) +
                                column[6 + k].times(row[2]) + column[9 + k].times(row[3]);
          for (int i = 0; i < 2; ++i) {
            sums[k][kf % 2][i] = sums[k][kf % 2][i] + projected.times(spinors.at[i][spin]);
          }
        }
      }
      for (int kfi = 0; kfi < 12; ++kfi) {
        at[kfi / 4][colour][kfi / 2 % 2][kfi % 2] = sums[kfi / 4][kfi / 2 % 2][kfi % 2];
      }
    }
  }
};

/// One term of a state at the sink and one at the source.
struct SpinTerm {
  int majority;
  int sink_position; // of the quark that is turned over, or 3
  int source_position;

  KOKKOS_FORCEINLINE_FUNCTION constexpr int sink(int quark) const {
    return quark == sink_position ? 1 - majority : majority;
  }

  KOKKOS_FORCEINLINE_FUNCTION constexpr int source(int quark) const {
    return quark == source_position ? 1 - majority : majority;
  }

  /// The factor of the block at the position `quark`, with the colours k and n, in this term of T:
  /// eps_ijk eps_lmn a^il b^jm, where a and b follow that position cyclically.
  KOKKOS_FORCEINLINE_FUNCTION Sum diquark(int quark, const ParityBlock& a, const ParityBlock& b,
                                          int k, int n) const {
    const int first = (quark + 1) % 3;
    const int second = (quark + 2) % 3;
    const auto product = [&](Sum& sum, int i, int l) TERCET_INLINE_LAMBDA {
      sum.add_product(a.at[i][l][sink(first)][source(first)],
                      b.at[3 - k - i][3 - n - l][sink(second)][source(second)]);
    };
    Sum even{};
    Sum odd{};
    product(even, (k + 1) % 3, (n + 1) % 3);
    product(even, (k + 2) % 3, (n + 2) % 3);
    product(odd, (k + 1) % 3, (n + 2) % 3);
    product(odd, (k + 2) % 3, (n + 1) % 3);
    return even - odd;
  }
};

} // namespace tercet::lattice::detail
