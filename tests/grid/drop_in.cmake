# Checks from outside how a program that uses the drop-in ends, and what the library exports.

function(expect status pattern)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE result OUTPUT_VARIABLE text ERROR_VARIABLE text)
  if(NOT result STREQUAL status OR NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}: expected status ${status} and '${pattern}', got ${result}:\n${text}")
  endif()
endfunction()

unset(ENV{TERCET_CP2K_SUMMARY})
expect(0 "^$" "${PROGRAM}")
expect(2 "^tercet: grid_create_basis_set: lmax: expected shells up to l = 7, got 8\n$" "${PROGRAM}" bad)
set(ENV{TERCET_CP2K_SUMMARY} 1)
expect(0 "grid_collocate_task_list +4 " "${PROGRAM}")

string(REPEAT "[0-9a-f]+ T grid_[a-z_]+\n" 6 six_functions)
expect(0 "^${six_functions}$" "${NM}" --dynamic --defined-only "${LIBRARY}")

execute_process(COMMAND "${READELF}" --dynamic "${LIBRARY}" OUTPUT_VARIABLE entries
                COMMAND_ERROR_IS_FATAL ANY)
if(entries MATCHES "\\(RUNPATH\\)|\\[libmpi")
  message(FATAL_ERROR "expected neither a RUNPATH nor MPI, got:\n${entries}")
endif()
