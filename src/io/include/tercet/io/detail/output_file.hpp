// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace tercet::io::detail {

/// Writes under a temporary name. Until `commit`, an existing file stays as it was, and afterwards
/// it keeps its permissions and its links. A device, a pipe, and the file behind standard output
/// or error are written directly.
class OutputFile {
public:
  explicit OutputFile(std::string path);

  /// Joins in writing another process's file, which that process names or removes.
  OutputFile(std::string path, const std::string& temporary);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void append(std::string_view bytes);

  /// Makes `append` go on at a byte.
  void seek(std::int64_t offset);

  /// The name until `commit`; empty for a file that is written directly.
  [[nodiscard]] const std::string& temporary() const { return temporary_; }

  /// Gives the finished file its name.
  void commit();

private:
  void open_temporary();
  void check(bool succeeded) const;

  std::string path_;
  std::string target_;
  std::string temporary_;
  std::int64_t start_ = 0; // of this output in a file that already holds other output
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

} // namespace tercet::io::detail
