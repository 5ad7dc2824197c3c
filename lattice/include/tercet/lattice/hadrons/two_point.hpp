// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// The two-point functions of all mesons and the nucleon on the host, and their effective masses.

#include <tercet/lattice/correlators.hpp>
#include <tercet/lattice/hadrons/effective_mass.hpp>

#include <complex>
#include <optional>
#include <vector>

namespace tercet::lattice {

inline constexpr int pion_channel = 15;    ///< Among Chroma's 16 mesons.
inline constexpr int nucleon_channel = 16; ///< It follows the mesons.

/// The results of `mesons` and `nucleon` together.
struct TwoPointFunctions {
  std::vector<Momentum> momenta;            ///< Those of the plan.
  int slices = 0;                           ///< Likewise.
  int channels = 0;                         ///< 16, or 17 with the nucleon.
  std::vector<std::complex<double>> values; ///< Indexed [momentum][slice][channel].

  /// Whether there is a nucleon_channel.
  [[nodiscard]] bool has_nucleon() const { return channels > nucleon_channel; }

  /// The real part of a channel at zero momentum, for each slice.
  /// @throws Error if there is no such channel or momentum.
  [[nodiscard]] std::vector<double> at_rest(int channel) const;
};

/// Contracts two propagators, which may be the same one. Allocates, and fences `exec`.
/// @param with_nucleon Adds the nucleon of three times `quark`.
/// @throws Error as `mesons` does, and if a value overflows or a slice is too small for double.
TwoPointFunctions two_point_functions(const ExecutionSpace& exec, const Plan& plan,
                                      const ConstPropagator& antiquark,
                                      const ConstPropagator& quark, bool with_nucleon = true);

/// The slice of the source, and the sign that a hadron takes where it crosses the boundary in t.
struct SourceTime {
  int t = 0;                             ///< The slice.
  int meson_boundary = 1;                ///< The product of the two quarks' signs.
  std::optional<int> nucleon_boundary{}; ///< The quark's sign, if it is known.
};

/// The hadrons at rest by their distance from the source. Masses are in lattice units.
struct EffectiveMasses {
  ByDistance pion_correlator;    ///< Without the boundary's sign.
  ByDistance nucleon_correlator; ///< Likewise; empty without the nucleon, or if its sign is needed
                                 ///< and unknown.
  ByDistance pion;               ///< By cosh_masses.
  ByDistance rho;                ///< Likewise, of the sum of its three polarisations.
  ByDistance nucleon;            ///< By log_masses.
};

/// The effective masses of functions whose slices are along t.
/// @throws Error if they lack zero momentum, or as by_distance does.
EffectiveMasses effective_masses(const TwoPointFunctions& functions, const SourceTime& time = {});

} // namespace tercet::lattice
