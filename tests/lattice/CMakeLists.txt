tercet_add_test(lattice SOURCES blas_test.cpp contract_test.cpp field_test.cpp golden_test.cpp
                                instance_test.cpp)
tercet_add_test(lattice_program SOURCES program_test.cpp RUNS_PROGRAM)
