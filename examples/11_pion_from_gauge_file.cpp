// SPDX-License-Identifier: BSD-3-Clause

// Reads a gauge file, solves for a quark propagator, and prints the pion with its effective mass.
//
//   11_pion_from_gauge_file [FILE [MASS]]
//
// Without a file, it first writes one of random links.

#include <tercet/io.hpp>
#include <tercet/lattice.hpp>

#include <cstdio>
#include <numeric>
#include <string>

namespace lattice = tercet::lattice;

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const tercet::ExecutionSpace exec;
  const std::string path = argc > 1 ? argv[1] : "random_links.ildg";
  const double mass = argc > 2 ? std::stod(argv[2]) : 0.2;
  if (argc == 1) {
    const lattice::Geometry geometry{.x = 4, .y = 4, .z = 4, .t = 8};
    tercet::io::write_gauge_field(exec, path, random_gauge_field(exec, geometry, 0.3, 1));
  }

  const lattice::GaugeField gauge = tercet::io::read_gauge_field(exec, path);

  const lattice::Propagator quark = solve_propagator(exec, gauge, lattice::chroma_parameters(mass));

  const lattice::Plan plan(exec, gauge.partition());
  const lattice::TwoPointFunctions hadrons = two_point_functions(exec, plan, quark, quark);
  const std::vector<double> pion = hadrons.at_rest(lattice::pion_channel);
  const lattice::ByDistance masses = effective_masses(hadrons).pion;

  std::printf("plaquette %.6f\n  t  pion                effective mass\n", plaquette(exec, gauge));
  for (std::size_t t = 0; t < pion.size(); ++t) {
    std::printf("%3zu  %.12e  %.6f\n", t, pion[t], masses[t].value_or(NAN));
  }

  // Summed over time, the pion is the squared norm of the propagator.
  double norm = 0;
  for (int column = 0; column < 12; ++column) {
    norm += norm_squared(exec, quark.column(column / 3, column % 3));
  }
  const double sum = std::reduce(pion.begin(), pion.end());
  std::printf("The pion sums to %.10f, and the norm is %.10f\n", sum, norm);
  return std::abs(sum / norm - 1) < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
