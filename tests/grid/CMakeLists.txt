tercet_add_test(grid SOURCES blocks_test.cpp kernel_test.cpp plan_test.cpp program_test.cpp
                             property_test.cpp threads_test.cpp RUNS_PROGRAM)
set_target_properties(test_grid PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})

add_executable(test_drop_in drop_in_test.cpp)
find_package(Threads REQUIRED)
target_link_libraries(test_drop_in PRIVATE Tercet::cp2k Threads::Threads)
tercet_set_build_options(test_drop_in)
add_dependencies(test_grid tercet_cp2k)
target_compile_definitions(test_grid PRIVATE TERCET_DROP_IN="$<TARGET_FILE_NAME:tercet_cp2k>")
add_test(NAME "grid: a program links the drop-in"
         COMMAND "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:test_drop_in> -DNM=${CMAKE_NM}
                 -DLIBRARY=$<TARGET_FILE:tercet_cp2k> -DREADELF=${CMAKE_READELF}
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/drop_in.cmake")
target_sources(test_grid PRIVATE drop_in_validation_test.cpp)
target_link_libraries(test_grid PRIVATE tercet_cp2k_adapter)
if(NOT APPLE) # There a library always calls its own functions.
  add_subdirectory(drop_in_link)
endif()

tercet_add_test(density SOURCES convention_test.cpp density_test.cpp
                LIBRARIES Tercet::grid ZLIB::ZLIB RUNS_PROGRAM)
set_target_properties(test_density PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
