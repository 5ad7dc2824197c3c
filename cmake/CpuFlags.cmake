# SPDX-License-Identifier: BSD-3-Clause

# Sets tercet_cpu_options, which choose the CPU for Tercet's own targets, and tercet_simd_bits.

# The -m flags that those targets get anyway: the user's, the parent project's and Kokkos'.
function(tercet_inherited_cpu_flags out_flags)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  get_directory_property(parents COMPILE_OPTIONS)
  tercet_kokkos_property(INTERFACE_COMPILE_OPTIONS of_kokkos)
  string(REGEX MATCHALL "[ ;:]-m(arch=|cpu=|avx|no-avx|fma)[-+_.a-zA-Z0-9]*" flags
               " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}} ${parents} ${of_kokkos}")
  string(REGEX REPLACE "[ :]" "" flags "${flags}")
  string(REPLACE "\\;" "" flags "${flags}")
  set(${out_flags} ${flags} PARENT_SCOPE)
endfunction()

tercet_inherited_cpu_flags(tercet_inherited_flags)

# Only a CPU build of Tercet itself assumes that it runs where it is built. A parent project knows
# its own machines, and a GPU's host is often not the machine that compiles.
set(tercet_cpu_options "")
if(DEFINED TERCET_CPU_FLAGS)
  separate_arguments(tercet_cpu_options NATIVE_COMMAND "${TERCET_CPU_FLAGS}")
elseif(PROJECT_IS_TOP_LEVEL AND NOT tercet_gpu AND NOT CMAKE_CROSSCOMPILING AND NOT tercet_inherited_flags)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(tercet_cpu_options -march=native)
  elseif(NOT APPLE) # On Apple's own processors, the compiler's default has all that the kernels use.
    set(tercet_cpu_options -mcpu=native)
  endif()
endif()

set(tercet_simd_bits 128)
if(NOT tercet_gpu)
  separate_arguments(tercet_compiler_arguments NATIVE_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" ${tercet_compiler_arguments} ${tercet_inherited_flags}
            ${tercet_cpu_options} -dM -E -x c++ /dev/null
    OUTPUT_VARIABLE tercet_macros ERROR_QUIET)
  if(tercet_macros MATCHES "__AVX512F__")
    set(tercet_simd_bits 512)
  elseif(tercet_macros MATCHES "__AVX__")
    set(tercet_simd_bits 256)
  endif()
  if(tercet_macros MATCHES "__x86_64__" AND tercet_simd_bits EQUAL 128 AND NOT DEFINED TERCET_CPU_FLAGS)
    message(WARNING "Tercet: no compiler flag enables AVX, so the kernels use SIMD registers of only "
                    "128 bits, and are slower. Name your CPU in CMAKE_CXX_FLAGS, by a Kokkos_ARCH "
                    "option, or for Tercet alone, as in -DTERCET_CPU_FLAGS=-march=x86-64-v3.")
  endif()
endif()
