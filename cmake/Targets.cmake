# How Tercet's own targets are made. Every flag is private, so none reaches a parent project.

# Warnings and CPU flags, the same for libraries, program, tests and examples.
function(tercet_set_build_options target)
  # A parent without a build type would otherwise get unoptimised kernels.
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<CONFIG:>:-O3> ${tercet_cpu_options})
  target_compile_definitions(${target} PRIVATE ${tercet_simd_definitions})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3
     AND tercet_simd_definitions MATCHES AVX512)
    # These releases warn about their own AVX-512 intrinsics.
    target_compile_options(${target} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
  if(Kokkos_ENABLE_HIP)
    # Loops serve both fixed and run-time degrees, and clang remarks on each that it cannot unroll.
    target_compile_options(${target} PRIVATE -Wno-pass-failed)
  endif()
  if(TERCET_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# For a target that includes no Kokkos. hipcc would otherwise compile it for the GPU as well.
function(tercet_set_host_build_options target)
  tercet_set_build_options(${target})
  if(Kokkos_ENABLE_HIP)
    target_compile_options(${target} PRIVATE -xc++)
  endif()
endfunction()

# tercet_add_library(<name> <source>...) makes Tercet::<name> from the current directory.
function(tercet_add_library name)
  add_library(tercet_${name} STATIC ${ARGN})
  add_library(Tercet::${name} ALIAS tercet_${name})
  target_include_directories(tercet_${name} PRIVATE src
                             PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
  target_compile_features(tercet_${name} PUBLIC cxx_std_20)
  tercet_set_build_options(tercet_${name})
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(tercet_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# tercet_add_module(<name> SOURCES <source>...)
#
# Makes Tercet::<name>. Public headers are in <name>/include; private ones are in <name>/src/detail
# and are included as "detail/x.hpp".
function(tercet_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES")
  tercet_add_library(${name} ${arg_SOURCES})
  target_link_libraries(tercet_${name} PUBLIC Tercet::core PRIVATE Kokkos::kokkoskernels)
  target_link_libraries(tercet_all INTERFACE tercet_${name})
endfunction()
