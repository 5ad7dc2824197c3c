// SPDX-License-Identifier: BSD-3-Clause

// XYZ: the atom count, a comment and a line per atom. In extended XYZ the comment holds key=value
// pairs, of which Lattice, pbc and Properties matter here.

#include "io/common/text_reader.hpp"
#include <tercet/io/structure.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace tercet::io {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view list_separators = " \t,[]{}\"'";

using Pairs = std::map<std::string, std::string_view>;

/// Where the coordinates are among the words of an atom's line.
struct Columns {
  std::size_t x = 1;
  std::size_t count = 4;
  bool are_guessed = true; ///< No Properties name them.
};

/// The text with the quotes and blanks of a word processor made plain.
std::string with_plain_quotes(std::string_view text) {
  constexpr std::pair<std::string_view, char> marks[] = {{"“", '"'},  {"”", '"'},  {"„", '"'},
                                                         {"‘", '\''}, {"’", '\''}, {"\u00a0", ' '}};
  std::string plain;
  while (!text.empty()) {
    const auto* mark =
        std::ranges::find_if(marks, [&](const auto& m) { return text.starts_with(m.first); });
    const bool found = mark != std::end(marks);
    plain += found ? mark->second : text.front();
    text.remove_prefix(found ? mark->first.size() : 1);
  }
  return plain;
}

/// Removes and returns the first `size` characters, and the blanks after them.
std::string_view take(std::string_view& rest, std::size_t size) {
  const std::string_view item = rest.substr(0, size);
  rest = trim(rest.substr(item.size()));
  return item;
}

/// A word, or a key in double quotes. In free text, quotes and brackets enclose nothing.
std::string_view take_key(std::string_view& rest) {
  const std::size_t closer = rest.starts_with('"') ? rest.find('"', 1) : npos;
  const bool is_quoted = closer != npos && rest.substr(closer + 1).starts_with('=');
  return take(rest, is_quoted ? closer + 1 : rest.find_first_of(" \t=", 1));
}

/// A word or, if `rest` starts with a quote or bracket, all that it encloses.
std::string_view take_value(const TextReader& reader, std::string_view& rest) {
  const auto kind = std::string_view("\"'[{").find(rest.front());
  if (kind == npos) {
    return take(rest, rest.find_first_of(" \t=", 1));
  }
  const char closer = "\"']}"[kind];
  int depth = 1;
  std::size_t end = 1;
  for (; end < rest.size() && depth > 0; end += rest[end] == '\\' ? 2 : 1) {
    depth += rest[end] == closer ? -1 : rest[end] == rest.front() ? 1 : 0;
  }
  if (depth > 0 && rest.find('=') != npos) { // It would swallow the pairs that follow.
    reader.expected("a closing ", closer);
  }
  return take(rest, end);
}

/// Keys are in lower case. Free text between the pairs is dropped.
Pairs read_pairs(const TextReader& reader, std::string_view comment) {
  Pairs pairs;
  for (std::string_view rest = trim(comment); !rest.empty();) {
    const auto key = split(take_key(rest), "\"'#,;([{");
    if (rest.starts_with('=')) {
      take(rest, 1);
      const std::string_view value = rest.empty() ? rest : take_value(reader, rest);
      if (!key.empty()) {
        pairs[lower_case(key.back())] = value;
      }
    }
  }
  return pairs;
}

std::vector<std::string_view> list_of(const Pairs& pairs, const std::string& key) {
  const auto pair = pairs.find(key);
  return split(pair == pairs.end() ? "" : pair->second, list_separators);
}

void read_cell(const TextReader& reader, const Pairs& pairs, Structure& structure) {
  const auto numbers = list_of(pairs, "lattice");
  const bool is_prose = numbers.size() == 1 && !to_real(numbers[0]); // "lattice = fcc"
  if (pairs.contains("lattice") && !is_prose) {
    if (numbers.size() != 9) {
      reader.expected("9 numbers in Lattice=\"...\"");
    }
    for (std::size_t i = 0; i < 9; ++i) {
      structure.cell[i / 3][i % 3] = reader.real(numbers[i], "each entry of Lattice");
    }
  }
  for (int d = 0; d < 3; ++d) {
    structure.periodic[d] = structure.cell[d] != Point{};
  }
  if (!pairs.contains("pbc")) {
    return;
  }
  const auto flags = list_of(pairs, "pbc");
  for (std::size_t d = 0; d < 3; ++d) {
    const std::string flag =
        flags.size() == 3 || flags.size() == 1 ? lower_case(flags[d % flags.size()]) : "";
    if (flag == "f" || flag == "false" || flag == "0") {
      structure.periodic[d] = false;
    } else if (flag != "t" && flag != "true" && flag != "1") {
      reader.expected("three of T and F in pbc=\"...\"");
    } else if (!structure.periodic[d]) {
      reader.expected("a Lattice vector for each periodic axis");
    }
  }
}

