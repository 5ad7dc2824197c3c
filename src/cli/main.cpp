// SPDX-License-Identifier: BSD-3-Clause

#include "cli/shell/shell.hpp"

int main(int argc, char** argv) {
  using namespace tercet::cli;
  return run_shell({grid_module(), lattice_module(), md_module()}, argc, argv);
}
