// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/mpi.hpp>

#include <catch2/catch_session.hpp>

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  int status = 0;
  {
    const Kokkos::ScopeGuard kokkos(
        tercet::mpi::kokkos_settings(MPI_COMM_WORLD).set_disable_warnings(true));
    Catch::Session session;
    session.configData().runOrder = Catch::TestRunOrder::Declared; // the same on every rank
    status = session.run(argc, argv);
  }
  MPI_Finalize();
  return status;
}
