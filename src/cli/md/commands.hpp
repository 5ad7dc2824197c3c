// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/shell/module.hpp"

namespace tercet::cli {

/// `tercet md order`.
Command md_order_command();

/// `tercet md schedule`.
Command md_schedule_command();

/// `tercet md forces`.
Command md_forces_command();

/// `tercet md neighbours`.
Command md_neighbours_command();

/// The md row of `tercet demo`.
std::vector<DemoRow> md_demo();

/// `tercet bench md`.
Bench md_bench();

} // namespace tercet::cli
