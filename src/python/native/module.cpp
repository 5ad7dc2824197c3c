// SPDX-License-Identifier: BSD-3-Clause

// tercet._native, which only the package's own Python code calls.

#include "bindings.hpp"

NB_MODULE(_native, native) { // NOLINT(performance-unnecessary-value-param)
  using namespace tercet::python;
  // An object may outlive the interpreter, in a daemon thread or another library's cache.
  nanobind::set_leak_warnings(false);
  bind_calls(native);
  bind_arrays(native);
  bind_grid(native);
  bind_density(native);
  bind_fields(native);
  bind_lattice_files(native);
  bind_solver(native);
  bind_hadrons(native);
  bind_pairs(native);
  bind_forces(native);
  bind_order(native);
}
