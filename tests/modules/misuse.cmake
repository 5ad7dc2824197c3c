# SPDX-License-Identifier: BSD-3-Clause

# Builds the target `misuse` in BUILD, which must fail with each of these sentences.
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${BUILD}" --target misuse
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
foreach(sentence IN ITEMS "the six reals of one spin need the vector width 2" "has the wrong rank"
                          "has the wrong fixed extent" "has the wrong value type" "must not be of const values")
  if(NOT output MATCHES "failed[^\n]*${sentence}")
    message(SEND_ERROR "The compiler did not say '${sentence}':\n${output}")
  endif()
endforeach()
