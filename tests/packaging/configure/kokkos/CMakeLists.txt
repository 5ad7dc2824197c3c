# SPDX-License-Identifier: BSD-3-Clause

# Stands in for Kokkos. Like it, this caches a default for each option, and turns Serial on by
# default only where no other host backend is.
cmake_minimum_required(VERSION 3.22)
project(Kokkos LANGUAGES CXX)
include(CTest)

set(STAND_IN_VERSION 50002 CACHE STRING "KOKKOS_VERSION")
set(STAND_IN_LANGUAGE CXX CACHE STRING "The CMake language that Kokkos was built as")
set(Kokkos_ENABLE_OPENMP OFF CACHE BOOL "")
if(Kokkos_ENABLE_OPENMP)
  set(Kokkos_ENABLE_SERIAL OFF CACHE BOOL "")
else()
  set(Kokkos_ENABLE_SERIAL ON CACHE BOOL "")
endif()

set(backends ${STAND_IN_DEVICE})
foreach(backend IN ITEMS CUDA OPENMP SERIAL)
  if(Kokkos_ENABLE_${backend})
    list(APPEND backends ${backend})
  endif()
endforeach()
if(NOT backends MATCHES "OPENMP|SERIAL")
  message(FATAL_ERROR "At least one host execution space must be enabled.")
endif()
message(STATUS "Backends: ${backends}.")

list(JOIN backends "\n#define KOKKOS_ENABLE_" macros)
file(WRITE "${PROJECT_BINARY_DIR}/KokkosCore_config.h"
     "#define KOKKOS_VERSION ${STAND_IN_VERSION}\n#define KOKKOS_ENABLE_${macros}\n")

add_library(Kokkos::kokkos INTERFACE IMPORTED GLOBAL)
target_include_directories(Kokkos::kokkos INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>")
target_compile_definitions(Kokkos::kokkos INTERFACE
                           $<$<COMPILE_LANGUAGE:${STAND_IN_LANGUAGE}>:KOKKOS_DEPENDENCE>)
target_compile_options(Kokkos::kokkos INTERFACE $<$<COMPILE_LANGUAGE:CXX>:${STAND_IN_FLAGS}>)
