// SPDX-License-Identifier: BSD-3-Clause

#include "cli/md/commands.hpp"

namespace tercet::cli {

Module md_module() {
  return {.name = "md",
          .summary = "Pair lists, forces and their order, for molecular dynamics",
          .commands = {md_forces_command(), md_neighbours_command(), md_order_command(),
                       md_schedule_command()},
          .demo = md_demo,
          .bench = md_bench()};
}

} // namespace tercet::cli
