// SPDX-License-Identifier: BSD-3-Clause

// GROMACS' GRO: a title, the atom count, a line per atom and the box, in nm.

#include "io/common/text_reader.hpp"
#include <tercet/io/structure.hpp>

#include <algorithm>

namespace tercet::io {
namespace {

constexpr double angstrom_per_nm = 10;
constexpr auto npos = std::string_view::npos;

std::int64_t read_count(TextReader& reader) {
  // The title may be blank, or itself a number.
  auto count = to_integer(reader.next_filled_line().value_or(""));
  TextReader ahead = reader;
  const auto second = to_integer(ahead.next_filled_line().value_or(""));
  if (second || !count) {
    reader = ahead;
    count = second;
  }
  if (!count || *count < 1) {
    reader.expected("the number of atoms, 1 or more");
  }
  return *count;
}

/// Fields may touch in the true format, which has n decimals in n + 5 columns from column 21. Its
/// width is the distance between decimal points. Any other layout is read as words.
Point read_atom(const TextReader& reader, std::string_view line) {
  constexpr std::size_t before_dot = 4;
  constexpr std::size_t usual_dot = 20 + before_dot;
  constexpr std::size_t max_shift = 3; // from atom and residue numbers that outgrew their fields
  const auto dot = line.find('.');
  if (dot < usual_dot || dot > usual_dot + max_shift) {
    return reader.point_in_words();
  }
  const auto start = dot - before_dot;
  const auto width = std::min(line.find('.', dot + 1), line.size()) - dot;
  bool in_columns = width > before_dot + 1 && line.size() >= start + 3 * width;
  for (std::size_t k = 0; k < 3 && in_columns; ++k) {
    const auto field = line.substr(start + k * width, width);
    in_columns = field[before_dot] == '.' && field.back() != ' ' && to_real(field);
  }
  return in_columns ? reader.point_in_columns(start, width) : reader.point_in_words();
}

void read_box(const TextReader& reader, std::string_view line, Structure& structure) {
  auto fields = split(line);
  if (std::ranges::any_of(fields, [](auto word) { return std::ranges::count(word, '.') > 1; })) {
    const auto dot = line.find('.');
    const auto width = line.find('.', dot + 1) - dot;
    fields.clear();
    for (std::size_t i = 0; i <= line.find_last_not_of(" \t"); i += width) {
      fields.push_back(line.substr(i, width));
    }
  }
  if (fields.size() != 3 && fields.size() != 9) {
    reader.expected("a box of 3 or 9 numbers after ", structure.positions.size(), " atoms");
  }
  reader.require_whole_last(fields);
  // The order is ax by cz ay az bx bz cx cy.
  constexpr int vector_of[] = {0, 1, 2, 0, 0, 1, 1, 2, 2};
  constexpr int component_of[] = {0, 1, 2, 1, 2, 0, 2, 0, 1};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const double value = angstrom_per_nm * reader.real(fields[i], "each entry of the box");
    structure.cell[vector_of[i]][component_of[i]] = value;
    structure.periodic[vector_of[i]] = structure.periodic[vector_of[i]] || value != 0;
  }
}

} // namespace

Structure parse_gro(const std::string& name, std::string_view text) {
  TextReader reader(name, text);
  const std::int64_t count = read_count(reader);
  Structure structure;
  for (std::int64_t atom = 1; atom <= count; ++atom) {
    const auto line = reader.next_filled_line();
    // A line that starts with a real number is the box, come too early.
    const std::string_view first_word = line ? split(*line).front() : "";
    if (!line || (first_word.find('.') != npos && to_real(first_word))) {
      reader.expected("atom ", atom, " of ", count);
    }
    const auto [x, y, z] = read_atom(reader, *line);
    structure.positions.push_back({angstrom_per_nm * x, angstrom_per_nm * y, angstrom_per_nm * z});
  }
  read_box(reader, reader.next_filled_line().value_or(""), structure);
  return structure;
}

} // namespace tercet::io
