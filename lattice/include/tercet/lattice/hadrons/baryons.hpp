// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// The octet and decuplet baryons, in lalibe's conventions.
///
/// A baryon of positive parity is made of the quarks' two spins with g4 = 1, and its partner of
/// negative parity of those with g4 = -1. For three propagators a, b and c, and triples f and i of
/// these spins at the sink and the source, let T(f; i) = eps_ijk eps_lmn a^il[f0, i0] b^jm[f1, i1]
/// c^kn[f2, i2]. The correlator is N times the expectation value of T in the baryon's spin state,
/// which has the norm 1. N is 3 / 2 for the nucleons, 1 for the Lambda, 6 for the Deltas and the
/// Omega, and 2 for all others.

#include <tercet/lattice/correlators.hpp>

#include <optional>

namespace tercet::lattice {

/// The octet, with spin 1 / 2, and from `delta_plus_plus` on the decuplet, with spin 3 / 2.
enum class Baryon {
  proton,           ///< uud
  neutron,          ///< ddu
  lambda,           ///< uds, with u and d in spin 0
  sigma_plus,       ///< uus
  sigma_zero,       ///< uds, with u and d in spin 1
  sigma_minus,      ///< dds
  xi_zero,          ///< ssu
  xi_minus,         ///< ssd
  delta_plus_plus,  ///< uuu
  delta_plus,       ///< uud
  delta_zero,       ///< ddu
  delta_minus,      ///< ddd
  sigma_star_plus,  ///< uus
  sigma_star_zero,  ///< uds
  sigma_star_minus, ///< dds
  xi_star_zero,     ///< ssu
  xi_star_minus,    ///< ssd
  omega             ///< sss
};

/// Of a baryon that travels forwards in time.
enum class Parity { positive, negative };

/// A baryon with the same spin and parity at its source and its sink.
struct BaryonState {
  Baryon baryon = Baryon::proton;   ///< Its flavours and total spin.
  int twice_spin = 1;               ///< Along z: 1 or -1, and in the decuplet also 3 or -3.
  Parity parity = Parity::positive; ///< Chooses the quarks' spins.
};

/// The flavour of a quark.
enum class Flavour { up, down, strange };

/// The propagators of the flavours, in one basis and any storage. Several may be the same one, and
/// those that no baryon of a call contains may be left out.
struct Flavours {
  std::optional<ConstPropagator> up{};      ///< u
  std::optional<ConstPropagator> down{};    ///< d
  std::optional<ConstPropagator> strange{}; ///< s
};

/// Channel k is the k-th state. It takes one pass over the propagators, and follows the rules of
/// correlators.hpp.
/// @param out Indexed (state, slice, momentum).
/// @throws Error as `project` does, for no states, a spin that a baryon lacks, or a missing
/// flavour.
void baryons(const ExecutionSpace& exec, const Plan& plan, const Flavours& quarks,
             const std::vector<BaryonState>& states, const AnyView<Kokkos::complex<double>***>& out,
             Update update = Update::write);

} // namespace tercet::lattice
