#include "io/file.hpp"

#include <tercet/core/error.hpp>

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>
#include <vector>

namespace tercet::io {
namespace {

namespace fs = std::filesystem;
using tercet::detail::fail;
using tercet::detail::require;

[[noreturn]] void fail_with_errno(const std::string& path, const char* action) {
  fail(path, ": cannot ", action, ": ", std::generic_category().message(errno));
}

/// Returns false, with errno set, unless every byte has reached the file.
bool write_parts(const std::string& path, const char* mode,
                 std::initializer_list<std::string_view> parts) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) {
    return false;
  }
  bool written = true;
  for (const auto part : parts) {
    written = written && (part.empty() || std::fwrite(part.data(), part.size(), 1, file) == 1);
  }
  // Pipes and devices answer fsync with EINVAL.
  written = written && std::fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL);
  return std::fclose(file) == 0 && written;
}

} // namespace

void require_plausible_expansion(const std::string& name, std::uint64_t packed,
                                 std::uint64_t unpacked) {
  constexpr std::uint64_t always_allowed = std::uint64_t{256} << 20U;
  require(unpacked <= always_allowed || unpacked / 100 <= packed, name, ": ", packed,
          " compressed bytes unpack to ", unpacked,
          ", beyond the limit of 256 MiB and 100 times; if that is right, store it uncompressed");
}

std::string read_file(const std::string& path) {
  std::error_code error;
  require(!fs::is_character_file(path, error), path, ": expected a file, got a device");
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) {
    fail_with_errno(path, "open");
  }

  std::string bytes;
  if (const auto size = fs::file_size(path, error); !error) {
    bytes.reserve(size);
  }
  std::vector<char> chunk(std::size_t{1} << 20U);
  int count = 0;
  while ((count = gzread(file.get(), chunk.data(), static_cast<unsigned>(chunk.size()))) > 0) {
    if (gzdirect(file.get()) == 0) {
      const auto packed = std::max<z_off_t>(gzoffset(file.get()), 0); // unknown for a pipe
      require_plausible_expansion(path, packed, bytes.size() + count);
    }
    bytes.append(chunk.data(), count);
  }
  int status = Z_OK;
  const char* message = gzerror(file.get(), &status); // starts with the path
  require(status == Z_OK, message, " (after ", bytes.size(), " bytes)");
  return bytes;
}

void write_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  std::error_code error;
  if (fs::is_other(path, error)) { // such as /dev/null, which a rename would replace
    if (!write_parts(path, "wb", parts)) {
      fail_with_errno(path, "write");
    }
    return;
  }
  // Through a symbolic link, the file that it names is replaced.
  const fs::path target = fs::exists(path, error) ? fs::canonical(path) : fs::path(path);
  const fs::path temporary =
      target.parent_path() / (".tercet-" + std::to_string(std::random_device()()) + ".partial");
  if (!write_parts(temporary, "wbx", parts) ||
      std::rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    fs::remove(temporary, error);
    errno = cause;
    fail_with_errno(path, "write");
  }
}

} // namespace tercet::io
