# SPDX-License-Identifier: BSD-3-Clause

# Keeps a parent's fast-math flags from Tercet, whose NaN checks and rounding need IEEE arithmetic.
# The changes end with this directory. Sets tercet_strict_math_options for Tercet's targets.

# These flags must go, for no later flag undoes them. On a link line the first three add code that
# flushes denormal numbers in the whole process, and nvcc's replace functions with approximations.
function(tercet_remove_fast_math variable)
  set(flags "${${variable}}")
  string(REPLACE "-Ofast" "-O3" flags "${flags}")
  string(REGEX REPLACE "-ffast-math|-funsafe-math-optimizations" "-fno-fast-math" flags "${flags}")
  string(REGEX REPLACE "--?(use_fast_math|ftz=true|prec-div=false|prec-sqrt=false)" "" flags "${flags}")
  set(${variable} "${flags}" PARENT_SCOPE)
endfunction()

foreach(tercet_kind IN ITEMS CXX EXE_LINKER SHARED_LINKER)
  tercet_remove_fast_math(CMAKE_${tercet_kind}_FLAGS)
  foreach(tercet_build_type IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER CMAKE_${tercet_kind}_FLAGS_${tercet_build_type} tercet_variable)
    tercet_remove_fast_math(${tercet_variable})
  endforeach()
endforeach()
foreach(tercet_kind IN ITEMS COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(tercet_options ${tercet_kind})
  tercet_remove_fast_math(tercet_options)
  set_property(DIRECTORY PROPERTY ${tercet_kind} "${tercet_options}")
endforeach()

# These undo the rest, such as -ffinite-math-only, and whatever a compiler's wrapper puts first.
set(tercet_strict_math_options "")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(tercet_strict_math_options -fno-fast-math -fno-cx-limited-range -fno-allow-store-data-races)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
  set(tercet_strict_math_options -fp-model=precise)
elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  set(tercet_strict_math_options -fno-fast-math)
endif()
