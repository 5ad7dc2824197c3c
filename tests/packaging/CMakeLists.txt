# SPDX-License-Identifier: BSD-3-Clause

# These tests only configure. The parent projects build Tercet again, so .ci/parents runs them.
add_test(NAME "packaging: a pinned release is checked, and other sources follow it"
         COMMAND "${CMAKE_COMMAND}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/resolve"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/resolve/check.cmake")

# The stand-ins need a host's compiler that works without flags.
if(NOT tercet_gpu AND NOT CMAKE_CROSSCOMPILING)
  find_package(OpenMP QUIET COMPONENTS CXX)
  add_test(NAME "packaging: Kokkos from source is configured twice, and a wrong one is refused"
           COMMAND "${CMAKE_COMMAND}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/configure"
                   "-DCOMPILER=${CMAKE_CXX_COMPILER}"
                   -DHOST_BACKEND=$<IF:$<BOOL:${OpenMP_CXX_FOUND}>,OPENMP,SERIAL>
                   -P "${CMAKE_CURRENT_SOURCE_DIR}/configure/check.cmake")
endif()
