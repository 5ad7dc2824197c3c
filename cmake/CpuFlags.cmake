# Sets tercet_cpu_options and tercet_simd_definitions, which vectorise Tercet's own targets.

# A GPU build often runs on another machine than it was built on, and a Kokkos that was built for
# a CPU architecture passes on flags of its own.
get_target_property(tercet_kokkos_flags Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
if(DEFINED TERCET_CPU_FLAGS)
  separate_arguments(tercet_cpu_options NATIVE_COMMAND "${TERCET_CPU_FLAGS}")
elseif(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR CMAKE_CROSSCOMPILING
       OR "${tercet_kokkos_flags} ${CMAKE_CXX_FLAGS}" MATCHES "-m(arch|cpu)=")
  set(tercet_cpu_options "")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(tercet_cpu_options -march=native)
else()
  set(tercet_cpu_options -mcpu=native)
endif()

# Kokkos' SIMD types have one lane unless a macro names the instruction set.
set(tercet_simd_definitions "")
if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP
   AND NOT tercet_kokkos_flags MATCHES "-m(arch|cpu)=")
  separate_arguments(tercet_user_flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" ${tercet_user_flags} ${tercet_cpu_options} -dM -E -x c++ /dev/null
    OUTPUT_VARIABLE tercet_macros COMMAND_ERROR_IS_FATAL ANY)
  if(tercet_macros MATCHES "__AVX512DQ__" AND tercet_macros MATCHES "__AVX512VL__")
    set(tercet_simd_definitions KOKKOS_ARCH_AVX512XEON=)
  elseif(tercet_macros MATCHES "__AVX2__" AND tercet_macros MATCHES "__FMA__")
    set(tercet_simd_definitions KOKKOS_ARCH_AVX2=)
  elseif(tercet_macros MATCHES "__ARM_NEON ")
    set(tercet_simd_definitions KOKKOS_ARCH_ARM_NEON=)
  endif()
endif()
