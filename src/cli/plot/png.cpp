// SPDX-License-Identifier: BSD-3-Clause

#include "cli/plot/png.hpp"

#include <tercet/io/file.hpp>

#include <tercet/core/error.hpp>

#include <zlib.h>

namespace tercet::cli {
namespace {

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U),
          static_cast<char>(value >> 8U), static_cast<char>(value)};
}

/// The length of the data, the type, the data, and the CRC of those last two.
std::string chunk(const char* type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

} // namespace

void write_png(const std::string& path, const Picture& picture) {
  std::vector<Bytef> rows;
  for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
    if (i % picture.width == 0) {
      rows.push_back(0); // The row has no filter.
    }
    rows.insert(rows.end(), picture.pixels[i].begin(), picture.pixels[i].end());
  }
  uLongf size = compressBound(rows.size());
  std::string packed(size, '\0');
  const int status =
      compress(reinterpret_cast<Bytef*>(packed.data()), &size, rows.data(), rows.size());
  require(status == Z_OK, path, ": cannot compress: ", zError(status));
  packed.resize(size);
  const std::string format{8, 2, 0, 0, 0}; // 8 bits, RGB, deflate, plain filters, no interlace
  io::write_file(path,
                 {"\x89PNG\r\n\x1a\n",
                  chunk("IHDR", big_endian(picture.width) + big_endian(picture.height) + format),
                  chunk("IDAT", packed), chunk("IEND", "")});
}

} // namespace tercet::cli
