# SPDX-License-Identifier: BSD-3-Clause

# A parent project that uses one module through add_subdirectory, and checks that Tercet stays out
# of its way. It brings its own Kokkos if OWN_KOKKOS names a source folder or is `installed`.
cmake_minimum_required(VERSION 3.25)
project(TercetParent LANGUAGES CXX)

if(OWN_KOKKOS STREQUAL "installed")
  find_package(Kokkos REQUIRED)
elseif(OWN_KOKKOS)
  add_subdirectory("${OWN_KOKKOS}" kokkos)
endif()

get_directory_property(cached CACHE_VARIABLES)
function(record_settings out_settings)
  foreach(name IN LISTS cached
               ITEMS BUILD_SHARED_LIBS CMAKE_CXX_STANDARD CMAKE_MODULE_PATH
                     CMAKE_POSITION_INDEPENDENT_CODE CMAKE_PREFIX_PATH)
    list(APPEND settings "${name}=${${name}}")
  endforeach()
  set(${out_settings} "${settings}" PARENT_SCOPE)
endfunction()

get_filename_component(tercet_source ../../.. ABSOLUTE)
record_settings(before)
add_subdirectory("${tercet_source}" tercet)
record_settings(changed)

list(REMOVE_ITEM changed ${before})
if(changed)
  message(FATAL_ERROR "Tercet changed its parent's settings to ${changed}")
endif()
foreach(target IN ITEMS tercet_program test_core CLI11::CLI11 libzip::zip pugixml::pugixml
                        Catch2::Catch2)
  if(TARGET ${target})
    message(FATAL_ERROR "Tercet gave its parent the target ${target} unasked")
  endif()
endforeach()

add_executable(parent "${tercet_source}/examples/06_pair_functor.cpp")
target_link_libraries(parent PRIVATE Tercet::md_sched)

enable_testing()
add_test(NAME "the example runs" COMMAND parent)
foreach(unused IN ITEMS grid lattice c)
  add_test(NAME "${unused} is not built" COMMAND test ! -e $<TARGET_FILE:Tercet::${unused}>)
endforeach()
