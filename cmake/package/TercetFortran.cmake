# SPDX-License-Identifier: BSD-3-Clause

# Makes Tercet::fortran. A module file serves only the compiler that wrote it, so an installation
# holds the source, and each project compiles it.
function(tercet_add_fortran source)
  set(modules "${CMAKE_CURRENT_BINARY_DIR}/tercet_fortran")
  add_library(tercet_fortran STATIC EXCLUDE_FROM_ALL "${source}")
  add_library(Tercet::fortran ALIAS tercet_fortran)
  set_target_properties(tercet_fortran PROPERTIES Fortran_MODULE_DIRECTORY "${modules}"
                                                  POSITION_INDEPENDENT_CODE ON)
  target_include_directories(tercet_fortran INTERFACE "${modules}")
  target_link_libraries(tercet_fortran PUBLIC Tercet::c)
endfunction()
