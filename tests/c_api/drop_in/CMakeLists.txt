# SPDX-License-Identifier: BSD-3-Clause

add_executable(test_drop_in drop_in_test.cpp)
find_package(Threads REQUIRED)
target_link_libraries(test_drop_in PRIVATE Tercet::cp2k Threads::Threads)
tercet_set_build_options(test_drop_in)
add_test(NAME "drop-in: a program links it"
         COMMAND "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:test_drop_in> -DNM=${CMAKE_NM}
                 -DLIBRARY=$<TARGET_FILE:tercet_cp2k> -DREADELF=${CMAKE_READELF}
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/drop_in.cmake")
if(NOT APPLE) # There a library always calls its own functions.
  add_subdirectory(link)
endif()

tercet_add_test(host_plan SOURCES host_plan_test.cpp validation_test.cpp LIBRARIES tercet_cp2k_adapter)
target_compile_options(test_host_plan PRIVATE -O1)
