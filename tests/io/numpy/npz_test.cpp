// SPDX-License-Identifier: BSD-3-Clause

#include "support/archive.hpp"
#include "support/files.hpp"
#include <tercet/io/npy.hpp>
#include <tercet/io/npz.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <sys/stat.h>

#include <fstream>
#include <future>

using Catch::Matchers::ContainsSubstring;
using namespace tercet;

namespace {

std::string archive_bytes(bool compressed) {
  const test::ScratchFolder folder;
  test::write_npz(folder.path("a.npz"), {{"x", io::format_npy({3}, std::vector{1, 2, 3})}},
                  compressed);
  return test::read_bytes(folder.path("a.npz"));
}

/// Where the zip directory's first entry keeps its checksum and its unpacked size.
constexpr std::size_t checksum_field = 16;
constexpr std::size_t size_field = 24;

std::string with_flipped_bit(std::string archive, std::size_t field_byte) {
  archive[archive.rfind("PK\1\2") + field_byte] ^= 0x40;
  return archive;
}

} // namespace

TEST_CASE("an archive may come through a pipe") {
  const test::ScratchFolder folder;
  const std::string pipe = folder.path("pipe");
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const auto writer = std::async(
      std::launch::async, [&] { std::ofstream(pipe, std::ios::binary) << archive_bytes(true); });
  CHECK(io::Npz(pipe).array("x").values<int>() == std::vector{1, 2, 3});
  writer.wait();
}

TEST_CASE("an archive gives its arrays by name") {
  const test::ScratchFolder folder;
  const io::Npz file(folder.write("ré s.npz", archive_bytes(GENERATE(false, true))));
  CHECK(file.contains("x"));
  CHECK_FALSE(file.contains("y"));
  CHECK(file.array("x").values<int>() == std::vector{1, 2, 3});
  CHECK_THROWS_WITH(file.array("y"), ContainsSubstring("ré s.npz: expected an array named 'y'"));
  CHECK_THROWS_WITH(file.array("x").values<int>({4}),
                    ContainsSubstring("ré s.npz: array 'x': expected shape (4,)"));
}

TEST_CASE("a damaged archive is refused with the cause") {
  const test::ScratchFolder folder;
  const std::string whole = archive_bytes(GENERATE(false, true));
  const auto read = [&](const std::string& bytes) {
    return io::Npz(folder.write("a.npz", bytes)).array("x");
  };
  CHECK_THROWS_WITH(io::Npz(folder.path("absent.npz")), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(read(whole.substr(0, whole.size() / 2)), ContainsSubstring("cannot open"));
  CHECK_THROWS_WITH(read(with_flipped_bit(whole, checksum_field)), ContainsSubstring("CRC"));
  for (const std::size_t byte : {0, 1, 3}) {
    CHECK_THROWS_WITH(read(with_flipped_bit(whole, size_field + byte)),
                      ContainsSubstring("a.npz: array 'x'"));
  }
}

TEST_CASE("an array that claims to unpack to a gigabyte is refused unread") {
  const test::ScratchFolder folder;
  const io::Npz file(folder.write("a.npz", with_flipped_bit(archive_bytes(true), size_field + 3)));
  CHECK_THROWS_WITH(file.array("x"), ContainsSubstring("beyond the limit"));
}

TEST_CASE("an archive that NumPy wrote is read") {
  const io::Npz file(test::data_path("md_sched/data/order_golden.npz"));
  const auto cases = file.array("cases").values<std::string>({9});
  CHECK(cases[0] == "dhfr_one_node");
  CHECK(file.array(cases[0] + ".dims").values<int>() == std::vector{3, 3, 3});
}

TEST_CASE("of two members with one name, the last counts") {
  const test::ScratchFolder folder;
  test::write_npz(folder.path("a.npz"), {{"x", io::format_npy({1}, std::vector{1})},
                                         {"y", io::format_npy({1}, std::vector{2})}});
  std::string bytes = test::read_bytes(folder.path("a.npz"));
  bytes[bytes.find("y.npy")] = 'x';  // in its own header
  bytes[bytes.rfind("y.npy")] = 'x'; // in the directory
  CHECK(io::Npz(folder.write("b.npz", bytes)).array("x").values<int>() == std::vector{2});
}
