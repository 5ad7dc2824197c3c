add_executable(sample_program sample_program.cpp)
target_link_libraries(sample_program PRIVATE tercet_shell)
set_target_properties(sample_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                "${PROJECT_BINARY_DIR}/tests")
tercet_set_host_build_options(sample_program)

tercet_add_test(shell SOURCES outputs_test.cpp shell_test.cpp)
add_dependencies(test_shell sample_program)

tercet_add_test(program SOURCES program_test.cpp RUNS_PROGRAM)
