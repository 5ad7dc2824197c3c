# A parent project that uses one module through add_subdirectory, and checks that Tercet stays out
# of its way.
cmake_minimum_required(VERSION 3.25)
project(TercetParent LANGUAGES CXX)

function(record_settings out_settings)
  foreach(name IN ITEMS BUILD_SHARED_LIBS CMAKE_BUILD_TYPE CMAKE_CXX_FLAGS CMAKE_CXX_STANDARD
                        CMAKE_EXE_LINKER_FLAGS CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_MODULE_PATH
                        CMAKE_POSITION_INDEPENDENT_CODE CMAKE_PREFIX_PATH)
    string(APPEND settings "\n  ${name}=${${name}}")
  endforeach()
  set(${out_settings} "${settings}" PARENT_SCOPE)
endfunction()

get_filename_component(tercet_source ../../.. ABSOLUTE)
record_settings(before)
add_subdirectory("${tercet_source}" tercet)
record_settings(after)

if(NOT before STREQUAL after)
  message(FATAL_ERROR "Tercet changed its parent's settings from${before}\nto${after}")
endif()
foreach(target IN ITEMS tercet_program test_core CLI11::CLI11 libzip::zip Catch2::Catch2)
  if(TARGET ${target})
    message(FATAL_ERROR "Tercet gave its parent the target ${target} unasked")
  endif()
endforeach()

add_executable(parent "${tercet_source}/examples/02_contract.cpp")
target_link_libraries(parent PRIVATE Tercet::lattice)

enable_testing()
add_test(NAME "the example runs" COMMAND parent)
add_test(NAME "an unused module is not built" COMMAND test ! -e $<TARGET_FILE:Tercet::md_sched>)
