#include "cli/md.hpp"

namespace tercet::cli {

Module md_module() {
  return {.name = "md",
          .summary = "Patches, computes and their order, for molecular dynamics",
          .commands = {md_order_command(), md_schedule_command()},
          .demo = md_demo,
          .bench = md_bench()};
}

} // namespace tercet::cli
