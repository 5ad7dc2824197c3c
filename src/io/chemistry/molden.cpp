// SPDX-License-Identifier: BSD-3-Clause

// The basis of a Molden file, and the order of its functions.

#include <tercet/io/molden.hpp>

#include "io/chemistry/molden_conventions.hpp"
#include "io/chemistry/molden_sections.hpp"

#include <tercet/io/file.hpp>

#include <algorithm>

namespace tercet::io {
namespace {

using detail::MoldenSection;
using Words = std::vector<std::string_view>;

constexpr std::size_t max_functions = 16384; // A dense matrix then takes 2 GiB.
constexpr std::int64_t max_primitives = 1000;

/// The empty shells that a line such as "sp 3 1.00" announces.
std::vector<MoldenShell> shells_named(const MoldenSection& section, std::string_view word,
                                      const std::array<bool, 3>& spherical) {
  const std::string label = lower_case(word);
  if (label == "sp") {
    return {MoldenShell{.l = 0}, MoldenShell{.l = 1}};
  }
  const std::size_t l = label.size() == 1 ? std::string_view("spdfghi").find(label) : label.npos;
  if (l == label.npos) {
    section.reader.expected("an atom's number, or a shell s, p, sp, d, f, g, h or i");
  }
  if (l > 4 && !spherical[0] && !spherical[2]) {
    section.reader.expected("Cartesian shells up to g, or the flag [9G] for spherical ones");
  }
  return {
      MoldenShell{.l = static_cast<int>(l), .spherical = l > 4 || (l >= 2 && spherical[l - 2])}};
}

/// Reads the primitives below the line `header` into the shells that share them.
void read_primitives(MoldenSection& section, const Words& header,
                     std::vector<MoldenShell>& shells) {
  const std::int64_t count = header.size() > 1 ? to_integer(header[1]).value_or(0) : 0;
  if (count < 1 || count > max_primitives) {
    section.reader.expected("a shell with 1 to ", max_primitives, " primitives");
  }
  const double scale = header.size() > 2 ? section.real(header[2], "the scale factor") : 1;
  for (std::int64_t i = 0; i < count; ++i) {
    const Words words = section.next_words();
    if (words.size() != shells.size() + 1) {
      section.reader.expected("an exponent and ",
                              shells.size() == 1 ? "a coefficient" : "two coefficients");
    }
    // A scale factor of 0 means none.
    const double exponent =
        section.real(words[0], "an exponent") * (scale == 0 ? 1 : scale * scale);
    for (std::size_t s = 0; s < shells.size(); ++s) {
      const double weight = section.real(words[s + 1], "a contraction coefficient");
      if (weight == 0) {
        continue;
      }
      if (exponent < 1e-10 || exponent > 1e15) {
        section.reader.expected("an exponent from 1e-10 to 1e15");
      }
      shells[s].exponents.push_back(exponent);
      shells[s].weights.push_back(weight);
    }
  }
  if (std::ranges::any_of(shells, [](const MoldenShell& shell) { return shell.weights.empty(); })) {
    section.reader.expected("a shell with a contraction coefficient that is not zero");
  }
}

std::vector<MoldenCentre> read_centres(MoldenSection section, const detail::AtomNumbers& numbers,
                                       const std::array<bool, 3>& spherical) {
  std::vector<MoldenCentre> centres;
  for (Words words = section.next_words(); !words.empty(); words = section.next_words()) {
    const auto number = to_integer(words[0]);
    if (number && numbers.contains(*number) && (words.size() == 1 || to_integer(words[1]))) {
      centres.push_back({.atom = numbers.at(*number)});
    } else if (number || centres.empty()) {
      section.reader.expected("the number of an atom in [Atoms]");
    } else {
      std::vector<MoldenShell> shells = shells_named(section, words[0], spherical);
      read_primitives(section, words, shells);
      centres.back().shells.insert(centres.back().shells.end(), shells.begin(), shells.end());
    }
  }
  std::erase_if(centres, [](const MoldenCentre& centre) { return centre.shells.empty(); });
  if (centres.empty()) {
    section.reader.expected("a shell in [GTO]");
  }
  return centres;
}

/// The place in MoldenShell's order of the function that the file lists as number i, from 0.
std::size_t place_in_shell(const MoldenShell& shell, int i) {
  if (shell.spherical) { // The file has m = 0, +1, -1, +2, -2, ...
    return shell.l + (i % 2 == 1 ? (i + 1) / 2 : -i / 2);
  }
  constexpr std::array monomials{
      "1", "x y z", "xx yy zz xy xz yz", "xxx yyy zzz xyy xxy xxz xzz yzz yyz xyz",
      "xxxx yyyy zzzz xxxy xxxz xyyy yyyz xzzz yzzz xxyy xxzz yyzz xxyz xyyz xyzz"};
  const std::string_view monomial = split(monomials[shell.l])[i];
  const auto z = std::ranges::count(monomial, 'z');
  const auto y_and_z = std::ranges::count(monomial, 'y') + z;
  return y_and_z * (y_and_z + 1) / 2 + z;
}

/// Where each of the file's basis functions goes in an orbital's coefficients.
std::vector<std::size_t> places_of(const std::vector<MoldenCentre>& centres) {
  std::vector<std::size_t> places;
  for (const MoldenCentre& centre : centres) {
    for (const MoldenShell& shell : centre.shells) {
      const std::size_t first = places.size();
      for (int i = 0; i < shell.size(); ++i) {
        places.push_back(first + place_in_shell(shell, i));
      }
    }
  }
  return places;
}

bool names_orca(MoldenSection section) {
  if (section.name != "title" && section.name != "program") {
    return false;
  }
  const auto is_orca = [](std::string_view word) {
    return lower_case(word) == "orca" || lower_case(word) == "orca_2mkl";
  };
  const Words words = section.argument.find("orca") == std::string::npos ? section.next_words()
                                                                         : split(section.argument);
  return std::ranges::any_of(words, is_orca);
}

} // namespace

Molden parse_molden(const std::string& name, std::string_view text) {
  const detail::MoldenOutline outline = detail::outline_molden(name, text);
  Molden molden;
  detail::AtomNumbers numbers;
  molden.atoms = detail::read_molden_atoms(name, outline, numbers);
  molden.cell = detail::read_molden_cell(name, outline);
  molden.names_orca = std::ranges::any_of(outline.sections, names_orca);
  molden.centres = outline.read_only(name, "GTO", [&](const MoldenSection& section) {
    return read_centres(section, numbers, outline.spherical);
  });
  const std::vector<std::size_t> places = places_of(molden.centres);
  molden.function_count = places.size();
  require(places.size() <= max_functions, name, ": expected at most ", max_functions,
          " basis functions, got ", places.size());
  detail::read_molden_orbitals(outline, places, molden);
  require(!molden.orbitals.empty(), name, ": expected orbitals in an [MO] section, got none");
  return molden;
}

Molden read_molden(const std::string& path) {
  return parse_molden(path, read_file(path));
}

std::optional<Molden> with_spherical_shells(const Molden& file) {
  std::vector<MoldenCentre> centres = file.centres;
  for (MoldenCentre& centre : centres) {
    for (MoldenShell& shell : centre.shells) {
      shell.spherical = shell.l >= 2;
    }
  }
  const std::vector<std::size_t> from = places_of(file.centres);
  const std::vector<std::size_t> to = places_of(centres);
  if (to.size() == from.size() || to.size() < file.highest_function) {
    return std::nullopt;
  }
  Molden result = file;
  result.centres = std::move(centres);
  result.function_count = to.size();
  for (MoldenOrbital& orbital : result.orbitals) {
    std::vector<double> moved(to.size());
    for (std::size_t i = 0; i < to.size(); ++i) {
      moved[to[i]] = orbital.coefficients[from[i]];
    }
    orbital.coefficients = std::move(moved);
  }
  return result;
}

} // namespace tercet::io
