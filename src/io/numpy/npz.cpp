// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/npz.hpp>

#include <tercet/io/detail/output_file.hpp>
#include <tercet/io/file.hpp>
#include <tercet/io/npy.hpp>

#include <tercet/core/error.hpp>

#include <zip.h>

#include <filesystem>

namespace tercet::io {
namespace {
/// A pipe cannot seek, so its bytes are read into `piped`, which must outlive the archive.
zip* open_archive(const std::string& path, std::string& piped) {
  zip_error_t error;
  zip_error_init(&error);
  std::error_code ignored;
  const bool is_pipe = std::filesystem::is_fifo(path, ignored);
  piped = is_pipe ? read_file(path) : "";
  zip_source_t* source = is_pipe ? zip_source_buffer_create(piped.data(), piped.size(), 0, &error)
                                 : zip_source_file_create(path.c_str(), 0, -1, &error);
  zip* archive = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
  const std::string cause = zip_error_strerror(&error);
  const int code = zip_error_code_zip(&error);
  zip_error_fini(&error);
  if (archive == nullptr) {
    zip_source_free(source);
    fail(path, ": cannot open as an .npz archive: ", cause,
         code == ZIP_ER_NOZIP ? " (or one whose end is missing)" : "");
  }
  return archive;
}

/// The index of an array, or -1. Of members with one name the last counts, as in NumPy: it is the
/// one that was appended.
zip_int64_t locate(zip* archive, const std::string& name) {
  const std::string member = name + ".npy";
  zip_int64_t index = zip_get_num_entries(archive, 0) - 1;
  for (; index >= 0; --index) {
    if (const char* found = zip_get_name(archive, index, 0); found != nullptr && found == member) {
      break;
    }
  }
  return index;
}

} // namespace

Npz::Npz(std::string path)
    : path_(std::move(path)), piped_(std::make_unique<std::string>()),
      archive_(open_archive(path_, *piped_), zip_discard) {}

bool Npz::contains(const std::string& name) const {
  return locate(archive_.get(), name) >= 0;
}

Array Npz::array(const std::string& name) const {
  zip_stat_t entry;
  const zip_int64_t index = locate(archive_.get(), name);
  require(index >= 0 && zip_stat_index(archive_.get(), index, 0, &entry) == 0, path_,
          ": expected an array named '", name, "', but there is none");
  const std::string place = path_ + ": array '" + name + "'";
  const auto file_size = piped_->empty() ? std::filesystem::file_size(path_) : piped_->size();
  require(entry.comp_size <= file_size, place, ": the directory claims ", entry.comp_size,
          " bytes, but the file has ", file_size);
  require(entry.comp_method != ZIP_CM_STORE || entry.size == entry.comp_size, place,
          ": the directory claims ", entry.size, " bytes, but ", entry.comp_size, " are stored");
  detail::require_plausible_expansion(place, entry.comp_size, entry.size);

  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive_.get(), entry.index, 0), zip_fclose);
  if (!file) {
    fail(place, ": ", zip_strerror(archive_.get()));
  }
  // libzip verifies the checksum only when a read reaches the end, so ask for one byte more.
  std::string bytes(entry.size + 1, '\0');
  std::size_t filled = 0;
  zip_int64_t count = 0;
  while (filled < bytes.size() &&
         (count = zip_fread(file.get(), &bytes[filled], bytes.size() - filled)) > 0) {
    filled += count;
  }
  if (count < 0) {
    fail(place, ": ", zip_file_strerror(file.get()));
  }
  require(filled == entry.size, place, ": the directory claims ", entry.size,
          " bytes, but the data is ", filled < entry.size ? "shorter" : "longer");
  bytes.pop_back();
  return parse_npy(place, std::move(bytes));
}

void write_npz(const std::string& path, const std::vector<NpzMember>& members) {
  // libzip makes the archive in memory, so that it reaches the file as every other output does.
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  std::unique_ptr<zip, void (*)(zip*)> archive(
      zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  require(archive != nullptr, path, ": cannot start an .npz archive");
  zip_source_keep(memory.get());
  for (const auto& [name, bytes] : members) {
    zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
    const zip_int64_t index = zip_file_add(archive.get(), (name + ".npy").c_str(), source, 0);
    if (index < 0) {
      zip_source_free(source);
    }
    if (index < 0 || zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) != 0) {
      fail(path, ": array '", name, "': ", zip_strerror(archive.get()));
    }
  }
  // zip_close frees the archive only if it succeeds.
  if (zip* closing = archive.release(); zip_close(closing) != 0) {
    archive.reset(closing);
    fail(path, ": cannot write: ", zip_strerror(closing));
  }

  require(zip_source_open(memory.get()) == 0, path, ": cannot finish the .npz archive");
  detail::OutputFile file(path);
  std::string piece(std::size_t{1} << 20, '\0');
  for (zip_int64_t count = 1; count > 0;) {
    count = zip_source_read(memory.get(), piece.data(), piece.size());
    require(count >= 0, path, ": cannot finish the .npz archive");
    file.append({piece.data(), static_cast<std::size_t>(count)});
  }
  file.commit();
}

} // namespace tercet::io
