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
};

/// A contracted shell. Its functions are the real solid harmonics m = -l ... l, or the monomials by
/// falling power of x, then by rising power of z; each is normalised to 1.
struct MoldenShell {
  int l = 0;
  bool spherical = false;
  std::vector<double> exponents{}; ///< In 1/bohr^2, with the scale factor applied.
  std::vector<double> weights{};   ///< Of normalised primitives; none is zero.

  [[nodiscard]] int size() const { return spherical ? 2 * l + 1 : (l + 1) * (l + 2) / 2; }
  bool operator==(const MoldenShell&) const = default;
};

/// The basis functions on one atom.
struct MoldenCentre {
  std::size_t atom = 0; ///< Counted from 0.
  std::vector<MoldenShell> shells{};
};

struct MoldenOrbital {
  std::optional<double> energy{}; ///< In hartree.
  std::optional<double> occupation{};
  bool beta = false;
  std::vector<double> coefficients{}; ///< By centre, then by shell, then in MoldenShell's order.
};

/// A wavefunction. Atoms, centres and orbitals keep the order of the file.
struct Molden {
  std::vector<Nucleus> atoms;
  std::vector<MoldenCentre> centres;
  std::vector<MoldenOrbital> orbitals; ///< At least one.
  std::size_t function_count = 0;
  std::size_t highest_function = 0; ///< The largest index that an orbital lists, from 1.
};

/// Reads Molden text. `name` starts each message.
Molden parse_molden(const std::string& name, std::string_view text);

} // namespace tercet::io
