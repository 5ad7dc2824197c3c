# SPDX-License-Identifier: BSD-3-Clause

cmake_minimum_required(VERSION 3.25)
project(
  Tercet
  VERSION 0.2.0
  DESCRIPTION "Grid, lattice and MD scheduling kernels on Kokkos"
  LANGUAGES CXX)

option(TERCET_BUILD_PROGRAM "Build the tercet program" ${PROJECT_IS_TOP_LEVEL})
option(TERCET_BUILD_IO "Build Tercet::io, which reads and writes files" ${PROJECT_IS_TOP_LEVEL})
option(TERCET_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TERCET_BUILD_TESTS "Build the tests, with the program and examples" ${PROJECT_IS_TOP_LEVEL})
option(TERCET_BUILD_PYTHON "Build the extension of the Python package, as pip does" OFF)
option(TERCET_INSTALL "Make rules for cmake --install" ${PROJECT_IS_TOP_LEVEL})
set(TERCET_MPI AUTO CACHE STRING "Build Tercet::mpi: ON, OFF, or AUTO for where MPI is found")
option(TERCET_WARNINGS_AS_ERRORS "Stop at a compiler warning in Tercet's code" OFF)
option(TERCET_UNITY_BUILD "Compile related files as one unit, which is faster" ON)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# Plain variables: they end with this directory, so a parent project never sees them.
if(NOT CMAKE_CXX_STANDARD MATCHES "^2[0-9]$")
  set(CMAKE_CXX_STANDARD 20)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
list(PREPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake/modules")

if(TERCET_BUILD_TESTS)
  set(TERCET_BUILD_PROGRAM ON)
  set(TERCET_BUILD_EXAMPLES ON)
  enable_testing()
  include(cmake/MpiTests.cmake)
endif()

if(TERCET_BUILD_PROGRAM OR TERCET_BUILD_PYTHON)
  set(TERCET_BUILD_IO ON)
endif()

if(TERCET_BUILD_EXAMPLES)
  enable_language(C)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()

include(cmake/StrictMath.cmake)
include(cmake/Dependencies.cmake)
include(cmake/CpuFlags.cmake)
include(cmake/Targets.cmake)

add_library(tercet_all INTERFACE)
add_library(Tercet::tercet ALIAS tercet_all)
set_target_properties(tercet_all PROPERTIES EXPORT_NAME tercet)

add_subdirectory(core)
add_subdirectory(grid)
add_subdirectory(lattice)
add_subdirectory(md_sched)
add_subdirectory(src)
if(TERCET_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TERCET_BUILD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()
if(TERCET_INSTALL)
  include(cmake/Install.cmake)
endif()
