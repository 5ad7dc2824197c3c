// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The parts of the Molden reader.

#include "io/common/text_reader.hpp"
#include <tercet/io/molden.hpp>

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

  /// What `read` makes of the section with this name, such as "GTO". Some programs repeat the whole
  /// file for the second spin, so the section may stand several times, with the same content.
  template <class Read>
  [[nodiscard]] auto read_only(const std::string& file, const std::string& name,
                               const Read& read) const {
    std::optional<std::invoke_result_t<Read, MoldenSection>> first;
    for (const MoldenSection& section : sections) {
      if (section.name != lower_case(name)) {
        continue;
      }
      if (!first) {
        first = read(section);
      } else if (read(section) != *first) {
        section.reader.expected("one wavefunction in a file, but this [", name,
                                "] differs from the first; split the file here");
      }
    }
    if (!first) {
      fail(file, ": expected a Molden file with one [", name, "] section, got 0");
    }
    return *first;
  }
};

/// Keeps views of both arguments.
MoldenOutline outline_molden(const std::string& name, std::string_view text);

/// From an atom's number in the file to its index.
using AtomNumbers = std::map<std::int64_t, std::size_t>;

/// Reads [Atoms], and the valence charges of [core], [Pseudo] and [Nval].
std::vector<Nucleus> read_molden_atoms(const std::string& name, const MoldenOutline& outline,
                                       AtomNumbers& numbers);

/// Reads [Cell], if there is one.
std::optional<std::array<Point, 3>> read_molden_cell(const std::string& name,
                                                     const MoldenOutline& outline);

/// Reads all [MO] sections into `molden`. `places` says where each of the file's basis functions
/// goes in an orbital's coefficients.
void read_molden_orbitals(const MoldenOutline& outline, const std::vector<std::size_t>& places,
                          Molden& molden);

} // namespace tercet::io::detail
