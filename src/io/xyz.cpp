// XYZ: the atom count, a comment and a line per atom. In extended XYZ the comment holds key=value
// pairs, of which Lattice, pbc and Properties matter here.

#include "io/structure.hpp"
#include "io/text_reader.hpp"

#include <algorithm>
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
};

/// Removes and returns a word or, if `rest` starts with a quote or bracket, all that it encloses.
std::string_view take_item(std::string_view& rest) {
  std::size_t end = std::min(rest.find_first_of(" \t=", 1), rest.size());
  if (const auto kind = std::string_view("\"'[{").find(rest.front()); kind != npos) {
    const char closer = "\"']}"[kind];
    int depth = 1;
    for (std::size_t i = 1; i < rest.size() && depth > 0; i += rest[i] == '\\' ? 2 : 1) {
      depth += rest[i] == closer ? -1 : rest[i] == rest.front() ? 1 : 0;
      end = i + 1;
    }
  }
  const std::string_view item = rest.substr(0, end);
  rest = trim(rest.substr(end));
  return item;
}

/// Keys are in lower case. Free text between the pairs is dropped.
Pairs read_pairs(std::string_view comment) {
  Pairs pairs;
  for (std::string_view rest = trim(comment); !rest.empty();) {
    const auto key = split(take_item(rest), "\"#,;");
    if (rest.starts_with('=')) {
      rest = trim(rest.substr(1));
      const std::string_view value = rest.empty() ? rest : take_item(rest);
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
  Columns columns{.x = npos, .count = 0};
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
  const Pairs pairs = read_pairs(read_comment(reader));
  read_cell(reader, pairs, structure);
  const Columns columns = read_columns(reader, pairs);
  for (std::int64_t atom = 1; atom <= count; ++atom) {
    const auto words = split(reader.next_filled_line().value_or(""));
    if (words.size() < columns.count) {
      reader.expected("atom ", atom, " of ", count, " in ", columns.count, " columns");
    }
    structure.positions.push_back({reader.real(words[columns.x], "x"),
                                   reader.real(words[columns.x + 1], "y"),
                                   reader.real(words[columns.x + 2], "z")});
  }
  if (is_atom(reader.next_filled_line().value_or(""), columns)) {
    reader.expected("the frame to end after ", count, " atoms");
  }
  return structure;
}

} // namespace tercet::io
