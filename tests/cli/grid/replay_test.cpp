// SPDX-License-Identifier: BSD-3-Clause

// `tercet grid replay`, on recorded data and on a task file that is worked out by hand.

#include "support/files.hpp"
#include "support/program.hpp"
#include "support/task_sample.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <filesystem>
#include <regex>

namespace tercet::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Replays all files with this ending in a folder of recorded data.
void replay_all(const std::string& folder, const std::string& ending, std::size_t at_least,
                double derivative_tolerance) {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(data_path(folder))) {
    if (entry.path().extension() == ending) {
      const ProgramResult result = run_program({"grid", "replay", entry.path(), "--json"});
      INFO(result.out << result.err);
      CHECK(result.status == 0);
      CHECK(result.number("/results/0/grid_error") <= 1e-12);
      CHECK(result.number("/results/0/hab_error") <= 1e-12);
      CHECK(result.number("/results/0/forces_error") <= derivative_tolerance);
      CHECK(result.number("/results/0/virial_error") <= derivative_tolerance);
      ++count;
    }
  }
  CHECK(count >= at_least);
}

ProgramResult replay_changed(const std::string& pattern, const std::string& replacement) {
  const ScratchFolder folder;
  const std::string text = std::regex_replace(one_point_task, std::regex(pattern), replacement);
  return run_program({"grid", "replay", folder.write("sample.task", text)});
}

} // namespace

TEST_CASE("every recorded CP2K case is reproduced") {
  replay_all("grid/cases", ".npz", 8, 1e-10);
}

TEST_CASE("every recorded CP2K product is reproduced") {
  // The files' own rounding reaches 1e-9: ortho_density_l3333 stores that for a zero force.
  replay_all("grid/tasks", ".task", 13, 1e-8);
}

TEST_CASE("a task file replays however it was saved") {
  CHECK(replay_changed("^$", "").status == 0);
  CHECK(replay_changed("\n", " \r\n\r\n").status == 0);
  CHECK(replay_changed("e([+-])", "D$1").status == 0);
  CHECK(replay_changed(" ", "\t").status == 0);
  CHECK(replay_changed("radius", "RADIUS").status == 0);
}

TEST_CASE("a wrong answer fails the check, and a broken file is bad input") {
  CHECK(replay_changed("grid 1 2 3 -3", "grid 1 2 3 -3.00001").status == 1);
  CHECK(replay_changed("force_b 0", "force_b 1e-6").status == 1);
  const auto message = [](const std::string& pattern, const std::string& replacement) {
    const ProgramResult result = replay_changed(pattern, replacement);
    CHECK(result.status == 2);
    return result.err;
  };
  CHECK_THAT(message("grid 1 2 3", "grid 1 2 4"), ContainsSubstring("sample.task:32"));
  CHECK_THAT(message("#THE_END", ""), ContainsSubstring("#the_end"));
  CHECK_THAT(message("func 100", "func 123"), ContainsSubstring("sample.task: func"));
  CHECK_THAT(message("radius 7.5e-01", "radius 1e9"), ContainsSubstring("radius"));
  CHECK_THAT(message("npts_local 4 4 4", "npts_local 9999 9999 9999"), ContainsSubstring("points"));
  CHECK(run_program({"grid", "replay", "missing.npz"}).status == 2);
}

TEST_CASE("the benchmark times a peer beside Tercet") {
  const std::string recorded = data_path("grid/cases/h2o_molecule.npz");
  const ProgramResult result = run_program(
      {"bench", "grid", recorded, "--peer", built_file(TERCET_DROP_IN), "--repeat", "1", "--json"});
  INFO(result.err);
  REQUIRE(result.status == 0);
  CHECK(result.text("/results/5/name") == "grid collocate");
  CHECK(result.number("/results/5/speedup") ==
        result.number("/results/5/peer_seconds") / result.number("/results/5/seconds"));
  CHECK(run_program({"bench", "grid", recorded, "--peer", recorded}).status == 2);
}

} // namespace tercet::test
