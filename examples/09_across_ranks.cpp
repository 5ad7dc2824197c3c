// SPDX-License-Identifier: BSD-3-Clause

// Solves the clover equation on a lattice that is shared out over MPI ranks: mpirun -n 4 ...

#include <tercet/lattice.hpp>
#include <tercet/mpi.hpp>

#include <iostream>

namespace lattice = tercet::lattice;

bool solve_on(const tercet::Ranks& ranks) {
  const tercet::ExecutionSpace exec;
  const lattice::Partition partition(ranks, {8, 8, 8, 16});

  // Each rank holds its own block of the links and of the fields.
  const lattice::GaugeField gauge = lattice::random_gauge_field(exec, partition, 0.3, 1);
  const lattice::Solver solver(exec, gauge, lattice::chroma_parameters(0.1, 1.0));
  const lattice::Field psi = solver.dirac_operator().make_field(exec, "psi");
  lattice::make_source(exec, partition, {.at = {0, 0, 0, 4}}, 0, 0, psi);
  const lattice::SolveResult result = lattice::solve(exec, solver, psi, psi);

  const double norm = partition.sum(lattice::norm_squared(exec, psi));
  if (ranks.rank() == 0) {
    std::cout << ranks.size() << " blocks of " << partition.local() << ": |x|^2 = " << norm
              << " after " << result.iterations << " iterations\n";
  }
  return result.converged;
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  bool converged = false;
  {
    const Kokkos::ScopeGuard kokkos(tercet::mpi::kokkos_settings(MPI_COMM_WORLD));
    converged = solve_on(tercet::mpi::ranks_of(MPI_COMM_WORLD));
  }
  MPI_Finalize();
  return converged ? 0 : 1;
}
