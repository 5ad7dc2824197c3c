# SPDX-License-Identifier: BSD-3-Clause

# configure(<source> <status> <pattern> [<option>...]) runs CMake for the folder WORK/build. Its
# output, with the line breaks removed, must match the pattern, and is left in `output`.
function(configure source status pattern)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -S "${source}" -B "${WORK}/build" --no-warn-unused-cli ${ARGN}
    RESULT_VARIABLE result OUTPUT_VARIABLE text ERROR_VARIABLE text)
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  if(NOT result EQUAL status OR NOT text MATCHES "${pattern}")
    message(SEND_ERROR "${ARGN}: expected status ${status} and '${pattern}', got ${result}: ${text}")
  endif()
  set(output "${text}" PARENT_SCOPE)
endfunction()

function(expect_absent pattern what text)
  if(text MATCHES "${pattern}")
    message(SEND_ERROR "expected no '${CMAKE_MATCH_0}' in ${what}")
  endif()
endfunction()
