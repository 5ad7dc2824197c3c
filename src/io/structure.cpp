#include "io/structure.hpp"

#include "io/file.hpp"
#include "io/text_reader.hpp"

#include <filesystem>

namespace tercet::io {

Structure read_structure(const std::string& path) {
  const std::string text = read_file(path);
  std::filesystem::path name = lower_case(path);
  if (name.extension() == ".gz") {
    name.replace_extension();
  }
  const std::string extension = name.extension();
  // Biological assemblies are numbered: .pdb1, .pdb2 and so on.
  if (extension.starts_with(".pdb") || extension == ".ent") {
    return parse_pdb(path, text);
  }
  if (extension == ".gro") {
    return parse_gro(path, text);
  }
  if (extension == ".xyz" || extension == ".extxyz" || extension == ".exyz") {
    return parse_xyz(path, text);
  }
  tercet::detail::fail(path, ": expected a name that ends in .pdb, .ent, .gro, .xyz or .extxyz, ",
                       "with or without .gz, got '", extension, "'");
}

} // namespace tercet::io
