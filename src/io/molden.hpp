#pragma once

#include "io/structure.hpp"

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

  bool operator==(const Nucleus&) const = default;
};

/// A contracted shell. Its functions are the real solid harmonics m = -l ... l, or the monomials by
/// falling power of x, then by rising power of z.
struct MoldenShell {
  int l = 0;
  bool spherical = false;
  std::vector<double> exponents{}; ///< In 1/bohr^2, with the scale factor applied.
  std::vector<double> weights{};   ///< The contraction coefficients; none is zero.

  [[nodiscard]] int size() const { return spherical ? 2 * l + 1 : (l + 1) * (l + 2) / 2; }
  bool operator==(const MoldenShell&) const = default;
};

/// The basis functions on one atom.
struct MoldenCentre {
  std::size_t atom = 0; ///< Counted from 0.
  std::vector<MoldenShell> shells{};

  bool operator==(const MoldenCentre&) const = default;
};

struct MoldenOrbital {
  std::optional<double> energy{}; ///< In hartree.
  std::optional<double> occupation{};
  bool beta = false;
  std::vector<double> coefficients{}; ///< By centre, then by shell, then in MoldenShell's order.
};

/// A wavefunction. Atoms, centres and orbitals keep the order of the file, and numbers keep its
/// normalisation; see molden_conventions.hpp.
struct Molden {
  std::vector<Nucleus> atoms;
  std::optional<std::array<Point, 3>> cell; ///< The edges in [Cell], in bohr.
  std::vector<MoldenCentre> centres;
  std::vector<MoldenOrbital> orbitals; ///< At least one.
  std::size_t function_count = 0;
  std::size_t highest_function = 0; ///< The largest index that an orbital lists, from 1.
  /// One unit in the last digit that the file gives of a coefficient near 1, such as 1e-3.
  double precision = 0;
  bool names_orca = false; ///< Whether [Title] or [Program] says that ORCA wrote the file.
};

/// Reads Molden text. `name` starts each message.
Molden parse_molden(const std::string& name, std::string_view text);

/// The file as it would be read if flags made all its shells spherical. There is no result if they
/// are already, or if an orbital lists more functions than that basis has.
std::optional<Molden> with_spherical_shells(const Molden& file);

} // namespace tercet::io
