// SPDX-License-Identifier: BSD-3-Clause

// The Protein Data Bank's fixed columns. Serial numbers are never read, so they may be hybrid-36,
// hexadecimal or stars.

#include <tercet/io/structure.hpp>

#include "io/common/text_reader.hpp"
#include "io/structure/cell.hpp"

#include <cmath>

namespace tercet::io {
namespace {

/// Whether three fields of `width` columns have their decimal points in place, the first at `dot`.
bool has_points(std::string_view line, std::size_t dot, std::size_t width) {
  return line.size() > dot + 2 * width && line[dot] == '.' && line[dot + width] == '.' &&
         line[dot + 2 * width] == '.';
}

bool has_tab(std::string_view line) {
  return trim(line).find('\t') != std::string_view::npos;
}

Point read_atom(const TextReader& reader, std::string_view line) {
  if (has_tab(line)) {
    return reader.point_in_words();
  }
  constexpr std::size_t start = 30;
  constexpr std::size_t width = 8;
  // An atom or residue number that outgrew its field pushes the coordinates to the right.
  for (std::size_t shift = 0; shift <= 4; ++shift) {
    if (has_points(line, start + 4 + shift, width)) {
      return reader.point_in_columns(start + shift, width);
    }
  }
  return reader.point_in_columns(start, width);
}

void read_cell(const TextReader& reader, std::string_view line, Structure& structure) {
  auto fields = split(line.substr(6));
  if (!has_tab(line) && has_points(line, 11, 9) && line.size() >= 54) { // long edges touch
    fields = {line.substr(6, 9),  line.substr(15, 9), line.substr(24, 9),
              line.substr(33, 7), line.substr(40, 7), line.substr(47, 7)};
  }
  fields.resize(6);
  const double a = reader.real(fields[0], "the edge a");
  const double b = reader.real(fields[1], "the edge b");
  const double c = reader.real(fields[2], "the edge c");
  if (a == b && b == c && (a == 0 || a == 1)) {
    return; // a placeholder for "no cell"
  }
  structure.cell = cell_from_parameters(reader, {a, b, c}, {fields[3], fields[4], fields[5]});
  structure.periodic = {a > 0, b > 0, c > 0};
}

} // namespace

Structure parse_pdb(const std::string& name, std::string_view text) {
  TextReader reader(name, text);
  Structure structure;
  bool has_cell = false;
  while (const auto line = reader.next_filled_line()) {
    const std::string_view content = trim(*line);
    const std::string record = lower_case(content.substr(0, 6));
    const std::string_view word = std::string_view(record).substr(0, record.find_first_of(" \t"));
    const bool ends_model =
        word == "end" || word == "endmdl" || word == "model" || (word == "cryst1" && has_cell);
    if (ends_model && !structure.positions.empty()) {
      break;
    }
    // A long serial number may run into the record name.
    if (word == "hetatm" || word.substr(0, word.find_first_of("0123456789")) == "atom") {
      structure.positions.push_back(read_atom(reader, line->substr(line->find(content.front()))));
    } else if (word == "cryst1") {
      read_cell(reader, content, structure);
      has_cell = true;
    }
  }
  if (structure.positions.empty()) {
    reader.expected("an ATOM or HETATM record");
  }
  return structure;
}

} // namespace tercet::io
