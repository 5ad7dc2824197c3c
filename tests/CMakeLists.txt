# SPDX-License-Identifier: BSD-3-Clause

include(Catch)

# Free of Kokkos, so that a GPU compiler never sees the JSON parser.
add_library(tercet_test_support STATIC support/archive.cpp support/files.cpp support/program.cpp)
target_include_directories(tercet_test_support PUBLIC . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(tercet_test_support PUBLIC Catch2::Catch2 tercet_formats
                      PRIVATE nlohmann_json::nlohmann_json libzip::zip ZLIB::ZLIB)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
                            TERCET_DEFAULT_DATA_DIR="${PROJECT_SOURCE_DIR}/../shared")
set_source_files_properties(support/program.cpp PROPERTIES COMPILE_DEFINITIONS
                            TERCET_BUILD_DIR="${PROJECT_BINARY_DIR}")
tercet_set_host_build_options(tercet_test_support)

add_library(tercet_test_main OBJECT main.cpp)
target_link_libraries(tercet_test_main PUBLIC Tercet::core tercet_test_support)
tercet_set_build_options(tercet_test_main)

# tercet_add_test(<name> SOURCES <source>... [LIBRARIES <target>...] [RUNS_PROGRAM])
#
# Builds tests/test_<name> and gives CTest each of its cases. The test of a library links it, and
# may include its private headers as "topic/x.hpp". RUNS_PROGRAM builds the program first.
function(tercet_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "RUNS_PROGRAM" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE tercet_test_main ${arg_LIBRARIES})
  if(name MATCHES "^(core|grid|lattice|md_sched)$")
    target_link_libraries(test_${name} PRIVATE Tercet::${name})
    target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/${name}/src")
  endif()
  if(arg_RUNS_PROGRAM)
    add_dependencies(test_${name} tercet_program)
  endif()
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                "${PROJECT_BINARY_DIR}/tests")
  tercet_set_build_options(test_${name})
  # Listed when the tests run: the machine that builds for a GPU may have none.
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST
                       PROPERTIES SKIP_RETURN_CODE 4)
endfunction()

# One unit for each test program, and little optimisation: the work is done in the library.
function(tercet_compile_as_one)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
endfunction()

add_subdirectory(core)
add_subdirectory(io)
add_subdirectory(cli)
add_subdirectory(grid)
add_subdirectory(lattice)
add_subdirectory(md_sched)
add_subdirectory(modules)
add_subdirectory(answers)
add_subdirectory(fast_math)
add_subdirectory(c_api)
add_subdirectory(docs)
add_subdirectory(fuzz)
add_subdirectory(packaging)
if(tercet_has_mpi)
  add_subdirectory(mpi)
endif()
if(NOT tercet_gpu)
  add_subdirectory(emulation)
endif()
