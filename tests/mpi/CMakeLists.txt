# Lets Open MPI 4 and 5 start more ranks than there are cores, also in a container.
set(launch_environment
    OMP_NUM_THREADS=1
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

add_executable(test_mpi main.cpp grid_test.cpp lattice_test.cpp md_test.cpp ranks_test.cpp)
target_include_directories(test_mpi PRIVATE "${PROJECT_SOURCE_DIR}/grid/src")
target_link_libraries(test_mpi PRIVATE Tercet::mpi Tercet::tercet tercet_test_support)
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
  add_test(NAME "mpi: the libraries on ${ranks}"
           COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test_mpi>)
endforeach()
add_test(NAME "mpi: the program" COMMAND test_mpi_program)
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${launch_environment}" TIMEOUT 600)
