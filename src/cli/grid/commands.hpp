// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/shell/module.hpp"

namespace tercet::cli {

Command grid_density_command();
Command grid_replay_command();
Bench grid_bench();

} // namespace tercet::cli
