// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/detail/input_file.hpp>

#include <tercet/io/file.hpp>

#include <tercet/core/error.hpp>

#include <algorithm>
#include <cerrno>
#include <filesystem>

namespace tercet::io {
detail::InputFile::InputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  if (std::filesystem::is_regular_file(path_, error)) {
    file_.reset(std::fopen(path_.c_str(), "rb"));
    size_ = static_cast<std::int64_t>(std::filesystem::file_size(path_));
  }
  if (!file_ || peek(0, 2) == "\x1f\x8b") {
    file_.reset();
    bytes_ = read_file(path_);
    size_ = std::ssize(bytes_);
  }
}

detail::InputFile::InputFile(std::string path, std::string bytes)
    : path_(std::move(path)), bytes_(std::move(bytes)), size_(std::ssize(bytes_)) {}

void detail::InputFile::read(std::int64_t offset, std::int64_t count, char* bytes) const {
  require(count <= size_ - offset, path_, ": the file ends at byte ", size_, ", but ", count,
          " bytes were expected from byte ", offset, " on");
  if (!file_) {
    bytes_.copy(bytes, count, offset);
  } else if (fseeko(file_.get(), offset, SEEK_SET) != 0 ||
             std::fread(bytes, 1, count, file_.get()) != static_cast<std::size_t>(count)) {
    fail(path_, ": cannot read from byte ", offset, " on: ",
         std::feof(file_.get()) != 0 ? "the file has shrunk"
                                     : std::generic_category().message(errno));
  }
}

std::string detail::InputFile::peek(std::int64_t offset, std::int64_t count) const {
  std::string bytes(std::min(count, size_ - offset), '\0');
  read(offset, std::ssize(bytes), bytes.data());
  return bytes;
}

std::uint64_t detail::integer_of(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8U | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

} // namespace tercet::io
