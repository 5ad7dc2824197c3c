// SPDX-License-Identifier: BSD-3-Clause

#include "support/program.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <cstdlib>

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Words = std::vector<std::string>;

namespace {

tercet::test::ProgramResult run(const Words& arguments) {
  return tercet::test::run_program(arguments, "tests/sample_program");
}

} // namespace

TEST_CASE("a report is aligned text, and nothing else is printed") {
  const auto result = run({"sample", "echo", "hello"});
  CHECK(result.status == 0);
  CHECK(result.err.empty());
  CHECK(result.out == "word       hello\n"
                      "the count  3\n"
                      "scale      -\n"
                      "loud       no\n"
                      "\n"
                      "name  time\n"
                      "é     2.5 ms\n");
}

TEST_CASE("options reach the command, and JSON keeps their types") {
  const auto result = run({"sample", "echo", "12", "-n", "-7", "--scale=0.1", "--loud", "--json"});
  CHECK_THROWS(result.number("/word"));
  CHECK(result.number("/the_count") == -7);
  CHECK(result.number("/scale") == 0.1);
  CHECK(result.text("/loud") == "true");
  CHECK(result.number("/rows/0/seconds") == 0.0025);
  CHECK(run({"--json", "sample", "echo", "x"}).text("/scale") == "null");
}

TEST_CASE("a list of numbers ends at the first other word") {
  for (Words words :
       {Words{"--list", "8", "-1", "name"}, Words{"--list", "8", "-1", "name", "-n", "2"},
        Words{"--list=8", "-1", "name"}, Words{"--list", "-1", "--", "name"},
        Words{"name", "--list", "8", "-1", "--loud"}}) {
    CAPTURE(words);
    words.insert(words.begin(), {"sample", "echo", "--json"});
    const auto result = run(words);
    CHECK(result.text("/word") == "name");
    CHECK(result.number("/last") == -1);
  }
}

TEST_CASE("user text stays text") {
  const std::string word = "a\"\\\n\033[1m\xff";
  CHECK(run({"sample", "echo", word, "--json"}).text("/word") == "a\"\\\n\033[1m\uFFFD");
  const std::string shown = "a\"\\\uFFFD\uFFFD[1m\uFFFD\n";
  CHECK_THAT(run({"sample", "echo", word}).out, ContainsSubstring(shown));
  CHECK(run({"sample", "echo", word, "--outcome", "throw"}).err == "tercet: cannot take " + shown);
}

TEST_CASE("a failed check prints the report and gives status 1") {
  const auto result = run({"sample", "echo", "x", "--outcome", "fail", "--json"});
  CHECK(result.status == 1);
  CHECK(result.text("/word") == "x");
  CHECK(result.err == "tercet: check failed: as asked\n");
}

TEST_CASE("bad input gives status 2, its cause and no result") {
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "expected a command"},
      {{"sample"}, "echo"},
      {{"nonsense"}, "nonsense"},
      {{"info", "demo"}, "demo"},
      {{"bench", "nonsense"}, "nonsense"},
      {{"sample", "echo"}, "WORD"},
      {{"sample", "echo", "x", "--count", "2.5"}, "--count"},
      {{"sample", "echo", "x", "--count", "4294967297"}, "--count"},
      {{"sample", "echo", "x", "--count", ""}, "--count"},
      {{"sample", "echo", "x", "--scale", "1,5"}, "--scale"},
      {{"sample", "echo", "x", "--outcome", "maybe"}, "maybe"},
      {{"sample", "echo", "x", "--outcome", "throw"}, "cannot take x"}};
  for (const auto& [arguments, cause] : cases) {
    CAPTURE(arguments);
    const auto result = run(arguments);
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    CHECK_THAT(result.err, ContainsSubstring(cause));
  }
}

TEST_CASE("a leading zero does not make an integer octal") {
  CHECK(run({"sample", "echo", "x", "--count", "010", "--json"}).number("/the_count") == 10);
}

TEST_CASE("help shows an example and --json at every level") {
  for (Words arguments : std::vector<Words>{{},
                                            {"info"},
                                            {"demo"},
                                            {"bench"},
                                            {"bench", "sample"},
                                            {"sample"},
                                            {"sample", "echo"}}) {
    arguments.emplace_back("--help");
    const auto result = run(arguments);
    CHECK(result.status == 0);
    CHECK_THAT(result.out, ContainsSubstring("Example:") && ContainsSubstring("--json"));
  }
}

TEST_CASE("the demo fails on an error beyond the tolerance or not a number") {
  for (const auto& [error, status] : {std::pair{"1e-7", 0}, {"1e-5", 1}, {"nan", 1}}) {
    setenv("SAMPLE_ERROR", error, 1);
    const auto result = run({"demo", "--json"});
    unsetenv("SAMPLE_ERROR");
    CHECK(result.status == status);
    CHECK(result.text("/results/0/passed") == (status == 0 ? "true" : "false"));
  }
}

TEST_CASE("a bench sets each row beside the limit that binds it") {
  const auto result = run({"bench", "sample", "--bytes", "8e9", "--json"});
  const double copy_seconds = 8 / result.number("/copy_gb_per_s");
  CHECK(result.number("/results/0/gb_per_s") == Approx(4));
  CHECK(result.number("/results/0/limit_seconds") == Approx(copy_seconds));
  CHECK(result.number("/results/0/percent_of_limit") == Approx(100 * copy_seconds / 2));
  CHECK(result.number("/results/1/gflop_per_s") == Approx(3));
  CHECK(result.number("/results/1/limit_seconds") == Approx(6 / result.number("/fma_gflop_per_s")));
  CHECK(result.text("/results/2/limit_seconds") == "null");
}
