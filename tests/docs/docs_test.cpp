// SPDX-License-Identifier: BSD-3-Clause

// Runs the code of the manual, with the variables that its text takes for granted.

#include "support/files.hpp"

#include <tercet/grid.hpp>
#include <tercet/io.hpp>
#include <tercet/lattice.hpp>
#include <tercet/md_sched.hpp>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include <numeric>

namespace {

using Catch::Approx;
using Complex = Kokkos::complex<double>;
using tercet::to_host;

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// Ten atoms on a line along x, 5 Å apart.
tercet::View<double* [3]> chain() {
  const tercet::View<double* [3]> positions("positions", 10);
  const auto host = Kokkos::create_mirror_view(positions);
  for (int atom = 0; atom < 10; ++atom) {
    host(atom, 0) = 5.0 * atom;
  }
  Kokkos::deep_copy(positions, host);
  return positions;
}

} // namespace

TEST_CASE("README.md") {
#include "README_1.inc"
  const std::vector<Kokkos::complex<float>> channels = to_host(exec, out);
  const lattice::Field& field = psi;
  double trace = 0;
  for (int spin = 0; spin < 4; ++spin) {
    const auto first = channels.begin() + 5 * geometry.volume() * spin;
    trace += std::accumulate(first, first + geometry.volume(), Complex()).real();
  }
  CHECK(trace == Approx(lattice::norm_squared(exec, field)));
}

TEST_CASE("grid.md") {
  const tercet::grid::System system{.cell = tercet::grid::Mat3{{{6, 0, 0}, {0, 6, 0}, {0, 0, 6}}},
                                    .kinds = {{tercet::grid::spherical_shell(0, {1.0}, {1.0})}},
                                    .atoms = {{}}};
#include "grid_1.inc"
  Kokkos::deep_copy(p, 2.0);
  grid::collocate(exec, plan, p, rho);
  double electrons = 0;
  for (int l = 0; l < 4; ++l) {
    const grid::Level& level = plan.levels()[l];
    const tercet::View<double*> part(rho.data() + plan.level_offset(l), level.size());
    electrons += level.volume_element() * sum_of(to_host(exec, part));
  }
  CHECK(electrons == Approx(2));
}

TEST_CASE("lattice.md: mesons") {
  const std::vector<Complex> values(std::size_t{144} * 8 * 8 * 8 * 16, 1.0);
#include "lattice_1.inc"
  CHECK(to_host(exec, out)[15].real() == Approx(144 * 512));
}

namespace lattice = tercet::lattice;

namespace {

void conjugate(const tercet::ExecutionSpace& exec,
               const lattice::SpinorField<lattice::Half>& field) {
  const lattice::Geometry geometry = field.geometry();
#include "lattice_2.inc"
}

} // namespace

TEST_CASE("lattice.md: a kernel") {
  const lattice::SpinorField<lattice::Half> field({}, "field", {2, 2, 2, 2});
  const auto values = tercet::to_device({}, "values", std::vector<Complex>(192, {0, 1}));
  lattice::import_field({}, values, field);
  conjugate({}, field);
  lattice::export_field({}, field, values);
  CHECK(to_host({}, values)[12].imag() == Approx(-1));
  CHECK(to_host({}, values)[13].imag() == Approx(1));
}

TEST_CASE("spectrum.md") {
  const tercet::ExecutionSpace exec;
  const lattice::Geometry geometry{2, 2, 2, 8};
  const auto links = lattice::random_gauge_field(exec, geometry, 0.2, 1).links();
  const lattice::Propagator quark(exec, "quark", geometry, lattice::Precision::float64,
                                  lattice::Basis::degrand_rossi);
  const int spin = 1;
  const int colour = 2;
#include "spectrum_1.inc"
  CHECK(result.converged);
#include "spectrum_2.inc"
  CHECK(results.at(7).converged);
  CHECK(lattice::norm_squared(exec, b[7]) == Approx(12 * geometry.volume()));
}

