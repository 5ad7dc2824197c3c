// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/dirac.hpp>
#include <tercet/lattice/hadrons/baryons.hpp>

#include <array>
#include <span>
#include <vector>

/// Slow, serial host code that shares nothing with the kernels, to check them against.
/// Fields are in the order [lex][spin][colour], and propagators in the order
/// [lex][sink spin][sink colour][source spin][source colour].
namespace tercet::lattice::reference {

/// The one number type of the reference.
using Complex = Kokkos::complex<double>;

/// Updates `out[channel * rows + row]` at the chosen sites, as lattice::contract does.
void contract(const Geometry& geometry, std::span<const Complex> x, std::span<const Complex> y,
              std::span<Complex> out, const ContractOptions& options = {}, Sites sites = Sites::all,
              Basis basis = Basis::ukqcd);

/// Chroma's 16 mesons at each site, as [channel][lex].
std::vector<Complex> mesons(std::span<const Complex> antiquark, std::span<const Complex> quark,
                            Basis basis);

/// The mesons of these pairs at each site, as [pair][lex].
std::vector<Complex> meson_pairs(std::span<const Complex> antiquark, std::span<const Complex> quark,
                                 const std::vector<GammaPair>& pairs, Basis basis);

/// A baryon at each site, from the propagators of u, d and s.
std::vector<Complex> baryon(const std::array<std::span<const Complex>, 3>& quarks,
                            const BaryonState& state, Basis basis);

/// The nucleon at each site.
std::vector<Complex> nucleon(std::span<const Complex> quark, Basis basis);

/// Sums values in the order [channel][lex] into [momentum][slice][channel].
std::vector<Complex> project(const Geometry& geometry, const PlanOptions& options,
                             std::span<const Complex> values);

/// M psi, for links in the order of a GaugeField.
std::vector<Complex> dirac(const Geometry& geometry, std::span<const Complex> links,
                           const DiracParameters& parameters, std::span<const Complex> psi);

/// The sum of conj(x) * y.
Complex dot(std::span<const Complex> x, std::span<const Complex> y);

/// One site in fixed point.
struct EncodedSite {
  std::vector<int> values; ///< The integers.
  float norm = 0;          ///< The largest magnitude.
};

/// Encodes the finite reals of one site in half or quarter precision.
EncodedSite encode(std::span<const float> reals, Precision precision,
                   Rounding rounding = Rounding::nearest);

/// One site in half storage, as a field holds it.
struct HalfSite {
  std::array<Half, 24> values{}; ///< The integers.
  float norm = 0;                ///< The largest magnitude.
};

/// `encode` for four spins in half storage.
HalfSite encode_half(std::span<const float, 24> reals);

} // namespace tercet::lattice::reference
