# SPDX-License-Identifier: BSD-3-Clause

# Against an installed Tercet: compiles each public header alone, and runs the examples that use files
# and the caller's own memory.
cmake_minimum_required(VERSION 3.25)
project(InstalledHeaders LANGUAGES CXX)
enable_testing()

find_package(Tercet REQUIRED COMPONENTS io mpi)
get_target_property(includes Tercet::c INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB_RECURSE headers RELATIVE "${includes}" "${includes}/tercet/*.hpp" "${includes}/tercet/*.h")
list(FILTER headers EXCLUDE REGEX "/detail/")
add_library(headers OBJECT)
foreach(header IN LISTS headers)
  string(MAKE_C_IDENTIFIER "${header}" name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\n")
  target_sources(headers PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
endforeach()
target_link_libraries(headers PRIVATE Tercet::io Tercet::mpi)
target_compile_options(headers PRIVATE -fsyntax-only -Wall -Wextra -Werror)

set(examples "${CMAKE_CURRENT_SOURCE_DIR}/../../../examples")
set(arguments_of_12_molden_to_cube "${examples}/hydrogen.molden" hydrogen.cube)
foreach(name IN ITEMS 11_pion_from_gauge_file 12_molden_to_cube 13_own_memory_and_stream)
  add_executable(${name} "${examples}/${name}.cpp")
  target_link_libraries(${name} PRIVATE Tercet::io)
  add_test(NAME ${name} COMMAND ${name} ${arguments_of_${name}})
endforeach()
