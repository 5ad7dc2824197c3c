# SPDX-License-Identifier: BSD-3-Clause

# Lets Debian's Kokkos, which is built against glibc 2.38 and GCC 13's libstdc++, load on Debian 12.
# It then asks a small library for its symbols, in place of those two. That library defines every
# version that Kokkos names and the three symbols that are really new; the loader finds all the
# others in the system's runtime.

function(tercet_adapt_to_old_runtime libraries out_failure)
  set(adapter libkokkos_newer_symbols.so)
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
  string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
  if(glibc VERSION_GREATER_EQUAL 2.38 OR EXISTS "${libraries}/${adapter}")
    return()
  endif()
  tercet_debian_prefix(patchelf tool failure SUITE ${tercet_debian_suite} PACKAGES patchelf)
  if(NOT tool)
    set(${out_failure} "${failure}" PARENT_SCOPE)
    return()
  endif()
  file(LOCK "${TERCET_DEPENDENCY_DIR}/debian.lock" GUARD FUNCTION)
  file(REAL_PATH "${libraries}/libkokkoscore.so" core)

  file(STRINGS "${core}" versions REGEX "^(GLIBC|GLIBCXX|CXXABI)_[0-9.]+$")
  list(REMOVE_DUPLICATES versions)
  set(symbols_of_GLIBC_2.38 "__isoc23_strtol;")
  set(symbols_of_GLIBCXX_3.4.31 "*_M_replace_cold*;")
  set(symbols_of_GLIBCXX_3.4.32 "*ios_base_library_init*;")
  set(script "")
  foreach(version IN LISTS versions)
    string(APPEND script "${version} { ${symbols_of_${version}} };\n")
  endforeach()
  file(WRITE "${libraries}/versions.map" "${script}")

  separate_arguments(arguments NATIVE_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" ${arguments} -O2 -shared -fPIC -o ${adapter}.partial
            "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/newer_symbols.cpp"
            -Wl,-soname,${adapter},--version-script,versions.map
    WORKING_DIRECTORY "${libraries}" COMMAND_ERROR_IS_FATAL ANY)
  foreach(change IN ITEMS "--replace-needed;libc.so.6;${adapter}"
                          "--replace-needed;libstdc++.so.6;${adapter}" "--set-rpath;$ORIGIN")
    execute_process(COMMAND "${tool}/usr/bin/patchelf" ${change} "${core}" COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  file(REMOVE "${libraries}/versions.map")
  file(RENAME "${libraries}/${adapter}.partial" "${libraries}/${adapter}")
endfunction()
