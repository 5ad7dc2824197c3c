# SPDX-License-Identifier: BSD-3-Clause

tercet_add_library(core src/allocation.cpp src/detail/arch/runtime.cpp src/detail/arch/streams.cpp
                   src/exchange.cpp src/startup.cpp src/version.cpp)
target_link_libraries(tercet_core PUBLIC Kokkos::kokkos)

block()
  string(COMPARE EQUAL "${tercet_gpu}" CUDA TERCET_HAS_CUDA)
  string(COMPARE EQUAL "${tercet_gpu}" HIP TERCET_HAS_HIP)
  set(TERCET_HAS_IO ${TERCET_BUILD_IO})
  set(TERCET_HAS_MPI ${tercet_has_mpi})
  configure_file(config.hpp.in include/tercet/core/config.hpp @ONLY)
endblock()
target_include_directories(tercet_core PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>")
