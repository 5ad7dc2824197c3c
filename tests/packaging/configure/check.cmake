# SPDX-License-Identifier: BSD-3-Clause

# Configures Tercet in WORK, alone and as a subproject, with stand-ins for Kokkos and Kokkos Kernels.
# COMPILER is the C++ compiler. HOST_BACKEND is OPENMP if it has that, and otherwise SERIAL.

include("${CMAKE_CURRENT_LIST_DIR}/../expect.cmake")
set(tercet "${CMAKE_CURRENT_LIST_DIR}/../../..")
set(parent "${CMAKE_CURRENT_LIST_DIR}/parent")
set(ENV{CXX} "${COMPILER}")
unset(ENV{CXXFLAGS})
string(COMPARE EQUAL ${HOST_BACKEND} SERIAL without_openmp)

macro(configure_afresh source status pattern)
  file(REMOVE_RECURSE "${WORK}/build")
  configure("${source}" ${status} "${pattern}" -DTERCET_BUILD_PROGRAM=OFF -DTERCET_BUILD_TESTS=OFF
            -DTERCET_BUILD_EXAMPLES=OFF -DTERCET_BUILD_IO=OFF -DTERCET_MPI=OFF
            -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=${without_openmp}
            "-DFETCHCONTENT_SOURCE_DIR_KOKKOS=${CMAKE_CURRENT_LIST_DIR}/kokkos"
            "-DFETCHCONTENT_SOURCE_DIR_KOKKOSKERNELS=${CMAKE_CURRENT_LIST_DIR}/kokkos_kernels" ${ARGN})
endmacro()

# A second run keeps the options of the first, and a user can still change them.
set(kernels "Kernels: ENABLE_COMPONENT_BATCHED ENABLE_COMPONENT_BLAS ENABLE_TPL_CUBLAS")
configure_afresh("${tercet}" 0 "Backends: ${HOST_BACKEND}[.].*${kernels}[.]")
configure("${tercet}" 0 "Backends: ${HOST_BACKEND}[.].*${kernels}[.]")
configure("${tercet}" 0 "${kernels} ENABLE_TPL_CUSPARSE[.]" -DKokkosKernels_ENABLE_TPL_CUSPARSE=ON)

# Of the modules, only lattice links Kokkos Kernels, and Kokkos' macros are left to Kokkos.
file(STRINGS "${WORK}/build/compile_commands.json" commands REGEX "\"command\"")
expect_absent("KOKKOS_ARCH" "the compile commands" "${commands}")
list(FILTER commands EXCLUDE REGEX "tercet_lattice[.]dir")
expect_absent("LINKS_KOKKOS_KERNELS" "the commands of other targets" "${commands}")

# With these options FindMPI finds nothing, but still defines its target.
set(no_mpi -DMPI_SKIP_COMPILER_WRAPPER=ON -DMPI_SKIP_GUESSING=ON -DMPI_ASSUME_NO_BUILTIN_MPI=ON
           -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON)
configure("${tercet}" 0 "MPI is OFF" -DTERCET_MPI=AUTO ${no_mpi})
configure("${tercet}" 1 "no MPI was found" -DTERCET_MPI=ON)

configure_afresh("${tercet}" 0 "has no OpenMP.*Backends: SERIAL[.]" -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON)
configure("${tercet}" 0 "Backends: SERIAL[.]")

# A subproject leaves its parent's cache alone, and takes neither its fast math nor this machine's CPU.
configure_afresh("${parent}" 0 "Backends: ${HOST_BACKEND}[.]")
file(READ "${WORK}/build/CMakeCache.txt" cache)
expect_absent("\nBUILD_(TESTING|SHARED_LIBS):" "the parent's cache" "${cache}")
file(READ "${WORK}/build/compile_commands.json" commands)
expect_absent("=native|-Ofast|-ffast-math" "the compile commands" "${commands}")
configure("${parent}" 0 "Backends: ${HOST_BACKEND}[.].*${kernels}[.]")

cmake_host_system_information(RESULT processor QUERY OS_PLATFORM)
if(processor STREQUAL "x86_64")
  configure("${parent}" 0 "no compiler flag enables AVX")
  configure("${parent}" 0 "Tercet" -DSTAND_IN_FLAGS=-march=haswell)
  expect_absent("enables AVX" "the output with Kokkos' flags" "${output}")
  configure("${parent}" 0 "Tercet" -DSTAND_IN_FLAGS= "-DCMAKE_CXX_FLAGS=-g -mavx2 -mfma")
  expect_absent("enables AVX" "the output with the parent's flags" "${output}")
endif()

# A Kokkos that Tercet cannot use is refused, with the reason.
configure_afresh("${parent}" 1 "needs Kokkos 5.0 or later, but this one is 4.7" -DOWN_KOKKOS=ON
                 -DSTAND_IN_VERSION=40701)
configure("${parent}" 1 "no kernels for Kokkos' SYCL" -DSTAND_IN_VERSION=50002 -DSTAND_IN_DEVICE=SYCL)
configure("${parent}" 1 "cannot use a Kokkos with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE"
          -DSTAND_IN_DEVICE=CUDA -DSTAND_IN_LANGUAGE=CUDA)
configure("${parent}" 1 "HIP was asked for" -DSTAND_IN_LANGUAGE=CXX -DKokkos_ENABLE_HIP=ON)
configure("${parent}" 0 "Kokkos from the parent project" -DKokkos_ENABLE_HIP=OFF)
