// SPDX-License-Identifier: BSD-3-Clause

#include "hadrons/baryon_states.hpp"

#include <tercet/core/detail/checks.hpp>

namespace tercet::lattice::detail {
namespace {

const std::optional<ConstPropagator>& member_of(const Flavours& quarks, Flavour flavour) {
  return flavour == Flavour::up     ? quarks.up
         : flavour == Flavour::down ? quarks.down
                                    : quarks.strange;
}

} // namespace

QuarkContent content_of(const BaryonState& state, const Flavours& quarks) {
  require_enumerator("baryon", state.baryon, Baryon::omega, "one of the octet or the decuplet");
  require_enumerator("parity", state.parity, Parity::negative, "positive or negative");
  constexpr Flavour u = Flavour::up;
  constexpr Flavour d = Flavour::down;
  constexpr Flavour s = Flavour::strange;
  constexpr struct {
    std::array<Flavour, 3> flavours;
    double norm;
  } table[] = {{{u, u, d}, 1.5}, {{d, d, u}, 1.5}, {{u, d, s}, 1}, {{u, u, s}, 2}, {{u, d, s}, 2},
               {{d, d, s}, 2},   {{s, s, u}, 2},   {{s, s, d}, 2}, {{u, u, u}, 6}, {{u, u, d}, 6},
               {{d, d, u}, 6},   {{d, d, d}, 6},   {{u, u, s}, 2}, {{u, d, s}, 2}, {{d, d, s}, 2},
               {{s, s, u}, 2},   {{s, s, d}, 2},   {{s, s, s}, 6}};
  const auto& entry = table[static_cast<int>(state.baryon)];
  for (const Flavour flavour : entry.flavours) {
    propagator_of(quarks, flavour);
  }

  const bool decuplet = state.baryon >= Baryon::delta_plus_plus;
  const bool aligned = state.twice_spin == 3 || state.twice_spin == -3;
  require(state.twice_spin == 1 || state.twice_spin == -1 || (decuplet && aligned),
          "twice_spin: expected ",
          decuplet ? "3, 1, -1 or -3 in the decuplet" : "1 or -1 in the octet", ", got ",
          state.twice_spin);
  const Coupling coupling = aligned                          ? Coupling::aligned
                            : decuplet                       ? Coupling::symmetric
                            : state.baryon == Baryon::lambda ? Coupling::singlet
                                                             : Coupling::triplet;
  int squares = 0;
  for (int position = 0; position < 4; ++position) {
    squares += spin_weight(coupling, position) * spin_weight(coupling, position);
  }
  return {entry.flavours, coupling, state.twice_spin > 0 ? 0 : 1, static_cast<int>(state.parity),
          entry.norm / squares};
}

const ConstPropagator& propagator_of(const Flavours& quarks, Flavour flavour) {
  const std::optional<ConstPropagator>& quark = member_of(quarks, flavour);
  if (!quark) {
    fail(name_of(flavour), ": expected a propagator, since a baryon has this flavour");
  }
  return *quark;
}

const char* name_of(Flavour flavour) {
  return flavour == Flavour::up ? "up" : flavour == Flavour::down ? "down" : "strange";
}

// In the Dirac-Pauli basis, g4 is diag(1, 1, -1, -1) and the spin -i g1 g2 is diag(1, -1, 1, -1).
ParitySpinors parity_spinors(Basis basis, int parity) {
  const SpinMatrix rotation = rotation_matrix(basis, Basis::dirac_pauli);
  ParitySpinors spinors{};
  for (int i = 0; i < 8; ++i) {
    spinors.at[i / 4][i % 4] = rotation[2 * parity + i / 4][i % 4].real();
  }
  return spinors;
}

} // namespace tercet::lattice::detail
