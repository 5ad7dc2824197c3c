# SPDX-License-Identifier: BSD-3-Clause

tercet_add_test(modules SOURCES life_cycle_test.cpp views_test.cpp LIBRARIES Tercet::tercet)
tercet_compile_as_one(test_modules)

# A GPU build is often tested on a machine without its compiler.
if(NOT tercet_gpu)
  add_library(misuse OBJECT EXCLUDE_FROM_ALL misuse.cpp)
  target_link_libraries(misuse PRIVATE Tercet::tercet)
  add_test(NAME "modules: a wrong View or accessor is refused at compile time, in a sentence"
           COMMAND "${CMAKE_COMMAND}" "-DBUILD=${PROJECT_BINARY_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cmake")
endif()
