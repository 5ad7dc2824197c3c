// SPDX-License-Identifier: BSD-3-Clause

#include "io/chemistry/molden_sections.hpp"

#include <algorithm>
#include <set>

namespace tercet::io::detail {
namespace {

/// The name in a header line, in lower case.
std::optional<std::string> header_of(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('[') || line.find(']') == std::string_view::npos) {
    return std::nullopt;
  }
  return lower_case(trim(line.substr(1, line.find(']') - 1)));
}

bool is_flag(std::string_view name) {
  constexpr std::array flags{"5d",  "6d",   "7f",    "10f",  "9g",   "15g",
                             "11h", "5d7f", "5d10f", "6d7f", "6d10f"};
  return std::ranges::find(flags, name) != flags.end();
}

} // namespace

std::vector<std::string_view> MoldenSection::next_words(std::string_view separators) {
  while (const auto line = reader.next_filled_line()) {
    const auto header = header_of(*line);
    if (!header) {
      auto words = split(*line, separators);
      if (!words.empty()) {
        return words;
      }
    } else if (!is_flag(*header)) {
      break;
    }
  }
  return {};
}

double MoldenSection::real(std::string_view word, std::string_view what) const {
  // Fortran drops the letter before an exponent of three digits: 0.25-100.
  const std::size_t sign = word.find_last_of("+-");
  if (sign != std::string_view::npos && sign + 4 == word.size() && word.find('.') < sign &&
      word.find_first_of("eEdD") == std::string_view::npos) {
    return reader.real(std::string(word.substr(0, sign)).append("e").append(word.substr(sign)),
                       what);
  }
  return reader.real(word, what);
}

MoldenOutline outline_molden(const std::string& name, std::string_view text) {
  MoldenOutline outline;
  std::set<std::string> flags;
  TextReader reader(name, text);
  while (const auto line = reader.next_filled_line()) {
    const auto header = header_of(*line);
    if (header == "sto") {
      reader.expected("Gaussian functions in [GTO], not Slater functions");
    }
    if (header && is_flag(*header)) {
      for (const std::string_view flag : split(*line, "[] \t")) {
        flags.insert(lower_case(flag));
      }
    } else if (header) {
      outline.sections.push_back({*header, lower_case(line->substr(line->find(']') + 1)), reader});
    }
  }
  const auto has = [&](const auto&... names) { return (flags.contains(names) || ...); };
  // [5D] alone stands for [5D7F].
  outline.spherical = {has("5d", "5d7f", "5d10f"),
                       has("7f", "5d7f", "6d7f") || (has("5d") && !has("10f", "5d10f")), has("9g")};
  return outline;
}

} // namespace tercet::io::detail
