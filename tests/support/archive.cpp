// SPDX-License-Identifier: BSD-3-Clause

#include "support/archive.hpp"

#include <tercet/core/error.hpp>

#include <zip.h>
#include <zlib.h>

namespace tercet::test {

void write_npz(const std::string& path, const std::map<std::string, std::string>& arrays,
               bool compressed) {
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  require(archive != nullptr, path, ": cannot write");
  for (const auto& [name, bytes] : arrays) {
    zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    const zip_int64_t index = zip_file_add(archive, (name + ".npy").c_str(), source, 0);
    require(index >= 0, path, ": cannot write");
    zip_set_file_compression(archive, index, compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 1);
  }
  require(zip_close(archive) == 0, path, ": cannot write");
}

void write_gzip(const std::string& path, const std::string& bytes, int repeats) {
  gzFile file = gzopen(path.c_str(), "wb1");
  require(file != nullptr, path, ": cannot write");
  for (int i = 0; i < repeats; ++i) {
    gzfwrite(bytes.data(), 1, bytes.size(), file);
  }
  require(gzclose(file) == Z_OK, path, ": cannot write");
}

} // namespace tercet::test
