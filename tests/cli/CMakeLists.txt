# SPDX-License-Identifier: BSD-3-Clause

add_executable(sample_program shell/sample_program.cpp)
target_link_libraries(sample_program PRIVATE tercet_shell)
set_target_properties(sample_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                "${PROJECT_BINARY_DIR}/tests")
tercet_set_host_build_options(sample_program)

tercet_add_test(shell SOURCES shell/outputs_test.cpp shell/shell_test.cpp)
add_dependencies(test_shell sample_program)

tercet_add_test(program SOURCES shell/program_test.cpp RUNS_PROGRAM)
tercet_add_test(md_program SOURCES md/program_test.cpp RUNS_PROGRAM)
tercet_add_test(grid_program SOURCES grid/convention_test.cpp grid/density_test.cpp grid/replay_test.cpp
                LIBRARIES Tercet::grid ZLIB::ZLIB RUNS_PROGRAM)
add_dependencies(test_grid_program tercet_cp2k)
target_compile_definitions(test_grid_program PRIVATE TERCET_DROP_IN="$<TARGET_FILE_NAME:tercet_cp2k>")
tercet_add_test(lattice_program SOURCES lattice/campaign_test.cpp lattice/contract_test.cpp
                lattice/fermion_file_test.cpp lattice/gauge_file_test.cpp lattice/parameter_test.cpp
                lattice/spectrum_test.cpp RUNS_PROGRAM)
# nvcc 13.0 hangs on the grid's files as one unit.
tercet_compile_as_one(test_lattice_program)
