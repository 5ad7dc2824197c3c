// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Kokkos fixes its number of threads when it starts, so a test of that runs its own program again.
// The hidden test case "[.digests]" there prints a digest of each result that should repeat.

#include "support/program.hpp"

#include <tercet/core/types.hpp>

#include <catch2/catch_test_macros.hpp>

#include <iostream>
#include <sstream>

namespace tercet::test {

/// Prints a hash of the bits of values that have no padding.
template <class Values>
void print_digest(const char* name, const Values& values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.size() * sizeof(values[0]));
  std::cout << "digest of " << name << ": " << std::hash<std::string_view>()(bytes) << '\n';
}

inline void print_thread_count() {
  std::cout << "\nthreads: " << ExecutionSpace().concurrency() << '\n';
}

/// Checks that a test program, named relative to the build tree, prints the same digests for
/// several numbers of threads.
inline void check_digests_repeat(const std::string& program) {
  const auto digests = [&](int threads) {
    const std::string count = std::to_string(threads);
    const auto result =
        run_program({"-c",
                     "OMP_WAIT_POLICY=passive OMP_DYNAMIC=false OMP_NUM_THREADS=" + count +
                         " KOKKOS_NUM_THREADS=" + count + R"( "$0" '[digests]')",
                     built_file(program)},
                    "/bin/sh");
    REQUIRE(result.status == 0);
    if (std::string_view(ExecutionSpace::name()) == "OpenMP") {
      CHECK(result.out.find("threads: " + count + '\n') != std::string::npos);
    }
    std::vector<std::string> lines;
    std::istringstream out(result.out);
    for (std::string line; std::getline(out, line);) {
      if (line.starts_with("digest")) {
        lines.push_back(line);
      }
    }
    return lines;
  };
  const auto one = digests(1);
  REQUIRE_FALSE(one.empty());
  for (const int threads : {2, 3, 7}) {
    CAPTURE(threads);
    CHECK(digests(threads) == one);
  }
}

} // namespace tercet::test
