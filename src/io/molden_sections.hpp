#pragma once

// The parts of the Molden reader.

#include "io/molden.hpp"
#include "io/text_reader.hpp"

#include <map>

namespace tercet::io::detail {

/// The lines from a header such as "[Atoms] AU" to the next one.
struct MoldenSection {
  std::string name;     ///< In lower case, without brackets.
  std::string argument; ///< What follows the brackets, in lower case.
  TextReader reader;    ///< At the header.

  /// The words of the next line that is neither blank nor a flag such as [5D]; none at the end.
  std::vector<std::string_view> next_words(std::string_view separators = " \t");

  /// The number in `word`, in any of Fortran's spellings; `what` names it in the error.
  [[nodiscard]] double real(std::string_view word, std::string_view what) const;
};

/// A file cut into sections, and what its flags say.
struct MoldenOutline {
  std::vector<MoldenSection> sections;
  std::array<bool, 3> spherical{}; ///< For d, for f, and for g and above.

  /// The one section with this name, such as "GTO".
  [[nodiscard]] MoldenSection only(const std::string& file, const std::string& name) const;
};

/// Keeps views of both arguments.
MoldenOutline outline_molden(const std::string& name, std::string_view text);

/// From an atom's number in the file to its index.
using AtomNumbers = std::map<std::int64_t, std::size_t>;

/// Reads [Atoms], and the valence charges of [core], [Pseudo] and [Nval].
std::vector<Nucleus> read_molden_atoms(const std::string& name, const MoldenOutline& outline,
                                       AtomNumbers& numbers);

} // namespace tercet::io::detail
