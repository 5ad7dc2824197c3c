// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// From a Molden file to a grid::System with its orbitals. Programs normalise the functions of such
/// a file differently, and the file does not say how, so the calls try each known convention and
/// keep the one under which the orbitals are orthonormal. They allocate and fence `exec`.

#include <tercet/grid/sample.hpp>
#include <tercet/io/molden.hpp>

namespace tercet::io {

/// The names of the conventions, the standard one first.
std::vector<std::string> convention_names();

/// What the caller knows of a file. By default, the file and its orbitals decide.
struct MoldenOptions {
  std::optional<Occupations> occupations{}; ///< Needed only if the file's charge leaves a doubt.
  std::string convention{};                 ///< Empty, or one of convention_names().
  std::optional<grid::Mat3> cell{};         ///< In bohr, in place of the file's [Cell].
  /// How far the orbitals may be from orthonormal: above 0 and at most 0.1. By default it follows
  /// the file's digits.
  std::optional<double> tolerance{};
  /// If false, only single orbitals are wanted. They then need neither occupations nor a norm of 1.
  bool for_density = true;
};

/// How far C^T S C is from the identity, within each spin.
struct Orthonormality {
  double error = 0; ///< The largest deviation of an entry.
  /// The largest deviation over |c_i| |c_j|, kept from 1 to 1000, since rounding in the file grows
  /// with the coefficients of a nearly dependent basis.
  double scaled_error = 0;
  std::size_t first = 0;  ///< One orbital of scaled_error, from 0.
  std::size_t second = 0; ///< The other.
  double overlap = 0;     ///< Their overlap.
  /// Like scaled_error, for orbitals that need not be normalised. Dyson orbitals, for example, only
  /// have <i|j>^2 <= (1 - <i|i>) (1 - <j|j>), and this is how far an overlap passes that bound.
  double excess = 0;
  std::vector<double> norms{}; ///< Of each orbital.
};

/// A file as one convention reads it.
struct Wavefunction {
  Molden file;            ///< In the standard convention, with occupations that count electrons.
  grid::System system;    ///< It has the cell if the orbitals are those of a crystal.
  std::string convention; ///< The one that fits best.
  Orthonormality check;   ///< Under it.
  bool passes = false;    ///< Whether the check is within the tolerance.
  double tolerance = 0;   ///< The options', or else the file's.
  std::optional<grid::Mat3> cell{}; ///< The options' or the file's, also for a molecule's orbitals.
  /// What the file's own occupations counted. Without `for_density`, that may stay in doubt.
  std::optional<Occupations> occupations{};
};

/// Checks what can be checked without a file.
/// @throws Error that names the option which is out of range.
void validate(const MoldenOptions& options);

/// Finds the convention, the kind of shells and the boundaries under which the orbitals are closest
/// to orthonormal. The result may not pass.
/// @throws Error as `validate` does, if the file's members contradict each other, or if the
///   occupations or the convention stay in doubt.
Wavefunction interpret(const ExecutionSpace& exec, Molden file, const MoldenOptions& options = {});

/// Says in a few sentences why a wavefunction did not pass.
std::string describe_failure(const Wavefunction& wavefunction, const MoldenOptions& options);

/// Reads a Molden file, gzipped or not, and interprets it.
/// @throws Error as read_molden and `interpret` do, and if the orbitals do not pass.
Wavefunction read_wavefunction(const ExecutionSpace& exec, const std::string& path,
                               const MoldenOptions& options = {});

/// The occupied orbitals, weighted by their electrons, for grid::sample_density.
/// @throws Error if the file has no occupations, all are zero, or their meaning is in doubt.
std::vector<grid::WeightedOrbital> occupied_orbitals(const Wavefunction& wavefunction);

/// One orbital, for grid::sample_orbital.
/// @param number From 1, in the order of the file.
/// @throws Error if the file has no such orbital, or all its coefficients are zero.
grid::WeightedOrbital numbered_orbital(const Molden& file, int number);

/// The occupied orbitals with alpha minus beta electrons, for the spin density.
/// @throws Error also if the file has fractional occupations but no Beta orbitals.
std::vector<grid::WeightedOrbital> unpaired_orbitals(const Wavefunction& wavefunction);

} // namespace tercet::io
