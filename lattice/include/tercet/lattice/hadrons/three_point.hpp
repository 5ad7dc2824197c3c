// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// The three-point functions of the pion and the proton, from a propagator to the host.

#include <tercet/lattice/hadrons/quarks.hpp>
#include <tercet/lattice/hadrons/sequential.hpp>

#include <complex>
#include <span>

namespace tercet::lattice {

/// A hadron whose quarks all have one propagator.
enum class Hadron {
  pion,  ///< The meson with G(15) at both ends.
  proton ///< That of `baryons`, with its spin up along z.
};

/// How a sink is smeared.
struct SinkSmearing {
  ConstGaugeField links; ///< Usually those that smeared the source.
  double width = 0;      ///< As in Smearing.
  int steps = 0;         ///< Likewise.
};

/// The hadron and its sink, which is at rest.
struct ThreePointOptions {
  Hadron hadron = Hadron::pion;           ///< Which one.
  int sink_t = 0;                         ///< The sink's time slice.
  std::optional<SinkSmearing> smearing{}; ///< By default the sink is a point.
};

/// The connected correlators of a hadron, at the momenta and slices of a plan.
struct ThreePointFunctions {
  /// Indexed [momentum][slice], with the same sink.
  std::vector<std::complex<double>> two_point;
  /// Indexed [momentum][slice][n], for the current G(n) on the proton's u quarks or on the pion's
  /// quark.
  std::vector<std::complex<double>> up;
  /// The same on the proton's d quark; empty for the pion.
  std::vector<std::complex<double>> down;
  /// Twelve for each sequential propagator, up to the first that did not converge. Unless the last
  /// did, the currents are empty.
  std::vector<SolveResult> solves;
};

/// Solves for the sequential propagators and contracts them. It allocates one more propagator in
/// double, and fences `exec`.
/// @param plan Its momenta are those of the current, and its slices are along t.
/// @param solver The one that gave `quark`.
/// @throws Error as the calls of each step do, and if a value overflows or a slice is too small for
///   double.
[[nodiscard]] ThreePointFunctions three_point_functions(const ExecutionSpace& exec,
                                                        const Plan& plan, const Solver& solver,
                                                        const ConstPropagator& quark,
                                                        const ThreePointOptions& options);

/// The ratios of the three-point to the two-point function that tend to a hadron's bare charges,
/// far from its source and its sink. The last two need a spin that points up along z.
struct ChargeRatios {
  double scalar = 0; ///< The real part for G(0) = 1.
  double vector = 0; ///< The real part for G(8) = g4.
  double axial = 0;  ///< The imaginary part for G(11) = g3 g5.
  double tensor = 0; ///< The imaginary part for G(3) = g1 g2.
};

/// @param currents The three-point functions of one slice, at rest.
/// @param two_point That of the sink's slice, at rest.
ChargeRatios charge_ratios(std::span<const std::complex<double>, 16> currents,
                           std::complex<double> two_point);

} // namespace tercet::lattice
