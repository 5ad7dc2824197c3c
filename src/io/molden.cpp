// The basis and the orbitals of a Molden file.

#include "io/molden.hpp"

#include "io/molden_sections.hpp"

#include <algorithm>
#include <set>

namespace tercet::io {
namespace {

using detail::MoldenSection;
using tercet::detail::require;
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
  if (l > 4 && !spherical[2]) {
    section.reader.expected("Cartesian shells up to g, or the flag [9G] for spherical ones");
  }
  return {MoldenShell{.l = static_cast<int>(l),
                      .spherical = l >= 2 && spherical[std::min<std::size_t>(l - 2, 2)]}};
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

/// Reads [MO] sections. An orbital is some "key= value" lines, then "index coefficient" lines.
class OrbitalReader {
public:
  OrbitalReader(MoldenSection section, const std::vector<std::size_t>& places, Molden& molden)
      : section_(std::move(section)), places_(places), molden_(molden) {}

  void read() {
    for (Words sides = section_.next_words("="); !sides.empty(); sides = section_.next_words("=")) {
      const Words words = split(sides[0]);
      const auto index = words.empty() ? std::nullopt : to_integer(words[0]);
      if (index && sides.size() == 1 && words.size() == 2) {
        read_coefficient(*index, words[1]);
      } else {
        read_property(lower_case(trim(sides[0])), sides.size() > 1 ? trim(sides[1]) : "");
      }
    }
    // Where all other orbitals are complete, a short last one is cut off and not just sparse.
    const bool is_cut = started_ > 1 && others_complete_ && listed_.size() < places_.size() &&
                        !listed_.empty() && *listed_.rbegin() == std::ssize(listed_);
    if (listed_.empty() || is_cut) {
      section_.reader.expected("coefficient ", listed_.size() + 1, " of orbital ",
                               std::max<std::size_t>(molden_.orbitals.size(), 1),
                               " (is the file truncated?)");
    }
  }

private:
  void start_orbital() {
    if (molden_.orbitals.size() == 2 * places_.size()) {
      section_.reader.expected("at most ", 2 * places_.size(), " orbitals, two per basis function");
    }
    others_complete_ &= started_++ == 0 || listed_.size() == places_.size();
    molden_.orbitals.push_back({.coefficients = std::vector<double>(places_.size())});
    listed_.clear();
    keys_.clear();
  }

  void read_coefficient(std::int64_t index, std::string_view word) {
    if (started_ == 0) {
      start_orbital();
    }
    if (index < 1 || index > std::ssize(places_)) {
      section_.reader.expected("a basis function from 1 to ", places_.size(),
                               ", as [GTO] and the flags such as [5D] define them");
    }
    if (!listed_.insert(index).second) {
      section_.reader.expected("each basis function once in an orbital");
    }
    molden_.highest_function = std::max<std::size_t>(molden_.highest_function, index);
    molden_.orbitals.back().coefficients[places_[index - 1]] = section_.real(word, "a coefficient");
  }

  void read_property(const std::string& key, std::string_view value) {
    if (key.empty() || key[0] < 'a' || key[0] > 'z' || (value.empty() && !key.starts_with("sym"))) {
      section_.reader.expected("Sym=, Ene=, Spin=, Occup=, or an index and a coefficient");
    }
    if (started_ == 0 || !listed_.empty() || keys_.contains(key)) {
      start_orbital();
    }
    keys_.insert(key);
    MoldenOrbital& orbital = molden_.orbitals.back();
    if (key.starts_with("ene")) {
      orbital.energy = to_real(value); // Only reported, so an overflowed field does no harm.
    } else if (key.starts_with("occ")) {
      orbital.occupation = section_.real(value, "the occupation");
      if (std::abs(*orbital.occupation) > 2.5) { // Relaxed natural orbitals may leave [0, 2].
        section_.reader.expected("an occupation of at most about 2");
      }
    } else if (key == "spin") {
      orbital.beta = lower_case(value) == "beta";
      if (!orbital.beta && lower_case(value) != "alpha") {
        section_.reader.expected("the spin Alpha or Beta");
      }
    }
  }

  MoldenSection section_;
  const std::vector<std::size_t>& places_;
  Molden& molden_;
  std::size_t started_ = 0;
  bool others_complete_ = true;
  std::set<std::int64_t> listed_; ///< The indices of the current orbital so far.
  std::set<std::string> keys_;    ///< Its keys so far.
};

} // namespace

Molden parse_molden(const std::string& name, std::string_view text) {
  const detail::MoldenOutline outline = detail::outline_molden(name, text);
  Molden molden;
  detail::AtomNumbers numbers;
  molden.atoms = detail::read_molden_atoms(name, outline, numbers);
  molden.centres = read_centres(outline.only(name, "GTO"), numbers, outline.spherical);
  const std::vector<std::size_t> places = places_of(molden.centres);
  molden.function_count = places.size();
  require(places.size() <= max_functions, name, ": expected at most ", max_functions,
          " basis functions, got ", places.size());
  for (const MoldenSection& section : outline.sections) {
    if (section.name == "mo") {
      OrbitalReader(section, places, molden).read();
    }
  }
  require(!molden.orbitals.empty(), name, ": expected orbitals in an [MO] section, got none");
  return molden;
}

} // namespace tercet::io
