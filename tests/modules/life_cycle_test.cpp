// SPDX-License-Identifier: BSD-3-Clause

// What holds for every module, over the whole life of its plans: create, apply and destroy.

#include "grid/fixtures.hpp"
#include "md_sched/list_helpers.hpp"
#include "support/listener.hpp"

#include <tercet/lattice.hpp>
#include <tercet/md_sched/placement.hpp>

#include <future>

namespace tercet::test {
namespace {

using Results = std::vector<double>;

template <class DataType, class... Extents>
View<DataType> room(const ExecutionSpace& exec, Extents... extents) {
  return allocate<DataType>(exec, "tercet::test", extents...);
}

template <class ViewType>
void append(Results& results, const ExecutionSpace& exec, const ViewType& view) {
  for (const auto value : to_host(exec, view)) {
    results.push_back(Kokkos::complex<double>(value).real());
  }
}

Results live_grid(const ExecutionSpace& exec, int seed) {
  grid::test::Random random(seed);
  const grid::TaskList list =
      grid::test::random_list(random, {.orthorhombic = seed % 2 == 0, .l_most = 1, .tasks = 3});
  grid::Plan plan(exec, list);
  plan.update(exec, list);
  const auto density =
      to_device(exec, "tercet::test", grid::test::random_values(random, plan.matrix_size()));
  const auto grids = room<double*>(exec, plan.grid_size());
  const auto matrix = room<double*>(exec, plan.matrix_size());
  const grid::Derivatives derivatives{room<double*>(exec, 9), room<double*>(exec, 9)};
  grid::collocate(exec, plan, density, grids);
  grid::integrate(exec, plan, grids, density, matrix, derivatives);
  Results results;
  append(results, exec, matrix);
  append(results, exec, derivatives.virial);
  return results;
}

Results live_lattice(const ExecutionSpace& exec, int seed) {
  using namespace lattice;
  using Complex = Kokkos::complex<double>;
  const Geometry geometry{2, 2, 2, 2};
  const GaugeField gauge =
      stout_smear(exec, ape_smear(exec, random_gauge_field(exec, geometry, 0.2, seed), 2.5), {0.1});
  const Solver solver(exec, gauge, chroma_parameters(4, 1),
                      {.precision = Precision::half, .residual = 1e-2});
  const Field psi = solver.dirac_operator().make_field(exec, "tercet::test");
  make_source(exec, {}, 0, 0, psi);
  smear(exec, gauge, {.width = 1, .steps = 1}, psi);
  shift(exec, gauge, {}, psi, psi);
  apply_gamma(exec, 5, psi, psi);
  Results results{solve(exec, solver, psi, psi).residual, plaquette(exec, gauge),
                  dot(exec, psi, psi).real()};

  const auto numbers = room<Complex*>(exec, 12 * geometry.volume());
  export_field(exec, psi, numbers);
  import_field(exec, numbers, psi);
  const auto sites = room<Complex* [16]>(exec, geometry.volume());
  contract(exec, psi, psi, sites);
  append(results, exec, sites);

  const Plan plan(exec, geometry);
  const Propagator quark(std::vector(12, psi));
  const auto sums = room<Complex***>(exec, 16, 2, 1);
  mesons(exec, plan, quark, quark, sums);
  project(exec, plan, psi, psi, sums, {.update = Update::add});
  append(results, exec, sums);
  const auto pairs = room<Complex****>(exec, 1, 1, 2, 1);
  meson_fields(exec, MesonFieldPlan(exec, plan, {1, 1}), {&psi, 1}, {&psi, 1}, pairs);
  append(results, exec, pairs);
  return results;
}

Results live_md_sched(const ExecutionSpace& exec, int seed) {
  using namespace md_sched;
  constexpr int atoms = 40;
  grid::test::Random random(seed);
  Results xyz(3 * atoms);
  std::ranges::generate(xyz, [&] { return random.real(0, 14); });
  const auto coordinates = to_device(exec, "tercet::test", xyz);
  const Positions positions(coordinates.data(), atoms);
  const Box box({{14, 0, 0}, {0, 14, 0}, {0, 0, 14}}, {true, true, false});
  const PatchGrid grid =
      make_patch_grid(exec, box, positions, {.cutoff = 4, .min_atoms_per_patch = 0});

  const auto home = to_device(exec, "tercet::test", std::vector<int>(grid.patch_count()));
  const auto patches = make_patches(exec, grid, {}, home);
  const auto computes = room<Compute*>(exec, grid.compute_count());
  const auto order = room<int*>(exec, grid.compute_count());
  list_computes(exec, grid, computes);
  OrderPlan plan(exec, patches, grid.compute_count());
  launch_order(exec, plan, box.lattice(), computes, order);

  PairList list(
      exec, grid, atoms,
      {.cutoff = 4, .urgency = urgency_keys(exec, patches), .repeatable = true, .streaming = true});
  build_list(exec, list, positions);
  const Results zero{0.0};
  const Nonbonded terms(exec, {Results(atoms, 0.1), std::vector<int>(atoms), zero, zero},
                        {.cutoff = 4, .coulomb = Coulomb::plain});
  const auto forces = room<double* [3]>(exec, atoms);
  Totals totals;
  compute_forces(exec, list, positions, terms, forces, {&totals, [](int, auto) {}});
  Results results{totals.energy[1],
                  static_cast<double>(export_pairs(exec, list, positions).atoms.size())};
  append(results, exec, order);
  append(results, exec, forces);
  return results;
}

using Life = Results (*)(const ExecutionSpace& exec, int seed);

/// One section each, so that a failure names its module and `-c lattice` runs that one alone.
void for_each_module(void (*check)(Life)) {
  SECTION("grid") {
    check(live_grid);
  }
  SECTION("lattice") {
    check(live_lattice);
  }
  SECTION("md_sched") {
    check(live_md_sched);
  }
}

} // namespace

TEST_CASE("every kernel and View has a label") {
  for_each_module([](Life live) {
    const ExecutionSpace exec;
    const Listener listener;
    live(exec, 0);
    live(exec, 1);
    CHECK(Listener::labels.size() > 15);
    CAPTURE(Listener::foreign_labels());
    CHECK(Listener::foreign_labels().empty());

    const View<int*> stranger("stranger", 1);
    CHECK(Listener::foreign_labels() == std::set<std::string>{"stranger"});
  });
}

TEST_CASE("a thousand lives leak nothing", "[long]") {
  for_each_module([](Life live) {
    const ExecutionSpace exec;
    const Results first = live(exec, 1); // Kokkos keeps the workspace of its first sum
    const Listener listener;
    int same = 0;
    for (int cycle = 0; cycle < 1000; ++cycle) {
      same += live(exec, 1) == first ? 1 : 0;
    }
    CHECK(same == 1000);
    CHECK(Listener::allocations > 1000);
    CHECK(Listener::live_bytes == 0);
  });
}

TEST_CASE("two plans work side by side, on two instances and two threads") {
  for_each_module([](Life live) {
    const auto instances = Kokkos::Experimental::partition_space(ExecutionSpace(), 1, 1);
    const Results alone[] = {live(instances[0], 0), live(instances[1], 1)};
    REQUIRE(alone[0] != alone[1]);
    const auto repeats = [&](int side) {
      int same = 0;
      for (int cycle = 0; cycle < 10; ++cycle) {
        same += live(instances[side], side) == alone[side] ? 1 : 0;
      }
      return same;
    };
    auto other = std::async(std::launch::async, repeats, 1);
    CHECK(repeats(0) == 10);
    CHECK(other.get() == 10);
  });
}

} // namespace tercet::test
