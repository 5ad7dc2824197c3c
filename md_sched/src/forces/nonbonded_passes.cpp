// SPDX-License-Identifier: BSD-3-Clause

// Chooses the kernel for a force field's terms. Most of the module's kernels are compiled here.

#include "forces/nonbonded_state.hpp"
#include "forces/term_checks.hpp"

#include <tercet/md_sched/detail/traversal.hpp>

namespace tercet::md_sched::detail {
namespace {

template <class Real>
void run_terms(const ExecutionSpace& exec, ListState& list, const AnyPositions& positions,
               const NonbondedState& terms, const AnyView<Real* [3]>& forces,
               const Extras<Real>& extras) {
  const WorkspaceLock lock(exec, *list.mutex);
  const NonbondedTables<Real>& tables = terms.tables<Real>();
  require(terms.options.cutoff == list.cutoff, "terms: expected the list's cutoff of ", list.cutoff,
          " Å, got ", terms.options.cutoff);
  require(terms.serial > list.atoms_serial,
          "terms: expected terms that were made after the list's last build, which changed its "
          "atoms; call make_terms again");
  require_size("terms", tables.types, list.atom_count);
  const auto add_terms = [&] { add_excluded_terms(exec, list, positions, terms, extras); };
  std::function<void()> excluded_terms;
  if (terms.options.correct_exclusions || !terms.host_exceptions.partner.empty()) {
    check_excluded_terms(list, terms);
    excluded_terms = std::cref(add_terms);
  }
  const auto run = [&](const auto& potential) {
    run_traversal(exec, list, positions, potential, forces, extras, excluded_terms);
  };
  // Only the most general potential is compiled for wide lists and for the atoms' sums.
  const bool general = (sizeof(Real) == 4 && list.wide) || wants_atom_sums(extras);
  const bool simple = !general && !has_switch(tables.form) && !tables.long_series;
  const bool guarded = general || terms.has_idle_pairs;
  if (simple && guarded) {
    run(NonbondedPotential<Real, true, true>{tables});
  } else if (simple) {
    run(NonbondedPotential<Real, true, false>{tables});
  } else if (guarded) {
    run(NonbondedPotential<Real, false, true>{tables});
  } else {
    run(NonbondedPotential<Real, false, false>{tables});
  }
}

} // namespace

void run_nonbonded(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions,
                   const Nonbonded& terms, const AnyView<float* [3]>& forces,
                   const Extras<float>& extras) {
  run_terms(exec, state_of(list), positions, state_of(terms), forces, extras);
}

void run_nonbonded(const ExecutionSpace& exec, const PairList& list, const AnyPositions& positions,
                   const Nonbonded& terms, const AnyView<double* [3]>& forces,
                   const Extras<double>& extras) {
  run_terms(exec, state_of(list), positions, state_of(terms), forces, extras);
}

} // namespace tercet::md_sched::detail
