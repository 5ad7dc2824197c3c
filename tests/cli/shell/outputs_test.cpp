// SPDX-License-Identifier: BSD-3-Clause

// What becomes of the files that a command writes, and of those that were there before.

#include "support/files.hpp"
#include "support/program.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <future>

namespace tercet::test {
namespace {

namespace fs = std::filesystem;

struct Copying {
  ScratchFolder folder;
  std::string content = std::string(5000, 'x');
  std::string input = folder.write("in", content);

  [[nodiscard]] ProgramResult copy(std::vector<std::string> words) const {
    words.insert(words.begin(), {"sample", "copy", input});
    return run_program(words, "tests/sample_program");
  }

  void check_refused(const std::vector<std::string>& words, const std::string& cause) const {
    CAPTURE(words);
    const ProgramResult result = copy(words);
    CHECK(result.status == 2);
    CHECK_THAT(result.err, Catch::Matchers::ContainsSubstring(cause));
    CHECK((read_bytes(input) == content));
  }

  [[nodiscard]] auto file_count() const {
    return std::distance(fs::directory_iterator(folder.path("")), {});
  }
};

} // namespace

TEST_CASE_METHOD(Copying, "an output is neither an input nor another output, by any name") {
  fs::create_symlink(input, folder.path("soft"));
  fs::create_hard_link(input, folder.path("hard"));
  for (const char* name : {"in", "./in", "soft", "hard"}) {
    check_refused({folder.path(name)}, "it is the input");
  }
  check_refused({folder.path("new"), "--plot", folder.path("./new")}, "it is the output");
  CHECK(file_count() == 3);
  CHECK(copy({"/dev/null", "--plot", "/dev/null"}).status == 0);
}

TEST_CASE_METHOD(Copying, "an output's name may not promise another format") {
  check_refused({folder.path("a.npy.gz")}, "cannot write the format .gz; expected .npy");
  check_refused({folder.path("a"), "--plot", folder.path("m.PNG")}, "expected .svg");
  CHECK(copy({folder.path("a.NPY"), "--plot", folder.path("plot.1000")}).status == 0);
}

TEST_CASE_METHOD(Copying, "an existing output keeps its permissions and its links") {
  const std::string output = folder.write("out", "old");
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(output, mode);
  SECTION("alone") {
    CHECK(copy({output}).status == 0);
    CHECK(file_count() == 2);
  }
  SECTION("with a hard link") {
    fs::create_hard_link(output, folder.path("twin"));
    CHECK(copy({output}).status == 0);
    CHECK((read_bytes(folder.path("twin")) == content));
    CHECK(file_count() == 3);
  }
  CHECK((read_bytes(output) == content));
  CHECK(fs::status(output).permissions() == mode);
}

TEST_CASE_METHOD(Copying, "an output that cp would refuse is refused") {
  fs::create_symlink(folder.path("absent"), folder.path("dangling"));
  check_refused({folder.path("dangling")}, "a link to nothing");
  check_refused({folder.path("out"), "--plot", folder.path("absent/plot")}, "No such file");
  CHECK(file_count() == 2);
  if (geteuid() != 0) { // Root may write any file.
    fs::permissions(folder.write("kept", "old"), fs::perms::owner_read);
    check_refused({folder.path("kept")}, "Permission denied");
  }
}

TEST_CASE_METHOD(Copying, "a pipe and standard output are written directly") {
  const std::string pipe = folder.path("pipe");
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  auto writer = std::async(std::launch::async, [&] { return copy({pipe}).status; });
  CHECK((read_bytes(pipe) == content));
  CHECK(writer.get() == 0);

  // Standard output is a file here, and the report follows the output in it.
  CHECK((copy({"/dev/stdout"}).out == content + "copied  yes\n"));
}

TEST_CASE_METHOD(Copying, "a signal or a size limit leaves the old file and nothing else") {
  const std::string output = folder.write("out", "old");
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, SIG_DFL); // A job in the background inherits SIGINT as ignored.
    CHECK(copy({output, "--signal", std::to_string(signal)}).status == 128 + signal);
  }
  check_refused({output, "--size-limit", "1000"}, "File too large");
  CHECK(read_bytes(output) == "old");
  CHECK(file_count() == 2);
}

} // namespace tercet::test
