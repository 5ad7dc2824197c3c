# SPDX-License-Identifier: BSD-3-Clause

# A project without C++ that uses an installed Tercet.
cmake_minimum_required(VERSION 3.25)
project(TercetFromCAndFortran LANGUAGES C Fortran)

find_package(Tercet 99 QUIET)
if(Tercet_FOUND)
  message(FATAL_ERROR "Tercet claims the version 99")
endif()
find_package(Tercet QUIET COMPONENTS quartet)
if(Tercet_FOUND)
  message(FATAL_ERROR "Tercet claims a component that it lacks")
endif()
find_package(Tercet 0.1 REQUIRED COMPONENTS c fortran)

enable_testing()
add_executable(from_c ../../../examples/07_from_c.c)
add_executable(from_fortran ../../../examples/08_from_fortran.f90)
foreach(language IN ITEMS c fortran)
  target_link_libraries(from_${language} PRIVATE Tercet::${language})
  add_test(NAME "from ${language}" COMMAND from_${language})
endforeach()
add_subdirectory(../../c_api/drop_in/link drop_in_link)
