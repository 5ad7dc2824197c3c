// SPDX-License-Identifier: BSD-3-Clause

#include "support/files.hpp"

#include <catch2/catch_test_macros.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace tercet::test {

namespace fs = std::filesystem;

std::string data_path(const std::string& relative) {
  const char* chosen = std::getenv("TERCET_DATA_DIR");
  const fs::path path = fs::path(chosen != nullptr ? chosen : TERCET_DEFAULT_DATA_DIR) / relative;
  if (!fs::exists(path)) {
    SKIP("no recorded data at " << path << "; set TERCET_DATA_DIR");
  }
  return path;
}

std::string read_bytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    FAIL("cannot read " << path);
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

ScratchFolder::ScratchFolder() : folder_(fs::temp_directory_path() / "tercet-test-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) {
    FAIL("cannot make " << folder_);
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string ScratchFolder::path(const std::string& name) const {
  return folder_ + '/' + name;
}

std::string ScratchFolder::write(const std::string& name, std::string_view bytes) const {
  std::ofstream file(path(name), std::ios::binary);
  if (!(file << bytes << std::flush)) {
    FAIL("cannot write " << path(name));
  }
  return path(name);
}

} // namespace tercet::test
