// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/grid/system.hpp>

#include "plan/checks.hpp"

#include <utility>

namespace tercet::grid {
namespace {

void swap_powers_of_x_and_z(ShellSet& set) {
  const int monomials = cartesian_count(set.l_max);
  for (std::size_t first = 0; first < set.coefficients.size(); first += monomials) {
    for (int monomial = 0; monomial < monomials; ++monomial) {
      if (const Int3 p = cartesian_powers(monomial); p[0] > p[2]) {
        std::swap(set.coefficients[first + monomial],
                  set.coefficients[first + cartesian_index(p[2], p[1], p[0])]);
      }
    }
  }
}

} // namespace

System swap_x_and_z(System system) {
  detail::check_system(system);
  for (Basis& basis : system.kinds) {
    for (ShellSet& set : basis) {
      swap_powers_of_x_and_z(set);
    }
  }
  for (Atom& atom : system.atoms) {
    std::swap(atom.position[0], atom.position[2]);
  }
  if (system.cell) {
    Mat3& cell = *system.cell;
    std::swap(cell[0], cell[2]);
    for (Vec3& edge : cell) {
      std::swap(edge[0], edge[2]);
    }
  }
  return system;
}

} // namespace tercet::grid
