// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/shell/module.hpp"

namespace tercet::cli {

/// The names of the files that a command was given to read.
std::vector<std::string> input_paths(const Command& command);

/// Collective. Throws unless each input looks the same to all `ranks()`. One name can lead to
/// several files, as on the machines' local disks, and each rank reads only its part.
void check_inputs_are_shared(const Command& command);

} // namespace tercet::cli
