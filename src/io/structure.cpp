#include "io/structure.hpp"

#include "io/file.hpp"
#include "io/text_reader.hpp"

#include <filesystem>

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
  tercet::detail::fail(path, ": expected a name that ends in .pdb, .ent, .gro, .xyz or .extxyz, ",
                       "with or without .gz, got '", extension, "'; or give --format");
}

} // namespace

Structure read_structure(const std::string& path, const std::string& format) {
  const std::string text = read_file(path);
  const std::string chosen = format.empty() ? format_by_name(path) : format;
  if (chosen == "pdb") {
    return parse_pdb(path, text);
  }
  if (chosen == "gro") {
    return parse_gro(path, text);
  }
  tercet::detail::require(chosen == "xyz", "format: expected pdb, gro or xyz, got '", chosen, "'");
  return parse_xyz(path, text);
}

} // namespace tercet::io
