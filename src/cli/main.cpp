#include "cli/shell.hpp"

int main(int argc, char** argv) {
  using namespace tercet::cli;
  std::vector<Module> modules;
  // grid

  // lattice
  modules.push_back(lattice_module());

  // md_sched
  modules.push_back(md_module());

  return run_shell(modules, argc, argv);
}
