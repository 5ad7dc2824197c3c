// SPDX-License-Identifier: BSD-3-Clause

// The [MO] sections of a Molden file.

#include "io/chemistry/molden_sections.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace tercet::io::detail {
namespace {

/// The most digits that any coefficient has. A program writes all with one format, of either a
/// fixed number of decimals or a fixed number of significant digits.
class Digits {
public:
  void note(std::string_view word, double value) {
    if (value == 0) {
      return;
    }
    const std::string_view mantissa = word.substr(0, word.find_first_of("eEdD+-", 1));
    const std::string_view shown =
        mantissa.substr(std::min(mantissa.find_first_of("123456789"), mantissa.size()));
    const int significant = static_cast<int>(std::ssize(shown) - std::ranges::count(shown, '.'));
    const int leading_place = static_cast<int>(std::floor(std::log10(std::fabs(value))));
    significant_ = std::max(significant_, significant);
    decimals_ = std::max(decimals_, significant - 1 - leading_place);
  }

  /// One unit in the last digit of a coefficient near 1.
  [[nodiscard]] double precision() const {
    return std::pow(10.0, -std::min(significant_ - 1, decimals_));
  }

private:
  int significant_ = 1;
  int decimals_ = 0;
};

/// The index and the coefficient in a line. Fixed columns leave no blank before a wide negative
/// number, as in "3-0.00266".
std::vector<std::string_view> index_and_coefficient(std::string_view line) {
  std::vector<std::string_view> words = split(line);
  if (words.size() == 1) {
    const std::string_view word = words[0];
    const std::size_t sign = word.find_first_not_of("0123456789*");
    if (sign > 0 && sign != std::string_view::npos && word[sign] == '-') {
      words = {word.substr(0, sign), word.substr(sign)};
    }
  }
  return words;
}

/// Reads one section. An orbital is some "key= value" lines, then "index coefficient" lines.
class OrbitalReader {
public:
  OrbitalReader(MoldenSection section, const std::vector<std::size_t>& places, Molden& molden,
                Digits& digits)
      : section_(std::move(section)), places_(places), molden_(molden), digits_(digits) {}

  void read() {
    for (auto sides = section_.next_words("="); !sides.empty(); sides = section_.next_words("=")) {
      const auto words = index_and_coefficient(sides[0]);
      const auto index = words.size() == 2 ? index_in(words[0]) : std::nullopt;
      if (index && sides.size() == 1) {
        read_coefficient(*index, words[1]);
      } else {
        read_property(lower_case(trim(sides[0])), sides.size() > 1 ? trim(sides[1]) : "");
      }
    }
    // Where all other orbitals are complete, a short last one is cut off and not just sparse.
    const bool is_cut = started_ > 1 && others_complete_ && count_ < molden_.highest_function &&
                        count_ == last_index_;
    if (count_ == 0 || is_cut) {
      section_.reader.expected("coefficient ", count_ + 1, " of orbital ",
                               std::max<std::size_t>(molden_.orbitals.size(), 1),
                               " (is the file truncated?)");
    }
  }

private:
  /// Fortran prints stars for an index that is too wide for its field, such as 1000 after 999.
  [[nodiscard]] std::optional<std::int64_t> index_in(std::string_view word) const {
    const bool overflows = word.find_first_not_of('*') == std::string_view::npos &&
                           count_ == last_index_ &&
                           std::to_string(last_index_ + 1).size() > word.size();
    return overflows ? static_cast<std::int64_t>(last_index_ + 1) : to_integer(word);
  }

  /// The number of basis functions if all shells are spherical, whatever the flags say.
  [[nodiscard]] std::size_t spherical_count() const {
    std::size_t count = 0;
    for (const MoldenCentre& centre : molden_.centres) {
      for (const MoldenShell& shell : centre.shells) {
        count += 2 * shell.l + 1;
      }
    }
    return count;
  }

  void start_orbital() {
    if (molden_.orbitals.size() == 2 * places_.size()) {
      section_.reader.expected("at most ", 2 * places_.size(), " orbitals, two per basis function");
    }
    others_complete_ &=
        started_++ == 0 || (count_ == molden_.highest_function &&
                            (count_ == places_.size() || count_ == spherical_count()));
    molden_.orbitals.push_back({.coefficients = std::vector<double>(places_.size())});
    is_listed_.assign(places_.size(), false);
    count_ = last_index_ = 0;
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
    if (is_listed_[index - 1]) {
      section_.reader.expected("each basis function once in an orbital");
    }
    is_listed_[index - 1] = true;
    ++count_;
    last_index_ = std::max<std::size_t>(last_index_, index);
    molden_.highest_function = std::max(molden_.highest_function, last_index_);
    const double value = section_.real(word, "a coefficient");
    molden_.orbitals.back().coefficients[places_[index - 1]] = value;
    digits_.note(word, value);
  }

  void read_property(const std::string& key, std::string_view value) {
    if (key.empty() || key[0] < 'a' || key[0] > 'z' || (value.empty() && !key.starts_with("sym"))) {
      section_.reader.expected("Sym=, Ene=, Spin=, Occup=, or an index and a coefficient");
    }
    if (started_ == 0 || count_ > 0 || keys_.contains(key)) {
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
  Digits& digits_;
  std::size_t started_ = 0;
  bool others_complete_ = true;
  // The rest describes the current orbital so far.
  std::vector<bool> is_listed_;
  std::size_t count_ = 0;
  std::size_t last_index_ = 0;
  std::set<std::string> keys_;
};

bool same_orbital(const MoldenOrbital& a, const MoldenOrbital& b) {
  return a.beta == b.beta && a.occupation == b.occupation && a.coefficients == b.coefficients;
}

/// Adds the orbitals of a file that was appended to another. They may be the other spin, or a mere
/// copy, which is dropped. Anything else is a second wavefunction.
void join_appended(const MoldenSection& section, std::vector<MoldenOrbital>& earlier,
                   std::vector<MoldenOrbital>& appended) {
  if (std::ranges::equal(earlier, appended, same_orbital)) {
    return;
  }
  for (const bool beta : {false, true}) {
    if (std::ranges::count(earlier, beta, &MoldenOrbital::beta) > 0 &&
        std::ranges::count(appended, beta, &MoldenOrbital::beta) > 0) {
      section.reader.expected("one wavefunction in a file, but a second one starts with the "
                              "[Atoms] before this line; split the file there");
    }
  }
  std::ranges::move(appended, std::back_inserter(earlier));
}

} // namespace

void read_molden_orbitals(const MoldenOutline& outline, const std::vector<std::size_t>& places,
                          Molden& molden) {
  Digits digits;
  int files = 0;
  for (const MoldenSection& section : outline.sections) {
    if (section.name == "atoms") {
      ++files;
    } else if (section.name == "mo" && files > 1) {
      std::vector<MoldenOrbital> earlier = std::exchange(molden.orbitals, {});
      OrbitalReader(section, places, molden, digits).read();
      join_appended(section, earlier, molden.orbitals);
      molden.orbitals = std::move(earlier);
    } else if (section.name == "mo") {
      OrbitalReader(section, places, molden, digits).read();
    }
  }
  molden.precision = digits.precision();
}

} // namespace tercet::io::detail
