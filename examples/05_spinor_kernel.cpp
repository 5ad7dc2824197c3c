// SPDX-License-Identifier: BSD-3-Clause

// A kernel of your own over a field in 16-bit storage: the chiral projection (1 + g5) / 2.

#include <tercet/lattice.hpp>

#include <cmath>
#include <iostream>

namespace lattice = tercet::lattice;

/// In the DeGrand-Rossi basis, the projection keeps spins 0 and 1.
void project_chirality(const tercet::ExecutionSpace& exec,
                       const lattice::SpinorField<lattice::Half>& field) {
  const lattice::SpinorAccessor<lattice::Half> psi(field); // decodes to float, and encodes again
  const lattice::Geometry geometry = field.geometry();
  Kokkos::parallel_for(
      "project_chirality", Kokkos::RangePolicy(exec, 0, geometry.volume()),
      KOKKOS_LAMBDA(tercet::Index lex) {
        const lattice::Site site = geometry.site(lex);
        lattice::Spinor<float> value = psi.load(site);
        for (int colour = 0; colour < 3; ++colour) {
          value.set(2, colour, 0);
          value.set(3, colour, 0);
        }
        psi.store(site, value);
      });
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const tercet::ExecutionSpace exec;

  const lattice::SpinorField<lattice::Half> psi(exec, "psi", {8, 8, 8, 16},
                                                {.basis = lattice::Basis::degrand_rossi});
  lattice::fill_with_noise(exec, 1, psi);
  const double before = lattice::norm_squared(exec, psi);
  project_chirality(exec, psi);
  const double kept = lattice::norm_squared(exec, psi) / before;

  std::cout << "The projection kept " << kept << " of the norm\n";
  return std::abs(kept - 0.5) < 1e-4 ? 0 : 1;
}
