// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/shell/module.hpp"

namespace tercet::cli {

/// `tercet info`.
Command info_command();

/// `tercet demo`, over the demos of all modules.
Command demo_command(const std::vector<Module>& modules);

/// `tercet bench`, over all modules with their defaults.
Command bench_command(const std::vector<Module>& modules);

/// `tercet bench MODULE`, with that module's options.
Command module_bench_command(const Module& module);

} // namespace tercet::cli
