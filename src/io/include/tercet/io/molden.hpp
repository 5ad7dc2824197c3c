// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/io/structure.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::io {

/// A nucleus, or a ghost that only carries basis functions.
struct Nucleus {
  int element = 0;   ///< The atomic number; 0 for a ghost.
  double charge = 0; ///< Less the core electrons that a pseudopotential replaces.
  Point position{};  ///< In bohr.

  /// Equal when all members are.
  bool operator==(const Nucleus&) const = default;
};

/// A contracted shell. Its functions are the real solid harmonics m = -l ... l, or the monomials by
/// falling power of x, then by rising power of z.
struct MoldenShell {
  int l = 0;                       ///< The angular momentum.
  bool spherical = false;          ///< Whether it has solid harmonics.
  std::vector<double> exponents{}; ///< In 1/bohr^2, with the scale factor applied.
  std::vector<double> weights{};   ///< The contraction coefficients; none is zero.

  /// The number of its functions.
  [[nodiscard]] int size() const { return spherical ? 2 * l + 1 : (l + 1) * (l + 2) / 2; }
  /// Equal when all members are.
  bool operator==(const MoldenShell&) const = default;
};

/// The basis functions on one atom.
struct MoldenCentre {
  std::size_t atom = 0;              ///< Counted from 0.
  std::vector<MoldenShell> shells{}; ///< In the order of the file.

  /// Equal when all members are.
  bool operator==(const MoldenCentre&) const = default;
};

/// A molecular orbital.
struct MoldenOrbital {
  std::optional<double> energy{};     ///< In hartree.
  std::optional<double> occupation{}; ///< If the file states it.
  bool beta = false;                  ///< Its spin.
  std::vector<double> coefficients{}; ///< By centre, then by shell, then in MoldenShell's order.
};

/// A wavefunction. Atoms, centres and orbitals keep the order of the file, and numbers keep its
/// normalisation.
struct Molden {
  std::vector<Nucleus> atoms;               ///< Ghosts included.
  std::optional<std::array<Point, 3>> cell; ///< The edges in [Cell], in bohr.
  std::vector<MoldenCentre> centres;        ///< The atoms that have basis functions.
  std::vector<MoldenOrbital> orbitals;      ///< At least one.
  std::size_t function_count = 0;           ///< Of all centres.
  std::size_t highest_function = 0;         ///< The largest index that an orbital lists, from 1.
  /// One unit in the last digit that the file gives of a coefficient near 1, such as 1e-3.
  double precision = 0;
  bool names_orca = false; ///< Whether [Title] or [Program] says that ORCA wrote the file.
};

/// Reads Molden text. `name` starts each message.
Molden parse_molden(const std::string& name, std::string_view text);

/// Reads a Molden file, gzipped or not. read_wavefunction also finds how its numbers are meant.
/// @throws Error that names the file and the line.
Molden read_molden(const std::string& path);

/// What an occupation counts.
enum class Occupations : std::uint8_t {
  listed, ///< Electrons.
  paired, ///< Pairs, as Q-Chem and CFOUR write a closed shell.
};

/// The sum of the occupations; nothing if an orbital has none.
std::optional<double> electron_count(const Molden& file);

/// The sum of the atoms' charges.
double nuclear_charge(const Molden& file);

} // namespace tercet::io
