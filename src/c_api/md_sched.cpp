// SPDX-License-Identifier: BSD-3-Clause

#include "c_api/md_handles.hpp"

#include <tercet/core/detail/launch.hpp>
#include <tercet/md_sched/order.hpp>

#include <cstddef>

using namespace tercet::c_api;
namespace md = tercet::md_sched;
using tercet::ExecutionSpace;
using tercet::Index;
using tercet::View;

static_assert(sizeof(tercet_patch) == sizeof(md::Patch) &&
              offsetof(tercet_patch, rank) == offsetof(md::Patch, rank));
static_assert(sizeof(tercet_compute) == sizeof(md::Compute) &&
              offsetof(tercet_compute, shift) == offsetof(md::Compute, shift));

namespace tercet::c_api {

template <class Real>
struct DeliverNumbers {
  const Real* from;
  double* to;
  bool add;

  KOKKOS_FUNCTION void operator()(Index k) const { to[k] = add ? to[k] + from[k] : from[k]; }
};

} // namespace tercet::c_api

namespace {

/// Changes nothing if the parameters are refused.
void adopt_parameters(const ExecutionSpace& exec, tercet_pair_list& state, TermParameters given) {
  if (given.options) {
    given.options->correct_exclusions = given.correct_exclusions;
    state.terms = md::Nonbonded(
        exec, {given.charges, given.types, given.c12, given.c6, given.exceptions}, *given.options);
  }
  state.parameters = std::move(given);
}

/// The caller's arrays with a row for each atom; the last two may be null.
struct AtomOutputs {
  double* forces;
  double* energies;
  double* virials;
  bool add;
};

/// The caller's arrays change only once the pass has succeeded.
template <class Real>
void run_forces_in(const ExecutionSpace& exec, tercet_pair_list& state, const md::Nonbonded& terms,
                   const double* positions, const AtomOutputs& out, md::Totals* totals) {
  const Index atoms = state.atoms;
  const Index energies = out.energies != nullptr ? atoms : 0;
  const Index virials = out.virials != nullptr ? atoms : 0;
  const CallerArray<double> arrays[] = {{exec, "forces", out.forces, 3 * atoms},
                                        {exec, "atom_energies", out.energies, energies},
                                        {exec, "atom_virials", out.virials, 6 * virials}};
  if (const Index needed = 3 * atoms + energies + 6 * virials;
      static_cast<Index>(state.results.size()) < needed) {
    state.results = tercet::allocate<double*>(exec, "tercet::c_api::forces", needed);
  }
  Real* results = reinterpret_cast<Real*>(state.results.data());
  md::compute_forces(exec, state.list, move_atoms(exec, state, positions).view(), terms,
                     tercet::AnyView<Real* [3]>(results, {atoms, 3}, {3, 1}), {
                       .totals = totals, .checked = true,
                       .atom_energies = {results + 3 * atoms, {energies}, {1}}, .atom_virials = {
                         results + 3 * atoms + energies,
                         {virials, 6},
                         {6, 1}
                       }
                     });
  for (const CallerArray<double>& array : arrays) {
    const View<double*>& to = out.add ? array.load() : array.room();
    Kokkos::parallel_for("tercet::c_api::deliver",
                         tercet::detail::RangePolicy<>(exec, 0, to.size()),
                         DeliverNumbers<Real>{results, to.data(), out.add});
    array.store();
    results += to.size();
  }
}

/// Writes the virial if there is room for it, and returns the totals if they are wanted.
md::Totals run_forces(const ExecutionSpace& exec, tercet_pair_list* list, const double* positions,
                      int precision, const AtomOutputs& out, bool with_energy, double* virial) {
  tercet_pair_list& state = find("list", list);
  if (!state.terms) {
    tercet::fail("list: expected one with terms; call tercet_set_terms");
  }
  const md::Nonbonded& terms = *state.terms;
  tercet::require(precision == TERCET_DOUBLE || precision == TERCET_FLOAT,
                  "precision: expected TERCET_DOUBLE or TERCET_FLOAT, got ", precision);
  md::Totals totals;
  (precision == TERCET_DOUBLE
       ? run_forces_in<double>
       : run_forces_in<float>)(exec, state, terms, positions, out,
                               with_energy || virial != nullptr ? &totals : nullptr);
  for (int i = 0; i < 9 && virial != nullptr; ++i) {
    virial[i] = totals.virial[i / 3][i % 3];
  }
  return totals;
}

} // namespace

int tercet_pair_list_create(const double cell[9], const int periodic[3], int atoms,
                            const double* positions, double cutoff, double skin,
                            int64_t exclusion_count, const int* exclusions,
                            tercet_pair_list** list) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet::require(atoms >= 0, "atoms: expected 0 or more, got ", atoms);
    const md::Box box = box_of(cell, periodic);
    const CallerPositions loaded(exec, positions, atoms);
    const md::PatchGrid grid = md::make_patch_grid(exec, box, loaded.view(),
                                                   {.cutoff = cutoff, .skin = skin, .padding = 0});
    const CallerArray<md::AtomPair> excluded(exec, "exclusions", exclusions, exclusion_count);
    md::PairList made(exec, grid, atoms, {cutoff, skin, excluded.load()});
    md::build_list(exec, made, loaded.view());
    create("list", list, std::move(made), box, cutoff, atoms);
  });
}

