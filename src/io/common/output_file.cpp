// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/detail/output_file.hpp>
#include <tercet/io/file.hpp>

#include <tercet/core/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>

namespace tercet::io {
namespace {

namespace fs = std::filesystem;
/// The temporary names in use. A signal handler can take no lock, so the table has a fixed size,
/// which is more than a command's outputs.
std::atomic<const char*> unfinished[16];

void replace_unfinished(const char* old_name, const char* new_name) {
  for (auto& slot : unfinished) {
    if (const char* expected = old_name; slot.compare_exchange_strong(expected, new_name)) {
      return;
    }
  }
}

void check_call(bool succeeded, const std::string& path) {
  if (!succeeded) {
    fail(path, ": cannot write: ", std::generic_category().message(errno));
  }
}

using Status = struct stat;

/// What `path` leads to, or nothing if it is new. Throws if `cp` would not write there.
std::optional<Status> writable_status(const std::string& path) {
  Status status{};
  if (stat(path.c_str(), &status) != 0) {
    check_call(errno == ENOENT, path);
    require(lstat(path.c_str(), &status) != 0, path, ": cannot write: it is a link to nothing");
    return std::nullopt;
  }
  require(!S_ISDIR(status.st_mode), path, ": cannot write: it is a folder");
  check_call(access(path.c_str(), W_OK) == 0, path);
  return status;
}

/// The descriptor of standard output or error, if it is open on this file.
std::optional<int> standard_stream_on(const Status& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    Status stream{};
    if (fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
        stream.st_ino == file.st_ino) {
      return descriptor;
    }
  }
  return std::nullopt;
}

bool is_written_directly(const std::optional<Status>& status) {
  return status && (!S_ISREG(status->st_mode) || standard_stream_on(*status));
}

} // namespace

detail::OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  const auto status = writable_status(path_);
  if (!is_written_directly(status)) {
    open_temporary();
  } else if (const auto stream = status ? standard_stream_on(*status) : std::nullopt) {
    // Opening it again would empty a log, or write over what the stream writes.
    file_.reset(fdopen(dup(*stream), "wb"));
    start_ = std::max<std::int64_t>(lseek(*stream, 0, SEEK_CUR), 0);
  } else {
    file_.reset(std::fopen(path_.c_str(), "wb"));
  }
  check(file_ != nullptr);
}

detail::OutputFile::OutputFile(std::string path, const std::string& temporary)
    : path_(std::move(path)), file_(std::fopen(temporary.c_str(), "r+b"), std::fclose) {
  check(file_ != nullptr);
}

detail::OutputFile::~OutputFile() {
  if (!temporary_.empty()) {
    std::remove(temporary_.c_str());
    replace_unfinished(temporary_.c_str(), nullptr);
  }
}

void detail::OutputFile::open_temporary() {
  // Through a symbolic link, the file that it names is replaced.
  const bool exists = fs::exists(path_);
  target_ = exists ? fs::canonical(path_).string() : path_;
  temporary_ = fs::path(target_).parent_path() /
               (".tercet-" + std::to_string(std::random_device()()) + ".partial");
  // The new content of a file that exists stays private until it gets that file's permissions.
  const int descriptor =
      open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL, exists ? 0600 : 0666);
  check(descriptor >= 0);
  replace_unfinished(nullptr, temporary_.c_str());
  file_.reset(fdopen(descriptor, "wb"));
}

void detail::OutputFile::append(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) == 1);
}

void detail::OutputFile::seek(std::int64_t offset) {
  // A stream that appends would put the bytes at its end all the same.
  require((fcntl(fileno(file_.get()), F_GETFL) & O_APPEND) == 0, path_,
          ": cannot write: this format is not written in order, so it cannot be appended");
  check(fseeko(file_.get(), start_ + offset, SEEK_SET) == 0);
}

void detail::OutputFile::commit() {
  // Pipes and devices answer fsync with EINVAL, or on macOS with ENOTSUP.
  check(std::fflush(file_.get()) == 0 &&
        (fsync(fileno(file_.get())) == 0 || errno == EINVAL || errno == ENOTSUP));
  if (temporary_.empty()) {
    fseeko(file_.get(), 0, SEEK_END); // What a shared stream writes next must follow this output.
    check(std::fclose(file_.release()) == 0);
    return;
  }
  check(std::fclose(file_.release()) == 0);

  // A renamed file would leave other hard links behind, and an owner that only root could give it.
  // Such a file gets the finished content by a copy.
  Status old{};
  const bool exists = stat(target_.c_str(), &old) == 0;
  if (exists && (old.st_nlink > 1 || chown(temporary_.c_str(), old.st_uid, old.st_gid) != 0)) {
    std::ifstream content(temporary_, std::ios::binary);
    check(content.good());
    std::ofstream target(target_, std::ios::binary);
    check(content.peek() == EOF ? target.good() : (target << content.rdbuf() << std::flush).good());
    return;
  }
  check(!exists || chmod(temporary_.c_str(), old.st_mode & 0777U) == 0);
  check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  replace_unfinished(temporary_.c_str(), nullptr);
  temporary_.clear();
}

void detail::OutputFile::check(bool succeeded) const {
  check_call(succeeded, path_);
}

void require_writable(const std::string& path) {
  if (!is_written_directly(writable_status(path))) {
    const detail::OutputFile trial(path);
  }
}

void remove_unfinished_outputs() {
  for (const auto& slot : unfinished) {
    if (const char* name = slot.load()) {
      unlink(name);
    }
  }
}

} // namespace tercet::io
