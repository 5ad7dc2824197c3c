# SPDX-License-Identifier: BSD-3-Clause

# Stands in for Kokkos Kernels, with the defaults that it caches in a CUDA build.
cmake_minimum_required(VERSION 3.16)
project(KokkosKernels LANGUAGES CXX)
include(CTest)
option(BUILD_SHARED_LIBS "" OFF)

set(enabled "")
foreach(option IN ITEMS ADD_DEFAULT_ETI=ON ENABLE_ALL_COMPONENTS=ON ENABLE_COMPONENT_BATCHED=OFF
                        ENABLE_COMPONENT_BLAS=OFF ENABLE_TPL_CUBLAS=ON ENABLE_TPL_CUSOLVER=ON
                        ENABLE_TPL_CUSPARSE=ON)
  string(REGEX MATCH "(.+)=(.+)" option ${option})
  set(KokkosKernels_${CMAKE_MATCH_1} ${CMAKE_MATCH_2} CACHE BOOL "")
  if(KokkosKernels_${CMAKE_MATCH_1})
    string(APPEND enabled " ${CMAKE_MATCH_1}")
  endif()
endforeach()
message(STATUS "Kernels:${enabled}.")

add_library(Kokkos::kokkoskernels INTERFACE IMPORTED GLOBAL)
target_compile_definitions(Kokkos::kokkoskernels INTERFACE LINKS_KOKKOS_KERNELS)