int tercet_set_atoms(tercet_pair_list* list, int atoms, int ghosts, int64_t exclusion_count,
                     const int* exclusions) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet_pair_list& state = find("list", list);
    const CallerArray<md::AtomPair> excluded(exec, "exclusions", exclusions, exclusion_count);
    md::set_atoms(exec, state.list, {atoms, ghosts, excluded.load()});
    state.atoms = atoms;
    state.parameters = {};
    state.terms.reset();
  });
}

int tercet_set_cell(tercet_pair_list* list, const double cell[9]) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet_pair_list& state = find("list", list);
    const md::Box box(lattice_of(cell),
                      {state.box.periodic(0), state.box.periodic(1), state.box.periodic(2)});
    md::set_cell(exec, state.list, box.lattice());
    state.box = box;
  });
}

int tercet_count_pairs(tercet_pair_list* list, const double* positions, int64_t* pairs) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const tercet_pair_list& state = find("list", list);
    non_null("pairs", pairs);
    *pairs = md::count_pairs(exec, state.list, move_atoms(exec, state, positions).view());
  });
}

int tercet_set_terms(tercet_pair_list* list, const tercet_terms* terms, const double* charges,
                     const int* types, int type_count, const double* c12, const double* c6) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet_pair_list& state = find("list", list);
    const tercet_terms& form = *non_null("terms", terms);
    tercet::require(type_count >= 1 && type_count <= 4096, "type_count: expected 1 to 4096, got ",
                    type_count);
    const Index entries = Index{type_count} * type_count;
    TermParameters given = state.parameters;
    given.options = md::NonbondedOptions{state.cutoff,
                                         static_cast<md::LennardJones>(form.lj),
                                         static_cast<md::Coulomb>(form.coulomb),
                                         form.switch_distance,
                                         form.ewald_alpha,
                                         form.dielectric,
                                         form.coulomb_constant};
    given.charges = host_copy<double>(exec, "charges", charges, state.atoms);
    given.types = host_copy<int>(exec, "types", types, state.atoms);
    given.c12 = host_copy<double>(exec, "c12", c12, entries);
    given.c6 = host_copy<double>(exec, "c6", c6, entries);
    adopt_parameters(exec, state, std::move(given));
  });
}

int tercet_set_exceptions(tercet_pair_list* list, int correct_exclusions, int64_t count,
                          const int* pairs, const double* parameters) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet_pair_list& state = find("list", list);
    const auto atoms = host_copy<md::AtomPair>(exec, "pairs", pairs, count);
    const auto rows = host_copy<md::Vector>(exec, "parameters", parameters, count);
    TermParameters given = state.parameters;
    given.correct_exclusions = correct_exclusions != 0;
    given.exceptions.clear();
    for (Index k = 0; k < count; ++k) {
      given.exceptions.push_back({atoms[k].i, atoms[k].j, rows[k][0], rows[k][1], rows[k][2]});
    }
    adopt_parameters(exec, state, std::move(given));
  });
}

int tercet_forces(tercet_pair_list* list, const double* positions, int precision, double* forces,
                  double energy[2], double virial[9]) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const md::Totals totals =
        run_forces(exec, list, positions, precision, {forces, nullptr, nullptr, false},
                   energy != nullptr, virial);
    if (energy != nullptr) {
      energy[0] = totals.energy[0] + totals.exception_energy[0];
      energy[1] = totals.energy[1] + totals.exception_energy[1] + totals.exclusion_energy;
    }
  });
}

int tercet_forces_in_detail(tercet_pair_list* list, const double* positions, int precision, int add,
                            double* forces, double energy[5], double virial[9],
                            double* atom_energies, double* atom_virials) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const md::Totals totals =
        run_forces(exec, list, positions, precision,
                   {forces, atom_energies, atom_virials, add != 0}, energy != nullptr, virial);
    if (energy != nullptr) {
      std::copy_n(totals.energy.data(), 2, energy + TERCET_ENERGY_LJ);
      std::copy_n(totals.exception_energy.data(), 2, energy + TERCET_ENERGY_EXCEPTION_LJ);
      energy[TERCET_ENERGY_EXCLUSIONS] = totals.exclusion_energy;
    }
  });
}

int tercet_launch_order(const double cell[9], int patch_count, const tercet_patch* patches,
                        int compute_count, const tercet_compute* computes, int* order) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    const CallerArray<md::Patch> ranked(exec, "patches", patches, patch_count);
    const CallerArray<md::Compute> work(exec, "computes", computes, compute_count);
    const CallerArray<int> array(exec, "order", order, compute_count);
    md::OrderPlan plan(exec, ranked.load(), compute_count);
    md::launch_order(exec, plan, lattice_of(cell), work.load(), array.room());
    array.store();
  });
}
