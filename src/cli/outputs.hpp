#pragma once

// What keeps a command from losing a file.

#include "cli/module.hpp"

namespace tercet::cli {

/// Throws unless each of the command's outputs can be written, has a name that suits its format,
/// and is neither an input nor another output.
void check_outputs(const Command& command);

/// Makes a signal that ends the program remove its unfinished outputs first, and makes a limit on
/// the size of files an ordinary error.
void clean_up_on_signals();

} // namespace tercet::cli
