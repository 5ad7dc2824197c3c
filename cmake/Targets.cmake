# SPDX-License-Identifier: BSD-3-Clause

# How Tercet's own targets are made. Every flag is private, so none reaches a parent project.

set(tercet_origin "$ORIGIN") # In a search path, the folder of the file that holds it.
if(APPLE)
  set(tercet_origin "@loader_path")
endif()

function(tercet_set_warnings target)
  if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    set(languages C,CXX)
  else()
    set(languages C,CXX,Fortran)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${languages}>:-Wall;-Wextra>")
  if(TERCET_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:${languages}>:-Werror>)
  endif()
endfunction()

# Warnings, CPU flags and IEEE arithmetic, the same for libraries, program, tests and examples.
function(tercet_set_build_options target)
  tercet_set_warnings(${target})
  # A parent without a build type would otherwise get unoptimised kernels.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3> ${tercet_cpu_options}
                                           ${tercet_strict_math_options})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3
     AND tercet_simd_bits EQUAL 512)
    # These releases warn about their own AVX-512 intrinsics.
    target_compile_options(${target} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # Loops serve both fixed and run-time degrees, and Clang remarks on each that it cannot unroll.
    # It also finds a deprecated call inside the std::stable_sort of libstdc++ 12.
    target_compile_options(${target} PRIVATE
                           "$<$<COMPILE_LANGUAGE:CXX>:-Wno-pass-failed;-Wno-deprecated-declarations>")
  endif()
endfunction()

# For a target that includes no Kokkos. hipcc would otherwise compile it for the GPU as well.
function(tercet_set_host_build_options target)
  tercet_set_build_options(${target})
  if(tercet_gpu STREQUAL "HIP")
    target_compile_options(${target} PRIVATE -xc++)
  endif()
endfunction()

# Names tercet_<name> Tercet::<name>, with the public headers of the current directory. A parent
# project builds it only if it links or installs it.
function(tercet_publish name)
  add_library(Tercet::${name} ALIAS tercet_${name})
  target_include_directories(tercet_${name}
                             PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
  set_target_properties(tercet_${name} PROPERTIES EXPORT_NAME ${name})
  tercet_set_build_options(tercet_${name})
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT TERCET_INSTALL)
    set_target_properties(tercet_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# Shared modules would each hold a copy of a static Kokkos.
tercet_kokkos_property(TYPE tercet_kokkos_types)
if(BUILD_SHARED_LIBS AND SHARED_LIBRARY IN_LIST tercet_kokkos_types)
  set(tercet_library_type SHARED)
else()
  set(tercet_library_type STATIC)
endif()
message(STATUS "Tercet: the modules are ${tercet_library_type} libraries")

# tercet_add_library(<name> <source>...) makes Tercet::<name> from the current directory.
function(tercet_add_library name)
  add_library(tercet_${name} ${tercet_library_type} ${ARGN})
  target_compile_features(tercet_${name} PUBLIC cxx_std_20)
  set_target_properties(tercet_${name} PROPERTIES SOVERSION ${PROJECT_VERSION})
  tercet_publish(${name})
endfunction()

# Makes the module Tercet::<name>, without sources. Its public headers are in <name>/include. Its
# private ones lie beside their sources in <name>/src/<topic>, and are included as "topic/x.hpp".
function(tercet_add_module name)
  tercet_add_library(${name})
  target_include_directories(tercet_${name} PRIVATE src)
  target_link_libraries(tercet_${name} PUBLIC Tercet::core)
  target_link_libraries(tercet_all INTERFACE tercet_${name})
endfunction()

# tercet_add_unit(<name> <unit> <source>...) adds sources to tercet_<name> that are compiled together,
# since each file that includes Kokkos is slow to start.
function(tercet_add_unit name unit)
  target_sources(tercet_${name} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${unit})
  set_target_properties(tercet_${name} PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
endfunction()

function(tercet_link_kokkos_kernels target)
  if(KokkosKernels IN_LIST tercet_debian_packages) # These are headers only, and are not installed.
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:Kokkos::kokkoskernels>)
  else()
    target_link_libraries(${target} PRIVATE Kokkos::kokkoskernels)
  endif()
endfunction()
