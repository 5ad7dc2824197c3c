// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/shell/module.hpp"

namespace tercet::cli {

/// Parses the command line, runs the command that it names and prints the result. Returns the exit
/// status: 0, 1 for a failed check, or 2 for bad input.
int run_shell(const std::vector<Module>& modules, int argc, const char* const* argv);

} // namespace tercet::cli
