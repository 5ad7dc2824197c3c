// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/file.hpp>

#include "io/common/text_reader.hpp"

#include <tercet/io/detail/output_file.hpp>

#include <tercet/core/error.hpp>

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

namespace tercet::io {
namespace {

namespace fs = std::filesystem;
constexpr std::uint64_t always_allowed = std::uint64_t{256} << 20U;
constexpr std::uint64_t best_deflate_ratio = 1032;

} // namespace

std::string ending_of(const std::string& path) {
  return lower_case(std::filesystem::path(path).extension().string());
}

void detail::require_plausible_expansion(const std::string& name, std::uint64_t packed,
                                         std::uint64_t unpacked) {
  require(unpacked <= always_allowed || unpacked / 100 <= packed, name, ": ", packed,
          " compressed bytes unpack to ", unpacked,
          ", beyond the limit of 256 MiB and 100 times; if that is right, store it uncompressed");
}

std::string read_file(const std::string& path) {
  std::error_code error;
  require(!fs::is_character_file(path, error), path, ": expected a file, got a device");
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) {
    fail(path, ": cannot open: ", std::generic_category().message(errno));
  }

  std::string bytes;
  if (const auto size = fs::file_size(path, error); !error) {
    // Untouched pages cost nothing, whereas regrowing doubles the time to refuse a bomb.
    bytes.reserve(gzdirect(file.get()) != 0
                      ? size
                      : std::min<std::uint64_t>(size * best_deflate_ratio, always_allowed));
  }
  std::vector<char> chunk(std::size_t{1} << 20U);
  int count = 0;
  while ((count = gzread(file.get(), chunk.data(), static_cast<unsigned>(chunk.size()))) > 0) {
    if (gzdirect(file.get()) == 0) {
      const auto packed = std::max<z_off_t>(gzoffset(file.get()), 0); // unknown for a pipe
      detail::require_plausible_expansion(path, packed, bytes.size() + count);
    }
    bytes.append(chunk.data(), count);
  }
  int status = Z_OK;
  const char* message = gzerror(file.get(), &status); // starts with the path
  require(status == Z_OK, message, " (after ", bytes.size(), " bytes)");
  return bytes;
}

void write_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  detail::OutputFile file(path);
  for (const std::string_view part : parts) {
    file.append(part);
  }
  file.commit();
}

} // namespace tercet::io
