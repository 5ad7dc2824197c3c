// SPDX-License-Identifier: BSD-3-Clause

#include "io/chemistry/molden_sections.hpp"

#include "io/structure/cell.hpp"

#include <algorithm>
#include <cmath>

namespace tercet::io::detail {
namespace {

constexpr double angstrom_per_bohr = 0.529177210903; // CODATA 2018
constexpr int last_element = 118;

/// The atomic number of the letters that start a label such as "Cl2"; 0 if they name no element.
int element_named(std::string_view label) {
  static const std::vector<std::string_view> symbols = split(
      "h he li be b c n o f ne na mg al si p s cl ar k ca sc ti v cr mn fe co ni cu zn ga ge as se "
      "br kr rb sr y zr nb mo tc ru rh pd ag cd in sn sb te i xe cs ba la ce pr nd pm sm eu gd tb "
      "dy ho er tm yb lu hf ta w re os ir pt au hg tl pb bi po at rn fr ra ac th pa u np pu am cm "
      "bk cf es fm md no lr rf db sg bh hs mt ds rg cn nh fl mc lv ts og");
  const std::string text = lower_case(label);
  const auto found = std::ranges::find(
      symbols, text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz")));
  return found == symbols.end() ? 0 : static_cast<int>(found - symbols.begin()) + 1;
}

/// Some programs list the valence charge in place of the atomic number. The label decides if the
/// difference is the core of a pseudopotential, so a carbon called CA does not become calcium.
int element_of(std::string_view label, int charge) {
  constexpr std::array cores{2, 4, 10, 12, 18, 28, 30, 36, 46, 48, 54, 60, 62, 68, 78, 92};
  const int named = element_named(label);
  return charge > 0 && std::ranges::count(cores, named - charge) > 0 ? named : charge;
}

double bohr_per_unit(const MoldenSection& section) {
  const auto words = split(section.argument, " \t()");
  const std::string_view unit = words.empty() ? "" : words[0];
  if (unit.starts_with("ang")) {
    return 1 / angstrom_per_bohr;
  }
  if (unit != "au" && unit != "a.u." && !unit.starts_with("bohr")) {
    section.reader.expected("the unit of length, AU or Angs, after the name of the section");
  }
  return 1;
}

/// Lines are "atom : core electrons" in [core], "label atom charge" in [Pseudo], and "element
/// charge" in [Nval]. These are extensions that no density depends on, so other lines pass.
void read_valence(MoldenSection section, const AtomNumbers& numbers, std::vector<Nucleus>& atoms) {
  for (auto words = section.next_words(" \t:"); !words.empty();
       words = section.next_words(" \t:")) {
    const auto value = to_real(words.back());
    if (!value || words.size() < 2) {
      continue;
    }
    const auto number = to_integer(words[words.size() - 2]);
    if (number && numbers.contains(*number)) {
      Nucleus& atom = atoms[numbers.at(*number)];
      atom.charge = section.name == "core" ? atom.element - *value : *value;
    } else if (const int element = element_named(words[0]); element > 0 && !number) {
      for (Nucleus& atom : atoms) {
        if (atom.element == element) {
          atom.charge = section.name == "core" ? element - *value : *value;
        }
      }
    }
  }
}

std::vector<Nucleus> read_nuclei(MoldenSection section, AtomNumbers& numbers) {
  numbers.clear();
  const double scale = bohr_per_unit(section);
  std::vector<Nucleus> atoms;
  for (auto words = section.next_words(); !words.empty(); words = section.next_words()) {
    const auto number = words.size() >= 6 ? to_integer(words[1]) : std::nullopt;
    if (!number || !numbers.emplace(*number, atoms.size()).second) {
      section.reader.expected("a label, a new atom number, the atomic number, x, y and z");
    }
    Nucleus& atom = atoms.emplace_back();
    atom.charge = section.real(words[2], "the atomic number");
    if (atom.charge < 0 || atom.charge > last_element) {
      section.reader.expected("an atomic number from 0 to ", last_element);
    }
    atom.element = element_of(words[0], static_cast<int>(std::lround(atom.charge)));
    for (int d = 0; d < 3; ++d) {
      atom.position[d] = scale * section.real(words[3 + d], "a coordinate");
      if (std::fabs(atom.position[d]) > 1e6) {
        section.reader.expected("coordinates within 1e6 bohr");
      }
    }
  }
  if (atoms.empty()) {
    section.reader.expected("an atom");
  }
  return atoms;
}

/// Three edges, as CP2K writes them, or three lengths and three angles in degrees.
std::array<Point, 3> read_edges(MoldenSection section) {
  const double scale = bohr_per_unit(section);
  std::vector<std::string_view> all;
  for (auto words = section.next_words(); !words.empty(); words = section.next_words()) {
    all.insert(all.end(), words.begin(), words.end());
  }
  if (all.size() != 6 && all.size() != 9) {
    section.reader.expected("three edges in [Cell], or three lengths and three angles");
  }
  const auto row = [&](std::size_t first) {
    return Point{section.real(all[first], "the cell"), section.real(all[first + 1], "the cell"),
                 section.real(all[first + 2], "the cell")};
  };
  std::array<Point, 3> edges =
      all.size() == 6 ? cell_from_parameters(section.reader, row(0), {all[3], all[4], all[5]})
                      : std::array{row(0), row(3), row(6)};
  for (Point& edge : edges) {
    for (double& component : edge) {
      component *= scale;
      if (!std::isfinite(component) || std::fabs(component) > 1e6) {
        section.reader.expected("a possible cell in [Cell], with edges within 1e6 bohr");
      }
    }
  }
  return edges;
}

} // namespace

std::vector<Nucleus> read_molden_atoms(const std::string& name, const MoldenOutline& outline,
                                       AtomNumbers& numbers) {
  std::vector<Nucleus> atoms = outline.read_only(
      name, "Atoms", [&](const MoldenSection& section) { return read_nuclei(section, numbers); });
  for (const MoldenSection& other : outline.sections) {
    if (other.name == "core" || other.name == "pseudo" || other.name == "nval") {
      read_valence(other, numbers, atoms);
    }
  }
  return atoms;
}

std::optional<std::array<Point, 3>> read_molden_cell(const std::string& name,
                                                     const MoldenOutline& outline) {
  if (std::ranges::count(outline.sections, "cell", &MoldenSection::name) == 0) {
    return std::nullopt;
  }
  return outline.read_only(name, "Cell", read_edges);
}

} // namespace tercet::io::detail
