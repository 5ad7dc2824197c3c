// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Each function adds the names of one file to a module.

#include <nanobind/nanobind.h>

namespace tercet::python {

void bind_calls(nanobind::module_& native);
void bind_arrays(nanobind::module_& native);
void bind_grid(nanobind::module_& native);
void bind_density(nanobind::module_& native);
void bind_fields(nanobind::module_& native);
void bind_lattice_files(nanobind::module_& native);
void bind_solver(nanobind::module_& native);
void bind_hadrons(nanobind::module_& native);
void bind_pairs(nanobind::module_& native);
void bind_forces(nanobind::module_& native);
void bind_order(nanobind::module_& native);

} // namespace tercet::python
