// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// How a spinor or a propagator was made, as far as its file says.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::io {

/// The names of the gamma bases, in the order of lattice::Basis.
std::vector<std::string> basis_names();

/// The parameters of `tercet lattice spectrum`, under the names of its options. One that is not
/// known is empty.
struct FermionMetadata {
  std::optional<std::string> basis{};            ///< Of both spin indices.
  std::optional<double> mass{};                  ///< The bare quark mass.
  std::optional<double> csw{};                   ///< The clover coefficient.
  std::optional<double> csw_t{};                 ///< That of the planes with t.
  std::optional<double> xi0{};                   ///< The bare gauge anisotropy.
  std::optional<double> nu{};                    ///< The bare speed of light.
  std::optional<std::string> normalisation{};    ///< chroma or milc.
  std::optional<std::array<int, 4>> boundary{};  ///< 1, -1 or 0 along x, y, z and t.
  std::optional<std::array<double, 4>> phases{}; ///< Of the links along x, y, z and t, over pi.
  std::optional<std::array<int, 4>> source{};    ///< x, y, z and t.
  std::optional<std::string> source_profile{};   ///< point, gaussian or noise.
  std::optional<double> gaussian_radius{};       ///< Of a gaussian source.
  std::optional<int> noise_seed{};               ///< Of a noise source.
  std::optional<double> smear_width{};           ///< 0 for a source that is not smeared.
  std::optional<int> smear_steps{};              ///< Of that smearing.
  std::optional<double> ape_factor{};            ///< Of the links of that smearing.
  std::optional<int> ape_steps{};                ///< Likewise.
  std::optional<double> stout_rho{};             ///< Of the operator's links, if they are smeared.
  std::optional<int> stout_steps{};              ///< Likewise.
  std::optional<int> stout_directions{};         ///< Likewise: 4, or 3 for the spatial ones.

  /// Equal when all members are.
  friend bool operator==(const FermionMetadata&, const FermionMetadata&) = default;
};

/// Calls visit(name, member) for each member. Files and reports use the same names.
template <class Metadata, class Visit>
void for_each_parameter(Metadata& metadata, const Visit& visit) {
  visit("basis", metadata.basis);
  visit("mass", metadata.mass);
  visit("csw", metadata.csw);
  visit("csw_t", metadata.csw_t);
  visit("xi0", metadata.xi0);
  visit("nu", metadata.nu);
  visit("normalisation", metadata.normalisation);
  visit("boundary", metadata.boundary);
  visit("phases", metadata.phases);
  visit("source", metadata.source);
  visit("source_profile", metadata.source_profile);
  visit("gaussian_radius", metadata.gaussian_radius);
  visit("noise_seed", metadata.noise_seed);
  visit("smear_width", metadata.smear_width);
  visit("smear_steps", metadata.smear_steps);
  visit("ape_factor", metadata.ape_factor);
  visit("ape_steps", metadata.ape_steps);
  visit("stout_rho", metadata.stout_rho);
  visit("stout_steps", metadata.stout_steps);
  visit("stout_directions", metadata.stout_directions);
}

/// Checks the basis, the boundary, and that the source lies within the extents x, y, z and t. Each
/// message starts with `prefix` and the name of the parameter.
void check_metadata(const std::string& prefix, const FermionMetadata& metadata,
                    const std::array<int, 4>& dims);

/// What the comment in the header of a .npy file says. `bytes` start with that header.
FermionMetadata npy_metadata(const std::string& name, std::string_view bytes);

} // namespace tercet::io
