// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/checks.hpp>
#include <tercet/md_sched/forces.hpp>

namespace tercet::md_sched::detail {

/// Throws unless each output of a pass has a row for each atom, and memory of its own.
template <class Real>
void check_outputs(Index atom_count, const AnyPositions& positions,
                   const AnyView<Real* [3]>& forces, const Extras<Real>& extras) {
  require_size("forces", forces, 3 * atom_count);
  require_disjoint("forces", forces, "positions", positions);
  const auto check = [&](const char* name, const auto& view, Index per_atom) {
    if (view.size() > 0) {
      require_size(name, view, per_atom * atom_count);
      require_disjoint(name, view, "positions", positions);
      require_disjoint(name, view, "forces", forces);
    }
  };
  check("atom_energies", extras.atom_energies, 1);
  check("atom_virials", extras.atom_virials, 6);
  if (wants_atom_sums(extras)) {
    require_disjoint("atom_energies", extras.atom_energies, "atom_virials", extras.atom_virials);
  }
}

} // namespace tercet::md_sched::detail
