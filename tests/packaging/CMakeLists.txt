# The parent projects build Tercet again, so .ci/parents runs them.
add_test(NAME "packaging: a pinned release is checked, and other sources follow it"
         COMMAND "${CMAKE_COMMAND}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/resolve"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/resolve/check.cmake")
