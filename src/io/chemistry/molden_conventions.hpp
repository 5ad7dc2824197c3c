// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Programs normalise the functions of a Molden file differently, and the file does not say how.
// Orthonormality of the orbitals tells their conventions apart.

#include <tercet/io/molden.hpp>

#include <functional>

namespace tercet::io {

/// One reading of a file's numbers.
struct MoldenConvention {
  std::string name;
  /// Whether the contraction coefficients multiply r^l exp(-a r^2) itself, and not its normalised
  /// form.
  bool unnormalised_primitives = false;
  /// Turns an orbital's coefficient of a shell's function, counted in MoldenShell's order, into
  /// that of the function with norm 1.
  std::function<double(const MoldenShell& shell, int function)> factor;
};

/// All that are known, the standard one first.
const std::vector<MoldenConvention>& molden_conventions();

/// The file as it would be read if flags made all its shells spherical. There is no result if they
/// are already, or if an orbital lists more functions than that basis has.
std::optional<Molden> with_spherical_shells(const Molden& file);

/// Those that differ for this file's basis. Where the orbitals cannot tell two apart, the earlier
/// is the more likely.
std::vector<MoldenConvention> distinct_conventions(const Molden& file);

/// Whether the basis alone allows for the convention. Programs write normalised contractions, or
/// at least the coefficient 1 for a single primitive, which shows what the coefficients multiply.
bool suits_basis(const MoldenConvention& convention, const Molden& file);

/// The centres, with contraction coefficients that multiply normalised primitives.
std::vector<MoldenCentre> standard_centres(const Molden& file, const MoldenConvention& convention);

/// The convention's factor for each of an orbital's coefficients.
std::vector<double> coefficient_factors(const Molden& file, const MoldenConvention& convention);

/// Rewrites a file that follows `convention`, so that it follows the standard one.
void make_standard(Molden& file, const MoldenConvention& convention);

} // namespace tercet::io
