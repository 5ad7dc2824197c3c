// SPDX-License-Identifier: BSD-3-Clause

// libFuzzer's entry points, for the parser TERCET_PARSER. A run starts by writing the parser's
// seeds into the first folder among its arguments.

#include "fuzz/parsers.hpp"
#include <tercet/io/file.hpp>

#include <tercet/core/error.hpp>

#include <algorithm>
#include <filesystem>

namespace {

const tercet::test::Parser& parser() {
  return *std::ranges::find(tercet::test::parsers(), TERCET_PARSER, &tercet::test::Parser::name);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose the names
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  char** const end = *argv + *argc;
  char** const corpus =
      std::find_if(*argv + 1, end, [](char* word) { return std::filesystem::is_directory(word); });
  if (corpus != end) {
    int number = 0;
    for (const std::string& seed : parser().seeds()) {
      tercet::io::write_file(*corpus + ("/seed-" + std::to_string(++number)), {seed});
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    parser().read({bytes, size});
  } catch (const tercet::Error&) {
    return 0; // the one right way to refuse
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
