// SPDX-License-Identifier: BSD-3-Clause

// Runs the code of the guides. Nothing is declared before a page's first block, so each page must
// declare all that it uses.

#include "support/files.hpp"

#include <tercet/grid.hpp>
#include <tercet/io.hpp>
#include <tercet/lattice.hpp>
#include <tercet/md_sched.hpp>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <numeric>

namespace {

using Catch::Approx;
using tercet::to_host;

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// While it lives, the working folder is a scratch one with the input files of a clone.
class InScratchClone {
public:
  InScratchClone() {
    std::filesystem::current_path(folder_.path(""));
    for (const std::string name : {"examples", "tests"}) {
      std::filesystem::create_directory_symlink(TERCET_SOURCE_DIR "/" + name, name);
    }
  }
  InScratchClone(const InScratchClone&) = delete;
  InScratchClone& operator=(const InScratchClone&) = delete;
  ~InScratchClone() { std::filesystem::current_path(before_); }

private:
  tercet::test::ScratchFolder folder_;
  std::filesystem::path before_ = std::filesystem::current_path();
};

/// A GPU's compiler takes a kernel only in a plain function.
void check_lattice_page() {
#include "lattice_1.inc"
  CHECK(to_host(exec, at_sites)[0].real() == Approx(3).epsilon(1e-3));
  CHECK(to_host(exec, by_slice)[5].real() == Approx(3 * 512).epsilon(1e-3));
  const tercet::View<Kokkos::complex<double>*> values("values", 12 * geometry.volume());
  lattice::export_field(exec, field, values);
  const auto before = to_host(exec, values);
#include "lattice_2.inc"
  lattice::export_field(exec, field, values);
  CHECK(to_host(exec, values)[12].imag() == Approx(-before[12].imag()));
  CHECK(to_host(exec, values)[13].imag() == Approx(before[13].imag()));
}

namespace functor {
#include "md_forces_2.inc"
} // namespace functor

} // namespace

TEST_CASE("grid.md") {
#include "grid_1.inc"
  double electrons = 0;
  for (int l = 0; l < 4; ++l) {
    const grid::Level& level = plan.levels()[l];
    const tercet::View<double*> part(density.data() + plan.level_offset(l), level.size());
    electrons += level.volume_element() * sum_of(to_host(exec, part));
  }
  CHECK(electrons == Approx(2));
}

TEST_CASE("lattice.md") {
  check_lattice_page();
}

TEST_CASE("solver.md") {
#include "solver_1.inc"
  CHECK(result.converged);
#include "solver_2.inc"
  CHECK(results.at(7).converged);
  CHECK(lattice::norm_squared(exec, b[7]) == Approx(12 * geometry.volume()));
}

TEST_CASE("hadrons.md") {
#include "hadrons_1.inc"
  CHECK(isovector == Approx(5.0 / 3 / 1.5).epsilon(0.01)); // of free quarks at rest
#include "hadrons_2.inc"
  CHECK(to_host(exec, two)[8].real() ==
        Approx(two_point_functions(exec, at_rest, strange, light).at_rest(15)[4]));
  // With a heavier strange quark, the Lambda falls faster than the proton.
  const auto lambda = to_host(exec, three);
  CHECK(lambda[12].real() / lambda[9].real() <
        proton.two_point[4].real() / proton.two_point[3].real());
}

TEST_CASE("io.md") {
  const InScratchClone clone;
#include "io_1.inc"
  const lattice::Propagator stored = io::read_propagator(exec, "quark.lime");
  CHECK(two_point_functions(exec, plan, stored, stored).at_rest(15) == pion);
#include "io_2.inc"
  CHECK(sum_of(density.values) * grid::determinant(box.steps) == Approx(2));
  CHECK(io::read_file("density.cube").starts_with("Density"));
}

TEST_CASE("mpi.md") {
#include "mpi_1.inc"
  CHECK(norm == Approx(12 * 8 * 8 * 8 * 16));
}

TEST_CASE("md_order.md") {
#include "md_order_1.inc"
  const md::Compute first = to_host(exec, computes)[to_host(exec, order).front()];
  CHECK(grid.patch_count() == 27);
  CHECK((first.patch0 == 0 || first.patch1 == 0));
}

TEST_CASE("md_forces.md") {
#include "md_forces_1.inc"
  CHECK(totals.energy[0] == Approx(-64));
  const functor::Repulsion repulsion{tercet::to_device(exec, "types", types),
                                     {exec, 1, std::vector{1e12}}};
  md::traverse(exec, list, positions, repulsion, forces, {.totals = &totals});
  CHECK(totals.energy[0] == Approx(4096));
}

TEST_CASE("md_engine.md") {
#include "md_engine_1.inc"
  CHECK(energy == Approx(33.206371 / 15 - 0.2 / 15625));
}

TEST_CASE("md_neighbours.md") {
#include "md_neighbours_1.inc"
  // Only the first and the last atom are less than 5 Å apart, through the cell's face.
  CHECK(to_host(exec, list.j) == std::vector{2, 0});
  CHECK(to_host(exec, list.vectors)[0][0] == Approx(-4));
  CHECK(batch.size() == 0);
}
