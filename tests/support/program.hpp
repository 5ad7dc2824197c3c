// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <string>
#include <vector>

namespace tercet::test {

/// How a run of the `tercet` program ended.
struct ProgramResult {
  int status = 0;  ///< The exit status, or 128 plus the signal that killed it.
  std::string out; ///< Standard output.
  std::string err; ///< Standard error.

  /// The number at a JSON pointer into `out`, such as "/results/0/error".
  [[nodiscard]] double number(const std::string& pointer) const;

  /// The string at a JSON pointer into `out`; any other value as its JSON text.
  [[nodiscard]] std::string text(const std::string& pointer) const;
};

/// A file of the build tree.
std::string built_file(const std::string& name);

/// Runs a program, named relative to the build tree. For `tercet`, give the test RUNS_PROGRAM.
ProgramResult run_program(std::vector<std::string> arguments, const std::string& name = "tercet");

} // namespace tercet::test