TEST_CASE("hadrons.md") {
  const tercet::ExecutionSpace exec;
  const lattice::GaugeField gauge(exec, "unit links", {2, 2, 2, 16});
#include "hadrons_1.inc"
  CHECK(isovector == Approx(5.0 / 3 / 1.5).epsilon(0.01)); // of free quarks at rest

  const lattice::Plan& plan = at_rest;
  const lattice::Propagator& light = quark;
  const lattice::Propagator& strange = quark;
#include "hadrons_2.inc"
  CHECK(to_host(exec, two)[8].real() ==
        Approx(two_point_functions(exec, plan, quark, quark).at_rest(15)[4]));
  CHECK(1.5 * to_host(exec, three)[12].real() == Approx(proton.two_point[4].real()));
}

TEST_CASE("io.md") {
  namespace grid = tercet::grid;
  namespace io = tercet::io;
  const tercet::ExecutionSpace exec;
  const tercet::test::ScratchFolder folder;
  const std::string gauge_file = folder.path("links.nersc");
  const std::string propagator_file = folder.path("quark.lime");
  io::write_gauge_field(exec, gauge_file, lattice::random_gauge_field(exec, {2, 2, 2, 4}, 0.2, 1));
#include "io_1.inc"
  const lattice::Propagator stored = io::read_propagator(exec, propagator_file);
  CHECK(two_point_functions(exec, plan, stored, stored).at_rest(15) == pion);

  const std::string molden_file = TERCET_EXAMPLES_DIR "/hydrogen.molden";
  const std::string cube_file = folder.path("density.cube");
#include "io_2.inc"
  CHECK(sum_of(density.values) * grid::determinant(box.steps) == Approx(2));
  CHECK(io::read_file(cube_file).starts_with("Density"));
}

TEST_CASE("mpi.md") {
  const tercet::ExecutionSpace exec;
  const tercet::Ranks ranks;
#include "mpi_1.inc"
  CHECK(norm == Approx(12 * 8 * 8 * 8 * 16));
}

TEST_CASE("md_sched.md") {
  const auto positions = chain();
#include "md_sched_1.inc"
  const md::Compute first = to_host(exec, computes)[to_host(exec, order).front()];
  CHECK((first.patch0 == 0 || first.patch1 == 0));
}

namespace md = tercet::md_sched;

namespace {
#include "md_forces_2.inc"
} // namespace

TEST_CASE("md_forces.md") {
  const tercet::ExecutionSpace exec;
  const auto positions = chain();
  const md::Box box;
  const std::vector<double> charges(10, 0.0);
  const std::vector<int> types(10, 0);
  const std::vector<double> c12{0.0};
  const std::vector<double> c6{1e6};
#include "md_forces_1.inc"
  CHECK(totals.energy[0] == Approx(-9 * 64 - 8));

  const Repulsion repulsion{tercet::to_device(exec, "types", types), {exec, 1, std::vector{1e12}}};
  md::traverse(exec, list, positions, repulsion, forces, {.totals = &totals});
  CHECK(totals.energy[0] == Approx(9 * 4096 + 8));
}

TEST_CASE("md_engine.md") {
  const tercet::ExecutionSpace exec;
  const auto positions = chain();
  const md::Lattice lattice{{90, 0, 0}, {0, 30, 0}, {0, 0, 30}};
  const md::PairList list(
      exec, md::make_patch_grid(exec, md::Box(lattice), positions, {.cutoff = 12}), 10,
      {.cutoff = 12,
       .exclusions = tercet::to_device(exec, "1-4", std::vector<md::AtomPair>{{0, 3}})});
  const tercet::View<float* [3]> forces("forces", 10);
  const std::vector<double> charges(10, 0.0);
  const std::vector<int> types(10, 0);
  const std::vector<double> c12{0.0};
  const std::vector<double> c6{0.0};
#include "md_engine_1.inc"
  CHECK(energy == Approx(33.206371 / 15 - 0.2 / 15625));
}

TEST_CASE("md_neighbours.md") {
  const tercet::ExecutionSpace exec;
  const auto positions = chain();
  const md::Box box({{49, 0, 0}, {0, 30, 0}, {0, 0, 30}});
#include "md_neighbours_1.inc"
  // Only the ends of the chain are less than 5 Å apart, through the cell's face.
  CHECK(to_host(exec, list.j) == std::vector{9, 0});
  CHECK(to_host(exec, list.vectors)[0][0] == Approx(-4));
  CHECK(batch.size() == 0);
}
