#include "c_api/caller_array.hpp"
#include "c_api/calls.hpp"

#include <tercet/core/detail/launch.hpp>
#include <tercet/md_sched/nonbonded.hpp>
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

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct tercet_pair_list : Object {
  static constexpr const char* name = "pair list";
  tercet_pair_list(md::PairList&& made, double range, const View<double* [3]>& room)
      : list(std::move(made)), cutoff(range), positions(room) {}

  md::PairList list;
  double cutoff;
  View<double* [3]> positions;
  View<double* [3]> forces; // room for either precision
  std::optional<md::Nonbonded> terms;
};

namespace tercet::c_api {

/// Between the caller's [atom][axis] and a View's [axis][atom].
template <class From, class To>
struct CopyVectors {
  From from;
  To to;

  KOKKOS_FUNCTION void operator()(Index atom) const {
    for (int axis = 0; axis < 3; ++axis) {
      to(atom, axis) = from(atom, axis);
    }
  }
};

} // namespace tercet::c_api

namespace {

using ByAtom = Kokkos::View<double* [3], Kokkos::LayoutRight, tercet::MemorySpace>;

template <class From, class To>
void copy_vectors(const ExecutionSpace& exec, const From& from, const To& to) {
  Kokkos::parallel_for("tercet::c_api::copy_vectors",
                       tercet::detail::RangePolicy<>(exec, 0, to.extent(0)),
                       CopyVectors<From, To>{from, to});
}

md::Lattice lattice_of(const double* cell) {
  non_null("cell", cell);
  return {{cell[0], cell[1], cell[2]}, {cell[3], cell[4], cell[5]}, {cell[6], cell[7], cell[8]}};
}

void load_positions(const ExecutionSpace& exec, const double* positions,
                    const View<double* [3]>& to) {
  const CallerArray<double> array(exec, "positions", positions, static_cast<Index>(to.size()));
  copy_vectors(exec, ByAtom(array.load().data(), to.extent(0)), to);
  exec.fence("tercet::c_api::positions");
}

void move_atoms(const ExecutionSpace& exec, tercet_pair_list& state, const double* positions) {
  load_positions(exec, positions, state.positions);
  if (md::needs_rebuild(exec, state.list, state.positions)) {
    md::build_list(exec, state.list, state.positions);
  }
}

template <class Real>
void forces_in(const ExecutionSpace& exec, tercet_pair_list& state, const md::Nonbonded& terms,
               const ByAtom& out, md::Totals* totals) {
  const View<Real* [3]> forces(reinterpret_cast<Real*>(state.forces.data()), out.extent(0));
  md::compute_forces(exec, state.list, state.positions, terms, forces,
                     {.totals = totals, .checked = true});
  copy_vectors(exec, forces, out);
}

} // namespace

int tercet_pair_list_create(const double cell[9], const int periodic[3], int atoms,
                            const double* positions, double cutoff, double skin,
                            int64_t exclusion_count, const int* exclusions,
                            tercet_pair_list** list) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    non_null("periodic", periodic);
    tercet::require(atoms >= 0, "atoms: expected 0 or more, got ", atoms);
    const md::Box box(lattice_of(cell), {periodic[0] != 0, periodic[1] != 0, periodic[2] != 0});
    const auto room = tercet::allocate<double* [3]>(exec, "tercet::c_api::positions", atoms);
    load_positions(exec, positions, room);
    const md::PatchGrid grid =
        md::make_patch_grid(exec, box, room, {.cutoff = cutoff, .skin = skin, .padding = 0});
    const CallerArray<md::AtomPair> excluded(exec, "exclusions", exclusions, exclusion_count);
    md::PairList made(exec, grid, atoms, {cutoff, skin, excluded.load()});
    md::build_list(exec, made, room);
    create("list", list, std::move(made), cutoff, room);
  });
}

int tercet_set_cell(tercet_pair_list* list, const double cell[9]) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    md::set_cell(exec, find("list", list).list, lattice_of(cell));
  });
}

int tercet_count_pairs(tercet_pair_list* list, const double* positions, int64_t* pairs) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet_pair_list& state = find("list", list);
    non_null("pairs", pairs);
    move_atoms(exec, state, positions);
    *pairs = md::count_pairs(exec, state.list, state.positions);
  });
}

int tercet_set_terms(tercet_pair_list* list, const tercet_terms* terms, const double* charges,
                     const int* types, int type_count, const double* c12, const double* c6) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet_pair_list& state = find("list", list);
    const tercet_terms& form = *non_null("terms", terms);
    tercet::require(type_count >= 1 && type_count <= 4096, "type_count: expected 1 to 4096, got ",
                    type_count);
    const auto on_host = [&]<class T>(const char* name, const T* values, Index count) {
      return tercet::to_host(exec, CallerArray<T>(exec, name, values, count).load());
    };
    const Index atoms = state.positions.extent_int(0);
    const Index entries = Index{type_count} * type_count;
    state.forces = tercet::allocate<double* [3]>(exec, "tercet::c_api::forces", atoms);
    state.terms = md::Nonbonded(exec,
                                {on_host("charges", charges, atoms), on_host("types", types, atoms),
                                 on_host("c12", c12, entries), on_host("c6", c6, entries)},
                                {state.cutoff, static_cast<md::LennardJones>(form.lj),
                                 static_cast<md::Coulomb>(form.coulomb), form.switch_distance,
                                 form.ewald_alpha, form.dielectric, form.coulomb_constant});
  });
}

int tercet_forces(tercet_pair_list* list, const double* positions, int precision, double* forces,
                  double energy[2], double virial[9]) {
  return call(__func__, [&](const ExecutionSpace& exec) {
    tercet_pair_list& state = find("list", list);
    if (!state.terms) {
      tercet::fail("list: expected one with terms; call tercet_set_terms");
    }
    const md::Nonbonded& terms = *state.terms;
    tercet::require(precision == TERCET_DOUBLE || precision == TERCET_FLOAT,
                    "precision: expected TERCET_DOUBLE or TERCET_FLOAT, got ", precision);
    const Index atoms = state.positions.extent_int(0);
    const CallerArray<double> array(exec, "forces", forces, 3 * atoms);
    move_atoms(exec, state, positions);
    md::Totals totals;
    (precision == TERCET_DOUBLE
         ? forces_in<double>
         : forces_in<float>)(exec, state, terms, ByAtom(array.room().data(), atoms),
                             energy != nullptr || virial != nullptr ? &totals : nullptr);
    array.store();
    if (energy != nullptr) {
      std::copy_n(totals.energy.data(), 2, energy);
    }
    for (int i = 0; i < 9 && virial != nullptr; ++i) {
      virial[i] = totals.virial[i / 3][i % 3];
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
