# SPDX-License-Identifier: BSD-3-Clause

add_executable(test_mpi main.cpp grid_test.cpp io_test.cpp lattice_test.cpp md_test.cpp ranks_test.cpp)
target_include_directories(test_mpi PRIVATE "${PROJECT_SOURCE_DIR}/grid/src")
target_link_libraries(test_mpi PRIVATE Tercet::mpi Tercet::io tercet_test_support)
add_executable(test_mpi_program program_test.cpp)
target_link_libraries(test_mpi_program PRIVATE tercet_test_main)
target_compile_definitions(test_mpi_program PRIVATE TERCET_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(test_mpi_program tercet_program)
foreach(target IN ITEMS test_mpi test_mpi_program)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests"
                                             UNITY_BUILD ${TERCET_UNITY_BUILD})
  tercet_set_build_options(${target})
  target_compile_options(${target} PRIVATE -O1)
endforeach()

foreach(ranks RANGE 1 4)
  tercet_add_mpi_test("mpi: the libraries on ${ranks}" ${ranks} test_mpi)
endforeach()
add_test(NAME "mpi: the program" COMMAND test_mpi_program)
set_tests_properties("mpi: the program" PROPERTIES ENVIRONMENT "${tercet_mpi_environment}" TIMEOUT 600)

# Without a launcher, which might bind the rank to a single core.
set(name "mpi: threads under OMP_PROC_BIND")
add_test(NAME "${name}" COMMAND test_mpi "a rank's threads*" --allow-running-no-tests)
set_tests_properties("${name}" PROPERTIES ENVIRONMENT "${tercet_mpi_environment};OMP_PROC_BIND=spread")
