// SPDX-License-Identifier: BSD-3-Clause

// Every module gives the same answer whatever the layout of the caller's Views.

#include "grid/fixtures.hpp"
#include "lattice/fixtures.hpp"
#include "md_sched/list_helpers.hpp"
#include "support/layouts.hpp"
#include "support/listener.hpp"

#include <tercet/md_sched.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace tercet {
namespace {

using Catch::Matchers::ContainsSubstring;
using test::RowMajorCopy;
using Complex = Kokkos::complex<double>;
namespace md = md_sched;

/// Calls write(View) for a packed output and for its row-major copy, and compares the two.
template <class DataType, class Write>
void check_output(const View<DataType>& packed, int step, const Write& write) {
  const RowMajorCopy<DataType> other(packed, step);
  write(packed);
  write(other.view);
  CHECK(other.values() == to_host(ExecutionSpace(), packed));
  CHECK(other.has_clean_gaps());
}

TEMPLATE_TEST_CASE("forces take positions and outputs of any layout", "", float, double) {
  const int step = GENERATE(1, 3);
  const ExecutionSpace exec;
  const auto sample = md::test::block_of(6, md::test::cube(20), {.cutoff = 6, .skin = 1});
  const auto positions = md::test::upload(sample.atoms);
  const RowMajorCopy<double* [3]> rows(positions, step);
  const md::PairList list(exec, make_patch_grid(exec, sample.box, rows.view, sample.patches), 216,
                          {.cutoff = 6, .skin = 1, .repeatable = true});
  build_list(exec, list, rows.view);
  CHECK_FALSE(needs_rebuild(exec, list, positions));
  CHECK(count_pairs(exec, list, rows.view) == std::ssize(sample.expected_pairs()));

  const md::Nonbonded terms(exec, sample.field(), {.cutoff = 6, .ewald_alpha = 0.4});
  const View<TestType* [3]> expected("expected", 216);
  compute_forces(exec, list, positions, terms, expected);
  const RowMajorCopy<TestType* [3]> forces(View<TestType* [3]>("zeros", 216), step);
  {
    const test::Listener listener;
    compute_forces(exec, list, rows.view, terms, forces.view);
    CHECK(listener.allocations == 0);
  }
  CHECK(forces.values() == to_host(exec, expected));
  CHECK(forces.has_clean_gaps());
}

TEST_CASE("positions and forces may be Kokkos' default Views, or share one array of records") {
  const ExecutionSpace exec;
  const auto sample = md::test::block_of(5, md::test::cube(18), {.cutoff = 6});
  const md::PairList list = sample.list({.repeatable = true});
  const md::Nonbonded terms(exec, sample.field(), {.cutoff = 6, .ewald_alpha = 0.4});
  const Kokkos::View<double* [3]> positions("positions", 125);
  const Kokkos::View<double* [3]> forces("forces", 125);
  Kokkos::deep_copy(positions, md::test::upload(sample.atoms));
  compute_forces(exec, list, positions, terms, forces);

  const Kokkos::View<double**, Kokkos::LayoutRight> records("records", 125, 7);
  const auto columns = [&](int first, int end) {
    return Kokkos::subview(records, Kokkos::ALL, std::pair(first, end));
  };
  Kokkos::deep_copy(columns(0, 3), positions);
  compute_forces(exec, list, columns(0, 3), terms, columns(4, 7));
  const Kokkos::View<double* [3]> copy("copy", 125);
  Kokkos::deep_copy(copy, columns(4, 7));
  CHECK(to_host(exec, copy) == to_host(exec, forces));

  CHECK_THROWS_WITH(compute_forces(exec, list, columns(0, 3), terms, columns(2, 5)),
                    ContainsSubstring("overlaps"));
  CHECK_THROWS_WITH(compute_forces(exec, list, columns(0, 4), terms, forces),
                    ContainsSubstring("extent 3"));
  CHECK_THROWS_WITH(compute_forces(exec, list, columns(0, 0), terms, forces),
                    ContainsSubstring("extent 3"));
  const Kokkos::View<double**, Kokkos::LayoutStride> crossing(records.data(),
                                                              Kokkos::LayoutStride(125, 3, 3, 3));
  CHECK_THROWS_WITH(compute_forces(exec, list, positions, terms, crossing),
                    ContainsSubstring("lie apart"));
}

TEST_CASE("orders and bins take strided Views") {
  const ExecutionSpace exec;
  const auto sample =
      md::test::block_of(8, md::test::cube(30), {.cutoff = 6, .min_atoms_per_patch = 0});
  const md::PatchGrid grid = sample.grid();
  const auto positions = md::test::upload(sample.atoms);
  const View<Index*> first("first", grid.patch_count() + 1);
  const md::BinningPlan binning(exec, 512);
  check_output(View<int*>("atoms", 512), 2,
               [&](const auto& atoms) { bin_atoms(exec, binning, grid, positions, atoms, first); });

  const Index count = grid.compute_count();
  const Kokkos::View<md::Compute* [2], Kokkos::LayoutRight> pairs("pairs", count);
  const auto strided = Kokkos::subview(pairs, Kokkos::ALL, 1);
  const View<md::Compute*> packed("packed", count);
  list_computes(exec, grid, strided);
  list_computes(exec, grid, packed);
  const RowMajorCopy<int*> home(View<int*>("home", grid.patch_count()), 2);
  const md::OrderPlan plan(exec, make_patches(exec, grid, {}, home.view), count);
  const View<int*> expected("expected", count);
  const RowMajorCopy<int*> order(expected, 3);
  launch_order(exec, plan, grid.box().lattice(), packed, expected);
  launch_order(exec, plan, grid.box().lattice(), strided, order.view);
  CHECK(order.values() == to_host(exec, expected));

  CHECK_THROWS_WITH(md::PairList(exec, grid, 512, {.cutoff = 6, .computes = strided}),
                    ContainsSubstring("without gaps"));
}

TEMPLATE_TEST_CASE("contractions write to any layout", "", float, double) {
  using namespace lattice;
  using Number = Kokkos::complex<TestType>;
  const int step = GENERATE(1, 3);
  const Sites sites = GENERATE(Sites::all, Sites::odd);
  const Update update = GENERATE(Update::write, Update::subtract);
  const ExecutionSpace exec;
  const Geometry g{10, 6, 6, 4};
  const Field x = lattice::test::random_field(g, 1).subset(sites);
  const Field y = lattice::test::random_field(g, 2).subset(sites);
  const ContractOptions options{.kind = Contraction::bilinears, .update = update};
  check_output(View<Number* [16]>("out", g.volume()), step,
               [&](const auto& out) { contract(exec, x, y, out, options); });
  check_output(View<Number*>("out", 16 * x.site_count()), step,
               [&](const auto& out) { contract_by_parity(exec, x, y, out, options); });
  check_output(View<Number*>("out", 12 * g.volume()), step,
               [&](const auto& out) { export_field(exec, x, out, {Order::qla}); });
}

TEST_CASE("propagators, correlators and meson fields take any layout") {
  using namespace lattice;
  const int step = GENERATE(1, 2);
  const ExecutionSpace exec;
  const Geometry g{4, 2, 2, 6};
  const auto numbers = lattice::test::random_numbers(144 * g.volume(), 3);
  const RowMajorCopy<Complex*> source(to_device(exec, "numbers", numbers), step);
  const Propagator quark(exec, "quark", g, Precision::float64, Basis::ukqcd);
  import_propagator(exec, source.view, quark);
  CHECK(lattice::test::numbers_of(quark) == numbers);

  const Plan plan(exec, g, {momenta_up_to(1)});
  check_output(CorrelatorView("out", 16, 6, 7), step,
               [&](const auto& out) { mesons(exec, plan, quark, quark, out); });
  const std::vector<ConstField> left{quark.column(0, 0), quark.column(1, 1)};
  const std::vector<ConstField> right{quark.column(2, 0), quark.column(3, 1), quark.column(0, 2)};
  const MesonFieldPlan fields(exec, plan, {2, 3});
  check_output(MesonFieldView("out", 3, 2, 6, 7), step,
               [&](const auto& out) { meson_fields(exec, fields, left, right, out, 5); });

  const RowMajorCopy<Complex*> links(View<Complex*>("links", 36 * g.volume()), 2);
  CHECK_THROWS_WITH(GaugeField(g, links.view), ContainsSubstring("without gaps"));
}

TEST_CASE("a read-only field serves as an input, and never as an output") {
  using namespace lattice;
  STATIC_CHECK(std::is_convertible_v<Field, ConstField>);
  STATIC_CHECK_FALSE(std::is_convertible_v<ConstField, Field>);
  STATIC_CHECK_FALSE(std::is_convertible_v<SpinorField<const double>, Field>);
  STATIC_CHECK_FALSE(std::is_convertible_v<ConstPropagator, Propagator>);
  STATIC_CHECK_FALSE(std::is_constructible_v<SpinorAccessor<double>, SpinorField<const double>>);
  STATIC_CHECK_FALSE(std::is_constructible_v<SpinorAccessor<double>, SpinorField<float>>);
  STATIC_CHECK(std::is_constructible_v<SpinorAccessor<const double>, SpinorField<const double>>);
  STATIC_CHECK(std::is_const_v<decltype(std::declval<ConstField>().bytes())::value_type>);

  const ExecutionSpace exec;
  const Geometry g{2, 4, 2, 2};
  const SpinorField<double> field(lattice::test::random_field(g, 1));
  const View<const double*> values = field.values();
  const auto wrapped = SpinorField<const double>::wrap(g, field.options(), values);
  CHECK(norm_squared(exec, wrapped.subset(Sites::odd)) ==
        norm_squared(exec, field.subset(Sites::odd)));
  CHECK_THROWS_WITH(SpinorAccessor<const float>(static_cast<const ConstField&>(wrapped)),
                    ContainsSubstring("expected"));

  const GaugeField gauge = random_gauge_field(exec, g, 0.3, 1);
  const View<const Complex*> links = gauge.links();
  CHECK(plaquette(exec, ConstGaugeField(g, links)) == plaquette(exec, gauge));
}

TEST_CASE("collocate and integrate take strided Views") {
  const ExecutionSpace exec;
  grid::test::Random random(5);
  const grid::Plan plan(exec, grid::test::random_list(random, {}));
  const auto density =
      to_device(exec, "density", grid::test::random_values(random, plan.matrix_size()));
  const auto potential =
      to_device(exec, "potential", grid::test::random_values(random, plan.grid_size()));
  const RowMajorCopy<double*> strided_density(density, 2);
  const RowMajorCopy<double*> strided_potential(potential, 3);

  const View<double*> grids("grids", plan.grid_size());
  const RowMajorCopy<double*> strided_grids(grids, 2);
  collocate(exec, plan, density, grids);
  collocate(exec, plan, strided_density.view, strided_grids.view);
  CHECK(strided_grids.values() == to_host(exec, grids));
  CHECK(strided_grids.has_clean_gaps());

  const View<double*> matrix("matrix", plan.matrix_size());
  const View<double*> gradient("gradient", 3 * plan.atom_count());
  const RowMajorCopy<double*> strided_matrix(matrix, 2);
  const RowMajorCopy<double*> own_gradient(gradient, 1);
  integrate(exec, plan, potential, density, matrix, {gradient});
  integrate(exec, plan, strided_potential.view, strided_density.view, strided_matrix.view,
            {own_gradient.view});
  CHECK(strided_matrix.values() == to_host(exec, matrix));
  CHECK(own_gradient.values() == to_host(exec, gradient));
}

TEST_CASE("copies of a plan share it, also when a list needs new patches") {
  const ExecutionSpace exec;
  auto sample = md::test::block_of(8, md::test::cube(30),
                                   {.cutoff = 6, .padding = 0, .min_atoms_per_patch = 0});
  const md::PairList list = sample.list();
  const md::PairList copy = list; // NOLINT(performance-unnecessary-copy-initialization)
  md::test::deform(sample, md::test::scaling(0.8));
  const auto positions = md::test::upload(sample.atoms);
  set_cell(exec, copy, sample.box.lattice());
  build_list(exec, copy, positions);
  CHECK(count_pairs(exec, list, positions) == std::ssize(sample.expected_pairs()));

  grid::test::Random random(2);
  const grid::Plan plan(exec, grid::test::random_list(random, {}));
  grid::Plan same = plan;
  same.update(exec, {});
  CHECK(plan.task_count() == 0);
}

} // namespace
} // namespace tercet
