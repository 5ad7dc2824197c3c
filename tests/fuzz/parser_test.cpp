// SPDX-License-Identifier: BSD-3-Clause

#include "fuzz/parsers.hpp"

#include <tercet/core/error.hpp>

#include <catch2/catch_test_macros.hpp>

namespace tercet::test {
namespace {

/// Anything thrown but an Error fails the test.
bool accepts(const Parser& parser, const std::string& bytes) {
  try {
    parser.read(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

TEST_CASE("each parser reads its seeds, and copes with every cut and with changed bytes") {
  for (const Parser& parser : parsers()) {
    for (const std::string& seed : parser.seeds()) {
      CAPTURE(parser.name, seed.substr(0, 60));
      REQUIRE_NOTHROW(parser.read(seed));
      std::size_t refused = 0;
      for (std::size_t at = 0; at < seed.size(); at += 1 + seed.size() / 500) {
        CAPTURE(at);
        refused += accepts(parser, seed.substr(0, at)) ? 0 : 1;
        std::string changed = seed;
        changed[at] = "9\xff -"[at % 4];
        refused += accepts(parser, changed) ? 0 : 1;
      }
      CHECK(refused > 0);
    }
  }
}

} // namespace
} // namespace tercet::test
