// SPDX-License-Identifier: BSD-3-Clause

#include "io/lattice/metadata.hpp"

#include "io/common/text_reader.hpp"

#include <algorithm>
#include <iomanip>

namespace tercet::io {

namespace {

std::string parameter_text(const std::string& word) {
  return word;
}

std::string parameter_text(int value) {
  return std::to_string(value);
}

// Fifteen digits show 0.1 as it was typed, and seventeen suffice for any double.
std::string parameter_text(double value) {
  const auto with = [&](int digits) {
    std::ostringstream text;
    text << std::setprecision(digits) << value;
    return text.str();
  };
  return to_real(with(15)) == value ? with(15) : with(17);
}

template <class T>
std::string parameter_text(const std::array<T, 4>& values) {
  std::string text;
  for (const T value : values) {
    text += (text.empty() ? "" : " ") + parameter_text(value);
  }
  return text;
}

// Each of these returns what was expected, or nothing if it has set `value`.
std::string read_parameter(std::string_view text, std::string& value) {
  value = text;
  const bool printable = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  return printable && text.size() <= 40 ? "" : "at most 40 ASCII characters";
}

std::string read_parameter(std::string_view text, int& value) {
  const std::optional<std::int64_t> wide = to_integer(text);
  value = static_cast<int>(wide.value_or(0));
  return wide == value ? "" : "an integer";
}

std::string read_parameter(std::string_view text, double& value) {
  const std::optional<double> real = to_real(text);
  value = real.value_or(0);
  return real ? "" : "a number";
}

template <class T>
std::string read_parameter(std::string_view text, std::array<T, 4>& values) {
  const auto words = split(text);
  bool good = words.size() == 4;
  for (std::size_t d = 0; good && d < 4; ++d) {
    good = read_parameter(words[d], values[d]).empty();
  }
  return good ? "" : std::is_integral_v<T> ? "four integers" : "four numbers";
}

} // namespace

std::vector<std::string> basis_names() {
  return {"degrand-rossi", "ukqcd", "chiral", "dirac-pauli"};
}

std::string format_metadata(const FermionMetadata& metadata) {
  XmlElements children;
  for_each_parameter(metadata, [&](const char* name, const auto& member) {
    if (member) {
      children.emplace_back(name, parameter_text(*member));
    }
  });
  return format_xml("tercetFermion", children);
}

FermionMetadata parse_metadata(const Xml& xml) {
  FermionMetadata metadata;
  if (!xml.find("tercetfermion")) {
    return metadata;
  }
  require(xml.is_well_formed(), xml.name(), ": <tercetFermion>: expected well-formed XML");
  for_each_parameter(metadata, [&](const char* name, auto& member) {
    if (const auto text = xml.find(name)) {
      if (const std::string expected = read_parameter(*text, member.emplace()); !expected.empty()) {
        xml.refuse(name, expected);
      }
    }
  });
  return metadata;
}

void check_metadata(const std::string& prefix, const FermionMetadata& metadata,
                    const std::array<int, 4>& dims) {
  if (metadata.basis) {
    require(std::ranges::count(basis_names(), *metadata.basis) > 0, prefix,
            "basis: expected degrand-rossi, ukqcd, chiral or dirac-pauli, got '", *metadata.basis,
            "'");
  }
  const auto source = metadata.source.value_or(std::array<int, 4>{});
  const auto boundary = metadata.boundary.value_or(std::array<int, 4>{});
  for (int d = 0; d < 4; ++d) {
    require(source[d] >= 0 && source[d] < dims[d], prefix, "source: expected ", "xyzt"[d],
            " from 0 to ", dims[d] - 1, ", got ", source[d]);
    require(boundary[d] >= -1 && boundary[d] <= 1, prefix, "boundary: expected 1, -1 or 0, got ",
            boundary[d]);
  }
}

} // namespace tercet::io
