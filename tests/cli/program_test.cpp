#include "support/program.hpp"

#include <catch2/catch_test_macros.hpp>

using tercet::test::run_program;

TEST_CASE("info gives the version, backend, device and SIMD width") {
  const auto result = run_program({"info", "--json"});
  CHECK(result.status == 0);
  CHECK(result.err.empty());
  CHECK(run_program({"--version"}).out == "tercet " + result.text("/version") + '\n');
  CHECK_FALSE(result.text("/backend").empty());
  CHECK_FALSE(result.text("/device").empty());
  CHECK(result.number("/simd_width") >= 1);
}

TEST_CASE("the demo passes its checks") {
  const auto result = run_program({"demo", "--json"});
  CAPTURE(result.out, result.err);
  CHECK(result.status == 0);
  CHECK(result.text("/results/0/passed") == "true");
}
