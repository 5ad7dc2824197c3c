// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Files that may be larger than memory.

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace tercet::io::detail {

/// Reads any part of a file. A pipe or a gzipped file is first taken into memory whole.
class InputFile {
public:
  explicit InputFile(std::string path);

  /// Serves `bytes` in place of the file.
  InputFile(std::string path, std::string bytes);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// Copies `count` bytes from `offset` on. It is an error if the file ends before them.
  void read(std::int64_t offset, std::int64_t count, char* bytes) const;

  /// Up to `count` bytes from `offset` on.
  [[nodiscard]] std::string peek(std::int64_t offset, std::int64_t count) const;

private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::string bytes_; // if there is no file_
  std::int64_t size_ = 0;
};

/// The unsigned integer that `bytes` hold.
std::uint64_t integer_of(std::string_view bytes, bool big_endian);

} // namespace tercet::io::detail
