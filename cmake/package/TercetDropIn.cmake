# SPDX-License-Identifier: BSD-3-Clause

# Puts the drop-in first on the link line of each program that uses `target`, and keeps it there.
# CP2K's main program calls none of its functions, so --as-needed, the default of some compilers,
# would drop it. Apple's linker keeps every library.
function(tercet_force_link target)
  if(NOT APPLE)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS
                 "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:${target}>,--pop-state")
  endif()
endfunction()