/// Properties is a list of name:type:columns.
Columns read_columns(const TextReader& reader, const Pairs& pairs) {
  const auto list = list_of(pairs, "properties");
  if (list.empty() || list[0].find(':') == npos) {
    return {};
  }
  constexpr std::int64_t max_columns = 1 << 20;
  const auto fields = split(list[0], ":");
  Columns columns{.x = npos, .count = 0, .are_guessed = false};
  for (std::size_t i = 0; i < fields.size(); i += 3) {
    const std::int64_t width = i + 2 < fields.size() ? to_integer(fields[i + 2]).value_or(0) : 0;
    if (width < 1 || width > max_columns) {
      reader.expected("Properties of the form name:type:columns");
    }
    const std::string name = lower_case(fields[i]);
    if ((name == "pos" || name == "positions") && width == 3) {
      columns.x = columns.count;
    }
    columns.count += width;
  }
  if (columns.x == npos) {
    reader.expected("pos:R:3 among the Properties");
  }
  return columns;
}

bool is_atom(std::string_view line, const Columns& columns) {
  const auto words = split(line);
  return words.size() >= columns.count && to_real(words[columns.x]) &&
         to_real(words[columns.x + 1]) && to_real(words[columns.x + 2]);
}

/// Watches for GAMESS's columns: the element, its nuclear charge, and only then the coordinates.
/// They look like coordinates with a fifth column, unless each element keeps one whole number.
class NuclearChargeColumn {
public:
  void add(const std::vector<std::string_view>& words) {
    const double charge = to_real(words[1]).value_or(-1);
    possible_ = possible_ && words.size() > 4 && to_real(words[4]) && charge >= 0 &&
                charge <= 118 && charge == std::floor(charge) &&
                charges_.try_emplace(words[0], charge).first->second == charge;
    has_nucleus_ = has_nucleus_ || charge > 0;
  }

  [[nodiscard]] bool is_likely() const { return possible_ && has_nucleus_; }

private:
  std::map<std::string_view, double> charges_;
  bool possible_ = true;
  bool has_nucleus_ = false;
};

/// The comment may be blank, or come after blank lines.
std::string_view read_comment(TextReader& reader) {
  const std::string_view comment = reader.next_line().value_or("");
  TextReader ahead = reader;
  const std::string_view next = ahead.next_filled_line().value_or("");
  const auto equals = next.find('=');
  if (trim(comment).empty() && equals != npos && !is_atom(next.substr(0, equals), {})) {
    reader = ahead;
    return next;
  }
  return comment;
}

} // namespace

Structure parse_xyz(const std::string& name, std::string_view text) {
  TextReader reader(name, text);
  const auto header = split(reader.next_filled_line().value_or(""));
  const std::int64_t count = header.empty() ? 0 : to_integer(header[0]).value_or(0);
  if (count < 1) {
    reader.expected("the number of atoms, 1 or more");
  }
  Structure structure;
  const std::string comment = with_plain_quotes(read_comment(reader));
  const Pairs pairs = read_pairs(reader, comment);
  read_cell(reader, pairs, structure);
  const Columns columns = read_columns(reader, pairs);
  NuclearChargeColumn charges;
  std::vector<std::string_view> coordinates; // of the first atom and the last
  for (std::int64_t atom = 1; atom <= count; ++atom) {
    const auto words = split(reader.next_filled_line().value_or(""));
    if (words.size() < columns.count) {
      reader.expected("atom ", atom, " of ", count, " in ", columns.count, " columns");
    }
    structure.positions.push_back({reader.real(words[columns.x], "x"),
                                   reader.real(words[columns.x + 1], "y"),
                                   reader.real(words[columns.x + 2], "z")});
    if (columns.are_guessed) {
      charges.add(words);
    }
    if (atom == 1 || atom == count) {
      coordinates.insert(coordinates.end(), &words[columns.x], &words[columns.x] + 3);
    }
  }
  reader.require_whole_last(coordinates);
  require(!charges.is_likely(), name,
          ": the second column may be x or, as in GAMESS, the nuclear charge; say "
          "which in the comment line, as by Properties=species:S:1:Z:R:1:pos:R:3");
  if (is_atom(reader.next_filled_line().value_or(""), columns)) {
    reader.expected("the frame to end after ", count, " atoms");
  }
  return structure;
}

} // namespace tercet::io
