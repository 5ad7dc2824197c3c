# SPDX-License-Identifier: BSD-3-Clause

# A parent project with fast math, which is only configured. With OWN_KOKKOS it adds Kokkos itself.
cmake_minimum_required(VERSION 3.25)
project(Parent LANGUAGES CXX)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(APPEND CMAKE_CXX_FLAGS " -Ofast")
add_compile_options(-ffast-math)
if(OWN_KOKKOS)
  add_subdirectory(../kokkos kokkos)
endif()
add_subdirectory(../../../.. tercet)
