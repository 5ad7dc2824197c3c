// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// What keeps a command from losing a file.

#include "cli/shell/module.hpp"

namespace tercet::cli {

/// Throws unless each output can be written, has a name that suits its format,
/// and is neither an input nor another output.
void check_outputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs);

/// Makes a signal that ends the program remove its unfinished outputs first, and makes a limit on
/// the size of files an ordinary error.
void clean_up_on_signals();

} // namespace tercet::cli
