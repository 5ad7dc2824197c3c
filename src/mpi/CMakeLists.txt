# SPDX-License-Identifier: BSD-3-Clause

tercet_add_library(mpi)
tercet_add_unit(mpi all settings.cpp transport.cpp)
target_include_directories(tercet_mpi PRIVATE ..)
target_link_libraries(tercet_mpi PUBLIC Tercet::core MPI::MPI_CXX)
