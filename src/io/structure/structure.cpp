// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/structure.hpp>

#include "io/structure/cell.hpp"

#include "io/common/text_reader.hpp"
#include <tercet/io/file.hpp>

#include <cmath>
#include <filesystem>
#include <numbers>

namespace tercet::io {

namespace {

std::string format_by_name(const std::string& path) {
  std::filesystem::path name = lower_case(path);
  if (name.extension() == ".gz") {
    name.replace_extension();
  }
  const std::string extension = name.extension();
  // Biological assemblies are numbered: .pdb1, .pdb2 and so on.
  if (extension.starts_with(".pdb") || extension == ".ent") {
    return "pdb";
  }
  if (extension == ".gro") {
    return "gro";
  }
  if (extension == ".xyz" || extension == ".extxyz" || extension == ".exyz") {
    return "xyz";
  }
  fail(path, ": expected a name that ends in .pdb, .ent, .gro, .xyz or .extxyz, ",
       "with or without .gz, got '", extension, "'; or give --format");
}

} // namespace

std::array<Point, 3> cell_from_parameters(const TextReader& reader, const Point& edges,
                                          const std::array<std::string_view, 3>& angles) {
  const auto [a, b, c] = edges;
  if (a < 0 || b < 0 || c < 0) {
    reader.expected("cell edges that are not negative");
  }
  Point cosines{};
  for (int k = 0; k < 3; ++k) {
    const double degrees = reader.real(angles[k], "each cell angle");
    if (degrees <= 0 || degrees >= 180) {
      reader.expected("cell angles between 0 and 180 degrees");
    }
    cosines[k] =
        std::sin((90 - degrees) * std::numbers::pi / 180); // A right angle gives exactly 0.
  }
  const auto [cos_alpha, cos_beta, cos_gamma] = cosines;
  const double sin_gamma = std::sqrt(1 - cos_gamma * cos_gamma);
  const double cy = (cos_alpha - cos_beta * cos_gamma) / sin_gamma;
  const double cz_squared = 1 - cos_beta * cos_beta - cy * cy;
  if (std::isnan(cz_squared) || cz_squared < 1e-12) {
    reader.expected("cell angles that enclose a volume");
  }
  return {Point{a, 0, 0}, Point{b * cos_gamma, b * sin_gamma, 0},
          Point{c * cos_beta, c * cy, c * std::sqrt(cz_squared)}};
}

Structure read_structure(const std::string& path, const std::string& format) {
  const std::string text = read_file(path);
  const std::string chosen = format.empty() ? format_by_name(path) : format;
  if (chosen == "pdb") {
    return parse_pdb(path, text);
  }
  if (chosen == "gro") {
    return parse_gro(path, text);
  }
  require(chosen == "xyz", "format: expected pdb, gro or xyz, got '", chosen, "'");
  return parse_xyz(path, text);
}

} // namespace tercet::io
