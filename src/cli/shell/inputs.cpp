// SPDX-License-Identifier: BSD-3-Clause

#include "cli/shell/inputs.hpp"

#include <tercet/core/error.hpp>

#include <filesystem>
#include <fstream>

namespace tercet::cli {
namespace {

namespace fs = std::filesystem;

/// A hash of a file's size and of blocks from all over it, or 0 if there is no such file.
std::size_t fingerprint(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) {
    return 0;
  }
  constexpr int blocks = 16;
  std::ifstream file(path, std::ios::binary);
  std::string sample = std::to_string(size);
  for (int block = 0; block < blocks; ++block) {
    char bytes[4096];
    file.clear();
    file.seekg(static_cast<std::streamoff>(size / blocks * block));
    sample.append(bytes, file.read(bytes, sizeof(bytes)).gcount());
  }
  return std::hash<std::string>()(sample);
}

} // namespace

std::vector<std::string> input_paths(const Command& command) {
  std::vector<std::string> paths;
  for (const Input& input : command.inputs) {
    if (const auto* path = std::get_if<0>(&input)) {
      paths.push_back(**path);
    } else {
      paths.insert(paths.end(), std::get<1>(input)->begin(), std::get<1>(input)->end());
    }
  }
  std::erase(paths, "");
  return paths;
}

void check_inputs_are_shared(const Command& command) {
  if (ranks().size() == 1) {
    return;
  }
  for (const std::string& path : input_paths(command)) {
    std::error_code error;
    require(!fs::is_fifo(path, error), path,
            ": expected a file, since several ranks cannot share a pipe");
    const auto prints = ranks().gather(std::vector{fingerprint(path)});
    for (int rank = 1; rank < ranks().size(); ++rank) {
      require(prints[rank] == prints[0], path,
              ": expected the same file on all ranks, but ranks 0 and ", rank, " differ");
    }
  }
}

} // namespace tercet::cli
