// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <string>
#include <string_view>

namespace tercet::test {

/// The path of a file or folder of recorded data, such as "grid/cases". It is looked for in
/// $TERCET_DATA_DIR, else in ../shared beside the source tree. Skips the test if it is absent.
std::string data_path(const std::string& relative);

/// The bytes of a file.
std::string read_bytes(const std::string& path);

/// A new, empty folder that is removed with its contents at the end of the scope.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// The path that a file called `name` has in this folder.
  [[nodiscard]] std::string path(const std::string& name) const;

  /// Writes a file into this folder, and returns its path.
  [[nodiscard]] std::string write(const std::string& name, std::string_view bytes) const;

private:
  std::string folder_;
};

} // namespace tercet::test
