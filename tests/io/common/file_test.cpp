// SPDX-License-Identifier: BSD-3-Clause

#include "support/archive.hpp"
#include "support/files.hpp"
#include <tercet/io/file.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <sys/resource.h>

#include <csignal>
#include <filesystem>

using Catch::Matchers::ContainsSubstring;
using namespace tercet;
namespace fs = std::filesystem;

namespace {

/// Makes writes beyond 100 bytes fail, as on a full disk.
class FullDisk {
public:
  FullDisk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit small{100, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

private:
  void (*handler_)(int);
  rlimit before_{};
};

} // namespace

TEST_CASE("a file reads the same plain and gzipped") {
  const test::ScratchFolder folder;
  for (const auto& bytes :
       {std::string(), std::string("a\0b\r\n", 5), std::string(3'000'001, 'x')}) {
    test::write_gzip(folder.path("é b.gz"), bytes);
    CHECK((io::read_file(folder.path("é b.gz")) == bytes));
    CHECK((io::read_file(folder.write("plain", bytes)) == bytes));
  }
}

TEST_CASE("a file that cannot be read is named with the cause") {
  const test::ScratchFolder folder;
  CHECK_THROWS_WITH(io::read_file(folder.path("absent")),
                    ContainsSubstring("absent: cannot open: No such file"));
  CHECK_THROWS_WITH(io::read_file(folder.path("")), ContainsSubstring("directory"));

  test::write_gzip(folder.path("whole.gz"), "some text that is long enough to cut");
  std::string packed = test::read_bytes(folder.path("whole.gz"));
  CHECK_THROWS_WITH(io::read_file(folder.write("cut.gz", packed.substr(0, packed.size() - 12))),
                    ContainsSubstring("cut.gz: unexpected end of file"));
  packed[packed.size() - 6] ^= 1; // within the checksum
  CHECK_THROWS_WITH(io::read_file(folder.write("bad.gz", packed)),
                    ContainsSubstring("bad.gz: incorrect data check"));
}

TEST_CASE("a gzip bomb is refused") {
  const test::ScratchFolder folder;
  test::write_gzip(folder.path("bomb.gz"), std::string(1 << 20, '\0'), 260);
  CHECK_THROWS_WITH(io::read_file(folder.path("bomb.gz")), ContainsSubstring("beyond the limit"));
  CHECK_NOTHROW(io::detail::require_plausible_expansion("large but ordinary", 1 << 30, 1ULL << 33));
}

TEST_CASE("a write replaces the file behind a link") {
  const test::ScratchFolder folder;
  const std::string path = folder.write("out", "old");
  fs::create_symlink(path, folder.path("link"));
  io::write_file(folder.path("link"), {"n", "", "ew"});
  CHECK(test::read_bytes(path) == "new");
  CHECK(fs::is_symlink(folder.path("link")));
}

TEST_CASE("a failed write leaves the old file and nothing else") {
  const test::ScratchFolder folder;
  const std::string path = folder.write("out", "old");
  const auto write_to_full_disk = [&] {
    const FullDisk full;
    io::write_file(path, {std::string(1000, 'x')});
  };
  CHECK_THROWS_WITH(write_to_full_disk(), ContainsSubstring("out: cannot write"));
  CHECK_THROWS_WITH(io::write_file(folder.path("absent/out"), {"x"}),
                    ContainsSubstring("absent/out: cannot write: No such file"));
  CHECK(test::read_bytes(path) == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path("")), {}) == 1);
}
