// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/io/array.hpp>

#include <memory>

struct zip;

namespace tercet::io {

/// An open NumPy .npz archive, compressed or not. Arrays are read when asked for:
///
///     const io::Npz file(path);
///     const auto pid = file.array("pid").values<int>({io::any_extent, 2});
class Npz {
public:
  /// Opens the archive and reads its directory.
  explicit Npz(std::string path);

  /// The path that was opened.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Whether the archive has an array of this name.
  [[nodiscard]] bool contains(const std::string& name) const;

  /// Reads one array and verifies its checksum. A missing array is an error.
  [[nodiscard]] Array array(const std::string& name) const;

private:
  std::string path_;
  std::unique_ptr<std::string> piped_; // the whole archive, if it came through a pipe
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

/// One array of an archive.
struct NpzMember {
  std::string name;  ///< Without ".npy".
  std::string bytes; ///< What format_npy gives.
};

/// Writes an .npz archive that is not compressed; see write_file.
void write_npz(const std::string& path, const std::vector<NpzMember>& members);

} // namespace tercet::io
