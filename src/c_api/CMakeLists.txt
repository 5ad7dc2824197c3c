# SPDX-License-Identifier: BSD-3-Clause

# CP2K's view of the grid module, which the program shares with the two libraries.
add_library(tercet_cp2k_adapter STATIC EXCLUDE_FROM_ALL cp2k_arguments.cpp cp2k_validation.cpp
                                                        host_link.cpp host_plan.cpp)
target_include_directories(tercet_cp2k_adapter PUBLIC .. include)
target_link_libraries(tercet_cp2k_adapter PUBLIC Tercet::grid)
if(tercet_gpu)
  # The caller's threads copy its arrays to pinned memory.
  find_package(OpenMP QUIET COMPONENTS CXX)
  target_link_libraries(tercet_cp2k_adapter PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
endif()
set_target_properties(tercet_cp2k_adapter PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
tercet_set_build_options(tercet_cp2k_adapter)

add_library(tercet_cp2k_functions OBJECT EXCLUDE_FROM_ALL cp2k.cpp)
target_link_libraries(tercet_cp2k_functions PUBLIC tercet_cp2k_adapter)
tercet_set_build_options(tercet_cp2k_functions)

# Makes the shared library tercet_<name>, which exports what <name>.map lists.
function(tercet_add_c_library name)
  set(target tercet_${name})
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/${name}.map")
  add_library(${target} SHARED ${ARGN})
  tercet_publish(${name})
  target_link_libraries(${target} PRIVATE tercet_cp2k_functions)
  # A machine that only builds, such as a login node, has no CUDA driver for the linker to find.
  if(tercet_gpu STREQUAL "CUDA")
    target_link_options(${target} INTERFACE "LINKER:--allow-shlib-undefined")
  endif()
  if(APPLE)
    # Apple's linker takes a plain list, in which C names begin with an underscore.
    file(STRINGS "${exports}" names REGEX "^ *[a-z][a-z_*]+;$")
    string(REGEX MATCHALL "[a-z_*]+" names "${names}")
    list(JOIN names "\n_" names)
    file(CONFIGURE OUTPUT ${name}.list CONTENT "_${names}\n")
    target_link_options(${target} PRIVATE
                        "LINKER:-exported_symbols_list,${CMAKE_CURRENT_BINARY_DIR}/${name}.list"
                        "LINKER:-U,_grid_library_get_config")
  else()
    # It stays loaded after dlclose, because its exit handler ends Kokkos.
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete")
  endif()
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
                                             LINK_DEPENDS "${exports}")
endfunction()

tercet_add_c_library(cp2k)
include("${PROJECT_SOURCE_DIR}/cmake/package/TercetDropIn.cmake")
tercet_force_link(tercet_cp2k)
if(NOT APPLE)
  # A preloaded library is the first to ask for libstdc++. With a RUNPATH it would get the system's,
  # which may be too old for CP2K. With an RPATH, the loader also searches CP2K's own folders.
  target_link_options(tercet_cp2k PRIVATE "LINKER:--disable-new-dtags")
endif()
tercet_add_c_library(c calls.cpp hadrons.cpp lattice.cpp md_sched.cpp neighbours.cpp)
target_link_libraries(tercet_c PRIVATE Tercet::lattice Tercet::md_sched)
set_target_properties(tercet_c PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})

if(CMAKE_Fortran_COMPILER_LOADED)
  include("${PROJECT_SOURCE_DIR}/cmake/package/TercetFortran.cmake")
  tercet_add_fortran(include/tercet/tercet.f90)
  tercet_set_warnings(tercet_fortran)
endif()
