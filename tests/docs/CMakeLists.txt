# SPDX-License-Identifier: BSD-3-Clause

# Copies the n-th C++ block of each guide to <page>_<n>.inc, which docs_test.cpp must include. The
# README and the tutorials take theirs from the examples.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/library/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} docs_test.cpp)
file(READ docs_test.cpp test_source)
foreach(page IN LISTS pages)
  get_filename_component(name "${page}" NAME_WE)
  file(READ "${page}" rest)
  set(number 0)
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    set(code "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    math(EXPR number "${number} + 1")
    file(CONFIGURE OUTPUT ${name}_${number}.inc CONTENT "@code@" @ONLY)
    if(NOT test_source MATCHES "#include \"${name}_${number}.inc\"")
      message(SEND_ERROR "docs_test.cpp does not include ${name}_${number}.inc")
    endif()
  endwhile()
endforeach()

tercet_add_test(docs SOURCES docs_test.cpp LIBRARIES Tercet::io)
target_compile_definitions(test_docs PRIVATE TERCET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_include_directories(test_docs PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(test_docs PRIVATE -O1)
