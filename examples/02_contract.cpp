// SPDX-License-Identifier: BSD-3-Clause

// Contracts a spinor field with itself, in double and straight from 16-bit storage, and sums
// the result over each time slice.

#include <tercet/lattice.hpp>

#include <cmath>
#include <iostream>
#include <vector>

namespace lattice = tercet::lattice;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const tercet::ExecutionSpace exec;
  const lattice::Geometry geometry{.x = 8, .y = 8, .z = 8, .t = 16};

  // Your data, in the order [t][z][y][x][spin][colour].
  std::vector<Kokkos::complex<double>> values(12 * geometry.volume());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = Kokkos::polar(1.0, 0.1 * static_cast<double>(i));
  }
  const lattice::SpinorField<double> psi(exec, "psi", geometry);
  lattice::import_field(exec, tercet::to_device(exec, "values", values), psi);

  // exact(lex, 4 * mu + nu) = sum over colours of conj(psi[mu]) * psi[nu].
  const lattice::ContractionView<double> exact("exact", geometry.volume());
  lattice::contract(exec, psi, psi, exact);

  // The same from 52 bytes per site in place of 192. The result is in float.
  const lattice::SpinorField<lattice::Half> packed(exec, "packed", geometry);
  lattice::convert(exec, psi, packed);
  const lattice::ContractionView<lattice::Half> rounded("rounded", geometry.volume());
  lattice::contract(exec, packed, packed, rounded);

  // sums(channel, t, momentum); the first of the 16 bilinears is psi^+ psi.
  const lattice::Plan plan(exec, geometry, {.momenta = {{0, 0, 0}, {1, 0, 0}}});
  const lattice::CorrelatorView sums("sums", 16, geometry.t, plan.momentum_count());
  lattice::project(exec, plan, psi, psi, sums, {.kind = lattice::Contraction::bilinears});

  const double slice_norm = tercet::to_host(exec, sums).front().real();
  const double from_double = tercet::to_host(exec, exact).front().real();
  const double from_half = tercet::to_host(exec, rounded).front().real();
  std::cout << "C[0][0] at the origin: " << from_double << " from double, " << from_half
            << " from half\n"
            << "psi^+ psi over the first slice: " << slice_norm << '\n';
  const bool right = std::abs(from_double - 3) < 1e-12 && std::abs(from_half - 3) < 1e-3 &&
                     std::abs(slice_norm - 12 * 512) < 1e-9;
  return right ? 0 : 1;
}
