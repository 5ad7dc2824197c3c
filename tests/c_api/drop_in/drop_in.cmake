# SPDX-License-Identifier: BSD-3-Clause

# Checks from outside how a program that uses the drop-in ends, and what the library exports.

function(expect status pattern)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE result OUTPUT_VARIABLE text ERROR_VARIABLE text)
  if(NOT result STREQUAL status OR NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}: expected status ${status} and '${pattern}', got ${result}:\n${text}")
  endif()
endfunction()

unset(ENV{TERCET_CP2K_SUMMARY})
unset(ENV{TERCET_CP2K_VALIDATE})
expect(0 "^$" "${PROGRAM}")
expect(2 "^tercet: grid_create_basis_set: lmax: expected shells up to l = 7, got 8\n$" "${PROGRAM}" bad)
expect(0 "^$" "${PROGRAM}" threads)
set(validated "^Tercet: 9 calls agree with the serial reference within [0-9.]+e-1[0-9]\n$")
expect(0 "${validated}" "${PROGRAM}" validate)
expect(0 "${validated}" "${CMAKE_COMMAND}" -E env TERCET_CP2K_VALIDATE=1 "${PROGRAM}")
expect(2 "KOKKOS_DEVICE_ID: expected" "${CMAKE_COMMAND}" -E env KOKKOS_DEVICE_ID=-1 "${PROGRAM}")
set(ENV{TERCET_CP2K_SUMMARY} 1)
expect(0 "grid_collocate_task_list +4 " "${PROGRAM}")

# The library exports the six functions alone, and needs no MPI.
set(nm "${NM}" --dynamic)
if(CMAKE_HOST_APPLE)
  set(nm "${NM}" --extern-only)
endif()
string(REPEAT "[0-9a-f]+ T _?grid_[a-z_]+\n" 6 six_functions)
expect(0 "^${six_functions}$" ${nm} --defined-only "${LIBRARY}")

# A RUNPATH would hide the libraries that CP2K brings along from the preloaded drop-in.
if(NOT CMAKE_HOST_APPLE)
  execute_process(COMMAND "${READELF}" --dynamic "${LIBRARY}" OUTPUT_VARIABLE tags
                  COMMAND_ERROR_IS_FATAL ANY)
  if(tags MATCHES "RUNPATH")
    message(FATAL_ERROR "expected no RUNPATH, got:\n${tags}")
  endif()
endif()

file(STRINGS "${LIBRARY}" needed REGEX "libmpi[._]")
if(needed)
  message(FATAL_ERROR "expected no MPI, got ${needed}")
endif()
